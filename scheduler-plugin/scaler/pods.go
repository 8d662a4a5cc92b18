package scaler

import (
	"iter"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/series"
)

// firstReport is how soon after its start a kubelet first says that a pod is not ready.
const firstReport = 30 * time.Second

// podNames returns the pods that serve, and those that have yet to. A pod that
// overload has made unready is neither, so its CPU still counts as load.
func (t *target) podNames() (ready, starting []string) {
	for i := range t.pods {
		pod := &t.pods[i]
		switch readiness := kube.PodCondition(pod, corev1.PodReady); {
		case readiness.Status == corev1.ConditionTrue:
			ready = append(ready, pod.Name)
		case pod.Status.StartTime == nil || readiness.LastTransitionTime.Sub(pod.Status.StartTime.Time) < firstReport:
			starting = append(starting, pod.Name)
		}
	}
	return ready, starting
}

func (t *target) scheduling(now time.Time) plan.Scheduling {
	s := plan.Scheduling{Refused: t.refused}
	var newestStuck, newestPlaced time.Time
	for i := range t.pods {
		pod := &t.pods[i]
		created := pod.CreationTimestamp.Time
		switch c := kube.PodCondition(pod, corev1.PodScheduled); {
		case pod.Spec.NodeName != "":
			newestPlaced = later(newestPlaced, created)
		case c.Reason == corev1.PodReasonUnschedulable:
			s.Unschedulable++
			s.Longest = max(s.Longest, now.Sub(c.LastTransitionTime.Time))
			newestStuck = later(newestStuck, created)
		}
	}
	// Pods asked for together are created over a second or two, in no order.
	s.NewestStuck = s.Unschedulable > 0 && newestPlaced.Sub(newestStuck) <= 2*time.Second
	return s
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// containers yields what runs in the newest pod, as admission may have added to the template.
func (t *target) containers() iter.Seq[*corev1.Container] {
	switch {
	case len(t.pods) > 0:
		return kube.Containers(&t.newest().Spec)
	case t.template != nil:
		return kube.Containers(&t.template.Spec)
	}
	return kube.Containers(new(corev1.PodSpec))
}

// newest needs at least one pod.
func (t *target) newest() *corev1.Pod {
	newest := &t.pods[0]
	for i := range t.pods {
		if pod := &t.pods[i]; newest.CreationTimestamp.Before(&pod.CreationTimestamp) {
			newest = pod
		}
	}
	return newest
}

func (t *target) cpu(reading sources.Reading) plan.PodCPU {
	cpu := plan.PodCPU{Used: reading.Value(series.CPU)}
	for c := range t.containers() {
		cpu.Containers = append(cpu.Containers, plan.ContainerCPU{
			Request: c.Resources.Requests.Cpu().AsApproximateFloat64(),
			Limit:   c.Resources.Limits.Cpu().AsApproximateFloat64(),
			Used:    reading.Value(series.CPU.Of(c.Name)),
		})
	}
	return cpu
}

// withoutCPURequest returns the containers that add no capacity, unless all are such.
func (t *target) withoutCPURequest() (names []string) {
	others := false
	for c := range t.containers() {
		if c.Resources.Requests.Cpu().IsZero() {
			names = append(names, c.Name)
		} else {
			others = true
		}
	}
	if !others {
		return nil
	}
	return names
}
