package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The cluster-wide switch is a key of a ConfigMap in Foresail's own namespace.
const (
	SwitchName = "foresail-pause"
	SwitchKey  = "paused"
)

// ClusterPaused reports whether every write is to stop. A switch that cannot be
// read, or has a mistyped value, counts as on.
func ClusterPaused(ctx context.Context, c client.Reader, namespace string) bool {
	var pause corev1.ConfigMap
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: SwitchName}, &pause); err != nil {
		return !apierrors.IsNotFound(err)
	}
	return pause.Data[SwitchKey] != "false"
}
