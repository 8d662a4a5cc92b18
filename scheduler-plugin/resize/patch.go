package resize

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scorer/sizing"
)

const fieldOwner = client.FieldOwner("foresail")

// Pod gives a running pod the resources that resized, a changed copy of it, has.
func Pod(ctx context.Context, c client.Client, pod, resized *corev1.Pod) error {
	return c.SubResource("resize").Patch(ctx, resized, patchFrom(pod), fieldOwner)
}

// Annotate notes something on a pod, which a resize itself cannot.
func Annotate(ctx context.Context, c client.Client, pod *corev1.Pod, key, value string) error {
	noted := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&noted.ObjectMeta, key, value)
	return c.Patch(ctx, noted, patchFrom(pod), fieldOwner)
}

// patchFrom puts the UID in the patch, so that it cannot reach a StatefulSet's next pod of the same name.
func patchFrom(pod *corev1.Pod) client.Patch {
	anonymous := *pod
	anonymous.UID = ""
	return client.StrategicMergeFrom(&anonymous)
}

// apply notes the original sizes first, and by itself, since a resize drops annotations.
func apply(ctx context.Context, c client.Client, pod *corev1.Pod, sizes map[string]sizing.Size) error {
	if noted := pod.DeepCopy(); recordOriginals(noted) {
		if err := c.Patch(ctx, noted, patchFrom(pod), fieldOwner); err != nil {
			return err
		}
	}
	resized := pod.DeepCopy()
	setSizes(resized, sizes)
	return Pod(ctx, c, pod, resized)
}

// Release gives pods back their own memory, or the template's, where that is higher. It leaves
// alone pods that Foresail never changed, and containers that a resize would restart. template may be nil.
func Release(ctx context.Context, c client.Client, template *corev1.PodTemplateSpec, pods []corev1.Pod) error {
	var failures []error
	for i := range pods {
		pod := &pods[i]
		if originalsOf(pod) == nil {
			continue
		}
		whole, limits := map[string]sizing.Size{}, map[string]sizing.Size{}
		for one := range containersOf(pod, template) {
			if restored := sizing.Restored(one.current, one.original); restored != one.current && !one.restartsOnResize() {
				whole[one.Name] = restored
				if restored.Limit > one.current.Limit && !one.current.Tied() {
					limits[one.Name] = sizing.WithRequest(restored, one.current.Request)
				}
			}
		}
		if len(whole) == 0 {
			continue
		}
		// Where the node has no room for the requests, the limits are still worth having.
		if len(limits) > 0 {
			_ = apply(ctx, c, pod, limits) // the whole resize reports any failure
		}
		if err := client.IgnoreNotFound(apply(ctx, c, pod, whole)); err != nil {
			failures = append(failures, fmt.Errorf("giving pod %s its memory back: %w", pod.Name, err))
		}
	}
	return errors.Join(failures...)
}
