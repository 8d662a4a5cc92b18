package scaler

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// newPod was bound at noon, after an hour without a node, and last changed its readiness after the given time.
func newPod(name string, ready corev1.ConditionStatus, after time.Duration) corev1.Pod {
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(noon.Add(-time.Hour))},
		Status: corev1.PodStatus{StartTime: new(metav1.NewTime(noon)), Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(noon)},
			{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.NewTime(noon.Add(after))},
		}},
	}
}

func TestAPodThatOverloadMadeUnreadyIsNotStarting(t *testing.T) {
	ready, starting := (&target{pods: []corev1.Pod{
		newPod("serves", corev1.ConditionTrue, time.Minute), newPod("new", corev1.ConditionFalse, 0), newPod("overloaded", corev1.ConditionFalse, time.Hour),
	}}).podNames()
	if !slices.Equal(ready, []string{"serves"}) || !slices.Equal(starting, []string{"new"}) {
		t.Errorf("got %v ready and %v starting", ready, starting)
	}
}

func TestWhichStartsAreBelieved(t *testing.T) {
	restarted := newPod("restarted", corev1.ConditionTrue, time.Minute)
	restarted.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: 1}}
	for _, c := range []struct {
		pod     corev1.Pod
		watched time.Duration // from noon
		want    time.Duration // zero if it is not believed
	}{
		{newPod("quick", corev1.ConditionTrue, 90*time.Second), time.Hour, 90 * time.Second},
		{newPod("slow and seen", corev1.ConditionTrue, 20*time.Minute), -time.Hour, 20 * time.Minute},
		{newPod("slow and not seen", corev1.ConditionTrue, 20*time.Minute), time.Hour, 0},
		{newPod("recovered", corev1.ConditionTrue, 48*time.Hour), -time.Hour, 0},
		{newPod("not ready", corev1.ConditionFalse, time.Second), -time.Hour, 0},
		{restarted, -time.Hour, 0},
	} {
		if start, ok := startOf(&c.pod, noon.Add(c.watched)); ok != (c.want > 0) || ok && start.Took != c.want {
			t.Errorf("%s: got %s, believed %t", c.pod.Name, start.Took, ok)
		}
	}
}
