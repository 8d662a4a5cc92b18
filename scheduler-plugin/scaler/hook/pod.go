package hook

import (
	"context"
	"iter"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Containers yields what runs for a pod's whole life: its containers, and the sidecars among its init containers.
func Containers(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for i := range spec.Containers {
			if !yield(&spec.Containers[i]) {
				return
			}
		}
		for i := range spec.InitContainers {
			if sidecar := &spec.InitContainers[i]; sidecar.RestartPolicy != nil && !yield(sidecar) {
				return
			}
		}
	}
}

// PodCondition returns the zero condition if the pod has none of the kind.
func PodCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// NodeField is the cache's index for PodsOn. It is also a field that the API server selects by.
const NodeField = "spec.nodeName"

// NodeOf is the function of that index.
func NodeOf(pod client.Object) []string { return []string{pod.(*corev1.Pod).Spec.NodeName} }

// PodsOn returns the pods on a node, or with "" those on none, that have not
// ended and are not ending. They are shared with the cache.
func PodsOn(ctx context.Context, c client.Reader, node string) ([]*corev1.Pod, error) {
	var list corev1.PodList
	err := c.List(ctx, &list, client.MatchingFields{NodeField: node}, client.UnsafeDisableDeepCopy)
	var pods []*corev1.Pod
	for i := range list.Items {
		if pod := &list.Items[i]; pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			pods = append(pods, pod)
		}
	}
	return pods, err
}
