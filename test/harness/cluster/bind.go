package cluster

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// bind puts the pod on the emptiest node that it selects and fits, or else reports it unschedulable.
func (k *Kubelet) bind(ctx context.Context, pod *corev1.Pod, all []*corev1.Pod) error {
	var off bool
	k.locked(func() { off = k.noBinding })
	if off || pod.Spec.SchedulerName != corev1.DefaultSchedulerName || k.bound[pod.UID] != "" {
		return nil
	}
	residents := map[string][]*corev1.Pod{}
	for _, other := range all {
		node := cmp.Or(other.Spec.NodeName, k.bound[other.UID])
		residents[node] = append(residents[node], other)
	}
	nodes, _ := k.nodes.List(labels.Everything())
	nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool {
		selected, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
		return !selected || node.Spec.Unschedulable || !fits(node, append(residents[node.Name], pod))
	})
	if len(nodes) == 0 {
		next := pod.DeepCopy()
		setCondition(next, corev1.PodScheduled, false, corev1.PodReasonUnschedulable)
		return k.updateStatus(ctx, pod, next)
	}
	node := slices.MinFunc(nodes, func(a, b *corev1.Node) int {
		return cmp.Or(cmp.Compare(len(residents[a.Name]), len(residents[b.Name])), cmp.Compare(a.Name, b.Name))
	})
	err := k.kube.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node.Name},
	}, metav1.CreateOptions{})
	if err == nil {
		k.bound[pod.UID] = node.Name
	}
	return err
}

func fits(node *corev1.Node, pods []*corev1.Pod) bool {
	cpu, memory := node.Status.Allocatable.Cpu().MilliValue(), node.Status.Allocatable.Memory().Value()
	for _, pod := range pods {
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
		cpu -= requests.Cpu().MilliValue()
		memory -= requests.Memory().Value()
	}
	return cpu >= 0 && memory >= 0
}
