package scaler

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestTrimmingKeepsEveryPodsOwnResources(t *testing.T) {
	var trimmer trimmer
	for _, memory := range []string{"1Gi", "1G", "1Gi", "1073741825"} {
		want := corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("1"), "memory": resource.MustParse(memory)}}
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: *want.DeepCopy()}}}}
		if _, err := trimmer.trim(pod); err != nil || !equality.Semantic.DeepEqual(pod.Spec.Containers[0].Resources, want) {
			t.Errorf("%s: got %v and %v", memory, pod.Spec.Containers[0].Resources, err)
		}
	}
	if len(trimmer.lists) != 4 { // three of requests, and the empty limits
		t.Errorf("equal lists are not shared: %v", trimmer.lists)
	}
}
