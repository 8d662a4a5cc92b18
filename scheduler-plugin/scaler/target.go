package scaler

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
)

// target is a workload as it stands. Its template and pods are shared with the cache.
type target struct {
	uid        types.UID
	replicas   int
	selector   labels.Selector
	template   *corev1.PodTemplateSpec // nil for a kind that is known only by its scale
	pods       []corev1.Pod            // that have not ended, and are not ending
	rollingOut bool
	refused    bool // its pods cannot be created
}

func kindOf(ref v1alpha1.TargetRef) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
}

// readTarget looks in the PredictiveScaler's own namespace, and nowhere else.
func readTarget(ctx context.Context, c client.Client, ps *v1alpha1.PredictiveScaler) (*target, *managed.Problem) {
	ref := ps.Spec.TargetRef
	key := client.ObjectKey{Namespace: ps.Namespace, Name: ref.Name}
	var t *target
	var err error
	switch kindOf(ref) {
	case appsv1.SchemeGroupVersion.WithKind("Deployment"):
		t, err = readDeployment(ctx, c, key)
	case appsv1.SchemeGroupVersion.WithKind("StatefulSet"):
		t, err = readStatefulSet(ctx, c, key)
	case appsv1.SchemeGroupVersion.WithKind("DaemonSet"):
		t, err = readDaemonSet(ctx, c, key)
	default:
		return readScalable(ctx, c, ps)
	}
	if err == nil {
		err = t.listPods(ctx, c, client.InNamespace(ps.Namespace), client.MatchingFields{ownerIndex: ref.Kind + "/" + ref.Name})
	}
	return t, targetProblem(ref, err)
}

func targetProblem(ref v1alpha1.TargetRef, err error) *managed.Problem {
	switch {
	case err == nil:
		return nil
	case meta.IsNoMatchError(err):
		return managed.Problemf(v1alpha1.ReasonTargetNotFound, "This cluster has no kind %s in %s.", ref.Kind, ref.APIVersion)
	case apierrors.IsNotFound(err):
		return managed.Problemf(v1alpha1.ReasonTargetNotFound, "There is no %s %s in this namespace that can be scaled.", ref.Kind, ref.Name)
	}
	return managed.Problemf(v1alpha1.ReasonTargetUnreadable, "Cannot read %s %s: %v.", ref.Kind, ref.Name, err)
}

func readDeployment(ctx context.Context, c client.Reader, key client.ObjectKey) (*target, error) {
	var d appsv1.Deployment
	if err := c.Get(ctx, key, &d, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	t := &target{uid: d.UID, replicas: int(ptr.Deref(d.Spec.Replicas, 1)), template: &d.Spec.Template}
	t.rollingOut = d.Status.UpdatedReplicas < d.Status.Replicas
	t.refused = slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue
	}) && d.Status.Replicas < int32(t.replicas)
	return t, t.setSelector(d.Spec.Selector)
}

func readStatefulSet(ctx context.Context, c client.Reader, key client.ObjectKey) (*target, error) {
	var s appsv1.StatefulSet
	if err := c.Get(ctx, key, &s, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	t := &target{uid: s.UID, replicas: int(ptr.Deref(s.Spec.Replicas, 1)), template: &s.Spec.Template}
	t.rollingOut = s.Status.CurrentRevision != s.Status.UpdateRevision
	return t, t.setSelector(s.Spec.Selector)
}

func readDaemonSet(ctx context.Context, c client.Reader, key client.ObjectKey) (*target, error) {
	var d appsv1.DaemonSet
	if err := c.Get(ctx, key, &d, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	t := &target{uid: d.UID, replicas: int(d.Status.DesiredNumberScheduled), template: &d.Spec.Template}
	return t, t.setSelector(d.Spec.Selector)
}

func readScalable(ctx context.Context, c client.Client, ps *v1alpha1.PredictiveScaler) (*target, *managed.Problem) {
	ref := ps.Spec.TargetRef
	namespaced, err := c.IsObjectNamespaced(targetObject(ps))
	if err != nil {
		return nil, targetProblem(ref, err)
	}
	if !namespaced {
		return nil, managed.Problemf(v1alpha1.ReasonTargetNotScalable, "A %s belongs to no namespace, so no PredictiveScaler may scale it.", ref.Kind)
	}
	scale, err := readScale(ctx, c, ps)
	if err != nil {
		return nil, targetProblem(ref, err)
	}
	t := &target{uid: scale.GetUID(), replicas: scale.replicas()}
	if t.selector, err = labels.Parse(scale.selector()); err != nil || t.selector.Empty() {
		return nil, managed.Problemf(v1alpha1.ReasonTargetNotScalable, "The scale of %s %s gives no selector for its pods.", ref.Kind, ref.Name)
	}
	return t, targetProblem(ref, t.listPods(ctx, c, client.InNamespace(ps.Namespace)))
}

func (t *target) setSelector(selector *metav1.LabelSelector) (err error) {
	t.selector, err = metav1.LabelSelectorAsSelector(selector)
	return err
}

func (t *target) listPods(ctx context.Context, c client.Reader, options ...client.ListOption) error {
	var list corev1.PodList
	err := c.List(ctx, &list, append(options, client.MatchingLabelsSelector{Selector: t.selector}, client.UnsafeDisableDeepCopy)...)
	t.pods = slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return kube.Ending(&pod) })
	return err
}
