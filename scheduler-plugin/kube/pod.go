// Package kube reads pods, nodes and the pause switch for the parts of the
// scaler. What it returns is shared with the cache, and must not be changed.
package kube

import (
	"iter"

	corev1 "k8s.io/api/core/v1"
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

// Ready reports whether the pod serves.
func Ready(pod *corev1.Pod) bool {
	return PodCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// Unschedulable reports whether a scheduler has found no node for the pod.
func Unschedulable(pod *corev1.Pod) bool {
	return PodCondition(pod, corev1.PodScheduled).Reason == corev1.PodReasonUnschedulable
}

// Ending reports whether the pod has ended, or is being deleted.
func Ending(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
