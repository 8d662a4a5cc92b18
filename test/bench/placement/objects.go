//go:build bench

package main

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/test/bench/placement/scenario"
)

func resourceList(r placement.Resources) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(int64(1000*r.CPU), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(int64(r.Memory), resource.BinarySI),
	}
}

func nodeObject(name string, node placement.Node) *corev1.Node {
	size := resourceList(node.Allocatable)
	size[corev1.ResourcePods] = resource.MustParse("110")
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name, nodes.SpeedLabel: fmt.Sprint(node.Speed)}},
		Status:     corev1.NodeStatus{Capacity: size, Allocatable: size},
	}
}

func replicaSetObject(workload string) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: scenario.Namespace, Name: workload, UID: types.UID(workload)},
		Spec:       appsv1.ReplicaSetSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{scenario.Label: workload}}},
	}
}

func podObject(name, workload string, request placement.Resources) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: scenario.Namespace, Name: name, UID: types.UID(name), Labels: map[string]string{scenario.Label: workload},
			OwnerReferences: []metav1.OwnerReference{
				*metav1.NewControllerRef(replicaSetObject(workload), appsv1.SchemeGroupVersion.WithKind("ReplicaSet")),
			},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{
			{Name: "app", Image: "app", Resources: corev1.ResourceRequirements{Requests: resourceList(request)}},
		}},
	}
}
