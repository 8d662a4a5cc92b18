package scaler

import (
	"bytes"
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

// fieldOwner is Foresail's name in managed fields and events.
const fieldOwner = "foresail-scaler"

var errMoved = errors.New("the count changed while Foresail was deciding")

// scale is the scale subresource of any kind.
type scale struct{ unstructured.Unstructured }

func (s *scale) replicas() int {
	count, _, _ := unstructured.NestedInt64(s.Object, "spec", "replicas") // absent at zero
	return int(count)
}

func (s *scale) selector() string {
	selector, _, _ := unstructured.NestedString(s.Object, "status", "selector")
	return selector
}

func targetObject(ps *v1alpha1.PredictiveScaler) *unstructured.Unstructured {
	var object unstructured.Unstructured
	object.SetGroupVersionKind(kindOf(ps.Spec.TargetRef))
	object.SetNamespace(ps.Namespace)
	object.SetName(ps.Spec.TargetRef.Name)
	return &object
}

// readScale asks the API server, not the cache.
func readScale(ctx context.Context, c client.Client, ps *v1alpha1.PredictiveScaler) (*scale, error) {
	var s scale
	return &s, c.SubResource("scale").Get(ctx, targetObject(ps), &s.Unstructured)
}

// writeScale sets the count, provided that it is still the one that the decision started from.
func writeScale(ctx context.Context, c client.Client, ps *v1alpha1.PredictiveScaler, from, to int) error {
	// A workload's status changes all the time, and each change is a conflict.
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		s, err := readScale(ctx, c, ps)
		if err != nil {
			return err
		}
		if s.replicas() != from {
			return errMoved
		}
		if err := unstructured.SetNestedField(s.Object, int64(to), "spec", "replicas"); err != nil {
			return err
		}
		return c.SubResource("scale").Update(ctx, targetObject(ps), client.WithSubResourceBody(&s.Unstructured), client.FieldOwner(fieldOwner))
	})
}

// lastWriter names who set the target's count, as far as its managed fields tell.
func lastWriter(ctx context.Context, live client.Reader, ps *v1alpha1.PredictiveScaler) string {
	var object metav1.PartialObjectMetadata
	object.SetGroupVersionKind(kindOf(ps.Spec.TargetRef))
	if live.Get(ctx, client.ObjectKeyFromObject(targetObject(ps)), &object) == nil {
		for _, entry := range object.ManagedFields {
			if entry.Manager != fieldOwner && entry.Subresource != "status" && entry.FieldsV1 != nil &&
				bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:replicas"`)) {
				return entry.Manager
			}
		}
	}
	return "Another writer"
}
