package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const oomKilled = "OOMKilled"

// Resize is how a kubelet answers a change to a pod's resources.
type Resize int

const (
	// Applied puts the new size in force. It is the default.
	Applied Resize = iota
	// Deferred reports that the node has no room now.
	Deferred
	// Infeasible reports that the node never will.
	Infeasible
	// Ignored reports nothing, and keeps the old size in force.
	Ignored
)

// running returns the containers that run for the pod's whole life, sidecars included.
func running(pod *corev1.Pod) []corev1.Container {
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil })
	return append(sidecars, pod.Spec.Containers...)
}

func containerStatus(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
			return &statuses[i]
		}
	}
	return nil
}

// settled spares the loop a copy of each pod that needs nothing.
func settled(pod *corev1.Pod) bool {
	return Ready(pod) && pod.Status.ObservedGeneration == pod.Generation && !slices.ContainsFunc(pod.Status.Conditions, isResizePending)
}

func isResizePending(c corev1.PodCondition) bool { return c.Type == corev1.PodResizePending }

func reportRunning(pod *corev1.Pod) {
	now := metav1.Now()
	statusOf := func(c corev1.Container) corev1.ContainerStatus {
		return corev1.ContainerStatus{
			Name: c.Name, Image: c.Image, Started: new(true),
			State:     corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
			Resources: c.Resources.DeepCopy(), AllocatedResources: c.Resources.Requests,
		}
	}
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	for _, c := range pod.Spec.InitContainers {
		status := statusOf(c)
		if c.RestartPolicy == nil {
			status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}}
		}
		pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, status)
	}
	for _, c := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, statusOf(c))
	}
	setCondition(pod, corev1.PodScheduled, true, "")
	setCondition(pod, corev1.PodInitialized, true, "")
}

func reportReady(pod *corev1.Pod, ready bool) {
	for _, c := range running(pod) {
		containerStatus(pod, c.Name).Ready = ready
	}
	setCondition(pod, corev1.ContainersReady, ready, "")
	setCondition(pod, corev1.PodReady, ready, "")
}

func reportResize(pod *corev1.Pod, answer Resize) {
	changed := slices.DeleteFunc(running(pod), func(c corev1.Container) bool {
		return equality.Semantic.DeepEqual(containerStatus(pod, c.Name).Resources, &c.Resources)
	})
	switch {
	case len(changed) == 0 || answer == Applied:
		for _, c := range changed {
			applyResize(c, containerStatus(pod, c.Name))
		}
		pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, isResizePending)
	case answer == Deferred:
		setCondition(pod, corev1.PodResizePending, true, corev1.PodReasonDeferred)
	case answer == Infeasible:
		setCondition(pod, corev1.PodResizePending, true, corev1.PodReasonInfeasible)
	default:
		return
	}
	pod.Status.ObservedGeneration = pod.Generation
}

func applyResize(c corev1.Container, status *corev1.ContainerStatus) {
	if slices.ContainsFunc(c.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
		name := policy.ResourceName
		return policy.RestartPolicy == corev1.RestartContainer &&
			(!c.Resources.Limits[name].Equal(status.Resources.Limits[name]) || !c.Resources.Requests[name].Equal(status.Resources.Requests[name]))
	}) {
		restart(status, corev1.ContainerStateTerminated{Reason: "Completed"})
	}
	status.Resources, status.AllocatedResources = c.Resources.DeepCopy(), c.Resources.Requests
}

func restart(status *corev1.ContainerStatus, end corev1.ContainerStateTerminated) {
	end.StartedAt, end.FinishedAt = status.State.Running.StartedAt, metav1.Now()
	status.LastTerminationState = corev1.ContainerState{Terminated: &end}
	status.State.Running.StartedAt = end.FinishedAt
	status.RestartCount++
}

func setCondition(pod *corev1.Pod, kind corev1.PodConditionType, holds bool, reason string) {
	next := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, LastTransitionTime: metav1.Now()}
	if holds {
		next.Status = corev1.ConditionTrue
	}
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		pod.Status.Conditions = append(pod.Status.Conditions, next)
	} else if old := &pod.Status.Conditions[i]; old.Status != next.Status || old.Reason != reason {
		*old = next
	}
}

// ReportReady gives a bound pod the status of one that serves, for tests that run no Kubelet.
func ReportReady(pod *corev1.Pod) {
	reportRunning(pod)
	reportReady(pod, true)
	reportResize(pod, Applied)
}
