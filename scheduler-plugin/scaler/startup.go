package scaler

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
)

const (
	// assumedStartupSteps stands until a pod has been timed.
	assumedStartupSteps = 2
	// A pod tells only when it last became ready. Beyond these times that is
	// taken for a recovery: the first for a start that Foresail did not see.
	longestUnseenStart, longestStart = 10 * time.Minute, time.Hour
)

func (t *turn) startup() time.Duration {
	if given := t.ps.Spec.Replicas.Startup; given != nil {
		return given.Duration
	}
	if took, measured := t.Startups.Slowest(); measured {
		return took
	}
	return assumedStartupSteps * t.Step
}

// timeStarts learns from the pods that have become ready since it last looked.
func (t *turn) timeStarts(ctx context.Context) {
	seen := t.startsSeen
	for i := range t.target.pods {
		pod := &t.target.pods[i]
		start, ok := startOf(pod, t.since)
		if ready := start.Bound.Add(start.Took); ok && !ready.Before(seen) {
			if node := kube.NodeNamed(ctx, t.client, pod.Spec.NodeName); node != nil {
				t.Startups.Observe(nodes.Class(node), start)
				t.startsSeen = later(t.startsSeen, ready)
			}
		}
	}
}

func startOf(pod *corev1.Pod, watchedSince time.Time) (start placement.Start, ok bool) {
	ready := kube.PodCondition(pod, corev1.PodReady)
	bound := later(pod.CreationTimestamp.Time, kube.PodCondition(pod, corev1.PodScheduled).LastTransitionTime.Time)
	start = placement.Start{Pod: string(pod.UID), Bound: bound, Took: ready.LastTransitionTime.Sub(bound)}
	longest := longestStart
	if bound.Before(watchedSince) {
		longest = longestUnseenStart
	}
	restarted := slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.RestartCount > 0 })
	return start, ready.Status == corev1.ConditionTrue && !restarted && start.Took >= 0 && start.Took <= longest
}
