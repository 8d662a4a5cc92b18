package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NodeField is the cache's index for PodsOn. It is also a field that the API server selects by.
const NodeField = "spec.nodeName"

// NodeOf is the function of that index.
func NodeOf(pod client.Object) []string { return []string{pod.(*corev1.Pod).Spec.NodeName} }

// PodsOn returns the pods on a node, or with "" those on none, that are not Ending.
func PodsOn(ctx context.Context, c client.Reader, node string) ([]*corev1.Pod, error) {
	var list corev1.PodList
	err := c.List(ctx, &list, client.MatchingFields{NodeField: node}, client.UnsafeDisableDeepCopy)
	var pods []*corev1.Pod
	for i := range list.Items {
		if pod := &list.Items[i]; !Ending(pod) {
			pods = append(pods, pod)
		}
	}
	return pods, err
}

// NodeNamed returns nil for a node that is not known.
func NodeNamed(ctx context.Context, c client.Reader, name string) *corev1.Node {
	var node corev1.Node
	if name == "" || c.Get(ctx, client.ObjectKey{Name: name}, &node, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	return &node
}

// Nodes returns every node, or none if they cannot be read.
func Nodes(ctx context.Context, c client.Reader) []*corev1.Node {
	var list corev1.NodeList
	_ = c.List(ctx, &list, client.UnsafeDisableDeepCopy)
	nodes := make([]*corev1.Node, len(list.Items))
	for i := range nodes {
		nodes[i] = &list.Items[i]
	}
	return nodes
}
