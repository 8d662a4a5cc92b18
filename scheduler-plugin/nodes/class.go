// Package nodes reads Kubernetes nodes and pods in the terms of package
// placement. The scaler and the scheduler share it; it has no API client.
package nodes

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/scorer/placement"
)

// The labels with which users describe a node.
const (
	ClassLabel = "foresail.dev/class"
	SpeedLabel = "foresail.dev/speed"
)

// Class names the kind of machine that a node is. Without ClassLabel it is told
// by instance type, architecture and cores together, since k3s gives every node the same type.
func Class(node *corev1.Node) string {
	if class := node.Labels[ClassLabel]; class != "" {
		return class
	}
	return fmt.Sprintf("%s-%s-%dcpu",
		cmp.Or(node.Labels[corev1.LabelInstanceTypeStable], "node"),
		cmp.Or(node.Labels[corev1.LabelArchStable], "any"),
		node.Status.Capacity.Cpu().Value())
}

// LabelledSpeed returns the speed in the node's SpeedLabel, or zero if it has none that is valid.
func LabelledSpeed(node *corev1.Node) float64 {
	speed, err := strconv.ParseFloat(node.Labels[SpeedLabel], 64)
	if err != nil || !placement.ValidSpeed(speed) {
		return 0
	}
	return speed
}
