package scaler

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
)

const (
	// originalCPU holds the request that a pod's first container had before a policy resized it.
	originalCPU = "foresail.dev/original-cpu"
	leastCPU    = 0.01
	// cpuPatience is for how many steps no larger pods are asked for, after some could not be had.
	cpuPatience = 30
)

func firstCPU(pod *corev1.Pod) float64 {
	return pod.Spec.Containers[0].Resources.Requests.Cpu().AsApproximateFloat64()
}

// addedCPU returns the cores that resizing has added to a pod, which are negative if it took some.
func addedCPU(pod *corev1.Pod) float64 {
	original, err := resource.ParseQuantity(pod.Annotations[originalCPU])
	if err != nil || original.Sign() <= 0 {
		return 0
	}
	return firstCPU(pod) - original.AsApproximateFloat64()
}

func podCPU(pod *corev1.Pod) (cores float64) {
	for c := range kube.Containers(&pod.Spec) {
		cores += c.Resources.Requests.Cpu().AsApproximateFloat64()
	}
	return cores
}

// cpuAtStart returns the cores that the newest pod was created with, and how many times that it has now.
func (t *target) cpuAtStart() (cores, growth float64) {
	if len(t.pods) == 0 {
		return 0, 1
	}
	newest := t.newest()
	now, added := podCPU(newest), addedCPU(newest)
	if added == 0 {
		return now, 1
	}
	return now - added, now / (now - added)
}

func (t *turn) besideVPA() bool {
	return t.rivals.vpasUnknown != nil || t.rivals.vpas[targetKeyOf(t.ps)].cpu
}

// cpuStuck reports whether pods can have no more CPU than they start with.
func (t *turn) cpuStuck() bool { return t.steps < t.cpuStuckUntil || t.besideVPA() }

// resizeCPU gives the pods the CPU that the policy wants. Without such a wish, any that was taken is given back.
func (t *turn) resizeCPU(ctx context.Context) {
	wanted := t.verdict.Policy.CPU
	if atStart, _ := t.target.cpuAtStart(); t.cpuStuck() {
		wanted = min(wanted, atStart)
	}
	shrunk := slices.ContainsFunc(t.target.pods, func(pod corev1.Pod) bool { return addedCPU(&pod) < 0 })
	if wanted == 0 && !shrunk || !t.modes.replicas.Writes() || t.besideVPA() || !t.stillAllowed(ctx) {
		return
	}
	o := &t.observed
	mayShrink := t.modes.replicas == v1alpha1.ModeAuto && !o.Partial && !o.RollingOut && !o.ClockJumped && !o.Saturated
	var failure error
	for i := range t.target.pods {
		pod := &t.target.pods[i]
		change := max(0, -addedCPU(pod))
		if wanted > 0 {
			change = wanted - podCPU(pod)
		}
		pending := kube.PodCondition(pod, corev1.PodResizePending)
		if pending.Status == corev1.ConditionTrue && addedCPU(pod) > 0 {
			// Those cores were never had, so going back takes nothing away.
			failure, change = fmt.Errorf("pod %s: its node has no room (%s)", pod.Name, pending.Reason), -addedCPU(pod)
		} else if change < 0 && !mayShrink {
			continue
		}
		t.acted = true
		if err := changeCPU(ctx, t.client, pod, change); err != nil {
			failure = fmt.Errorf("pod %s: %w", pod.Name, err)
		}
	}
	if failure != nil && t.steps >= t.cpuStuckUntil {
		t.cpuStuckUntil = t.steps + cpuPatience
		t.announce(corev1.EventTypeWarning, "CPUResizeFailed", "Resize", fmt.Sprintf("Adding pods instead of CPU for a while: %v.", failure))
	}
}

// releaseCPU gives back any CPU that a policy took.
func releaseCPU(ctx context.Context, c client.Client, pods []corev1.Pod) (err error) {
	for i := range pods {
		err = errors.Join(err, changeCPU(ctx, c, &pods[i], max(0, -addedCPU(&pods[i]))))
	}
	return err
}

// changeCPU resizes the first container. Its limit keeps its ratio to the request, and so the pod its QoS class.
func changeCPU(ctx context.Context, c client.Client, pod *corev1.Pod, change float64) error {
	before := firstCPU(pod)
	after := max(before+change, min(before, leastCPU))
	if math.Abs(after-before) < 0.0005 || pod.Spec.NodeName == "" {
		return nil
	}
	first := &pod.Spec.Containers[0]
	restarts := corev1.ContainerResizePolicy{ResourceName: corev1.ResourceCPU, RestartPolicy: corev1.RestartContainer}
	if before == 0 || slices.Contains(first.ResizePolicy, restarts) {
		return fmt.Errorf("container %s has no CPU request, or would be restarted", first.Name)
	}
	if pod.Annotations[originalCPU] == "" {
		if err := resize.Annotate(ctx, c, pod, originalCPU, first.Resources.Requests.Cpu().String()); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	resized := pod.DeepCopy()
	for _, list := range []corev1.ResourceList{resized.Spec.Containers[0].Resources.Requests, resized.Spec.Containers[0].Resources.Limits} {
		if cores, set := list[corev1.ResourceCPU]; set {
			list[corev1.ResourceCPU] = *resource.NewMilliQuantity(int64(math.Round(float64(cores.MilliValue())*after/before)), resource.DecimalSI)
		}
	}
	return client.IgnoreNotFound(resize.Pod(ctx, c, pod, resized))
}
