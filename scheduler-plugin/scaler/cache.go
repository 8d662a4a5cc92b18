package scaler

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
)

// ownerIndex finds pods by their workload, as "Kind/name".
const ownerIndex = "workload"

// CacheOptions keeps the cache small, and what is private to Foresail's own namespace.
// Cached objects lack fields, so they must be patched and never updated.
func CacheOptions(namespace string) cache.Options {
	own := func() cache.ByObject { return cache.ByObject{Namespaces: map[string]cache.Config{namespace: {}}} }
	return cache.Options{
		DefaultTransform: new(trimmer).trim,
		ByObject:         map[client.Object]cache.ByObject{&corev1.ConfigMap{}: own(), &corev1.Secret{}: own(), &coordinationv1.Lease{}: own()},
	}
}

// watch has the cache fill before the first period, also on a replica that does not lead yet.
func watch(ctx context.Context, informers cache.Cache) error {
	_, err := informers.GetInformer(ctx, &v1alpha1.PredictiveScaler{})
	if meta.IsNoMatchError(err) {
		return errors.New("this cluster does not know PredictiveScalers: install the chart, or apply deploy/crd")
	}
	for _, kind := range []client.Object{
		&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{},
		&autoscalingv2.HorizontalPodAutoscaler{}, &corev1.Node{}, &corev1.ConfigMap{},
	} {
		if err == nil {
			_, err = informers.GetInformer(ctx, kind)
		}
	}
	if err == nil {
		err = informers.IndexField(ctx, &corev1.Pod{}, ownerIndex, func(pod client.Object) []string { return []string{kube.WorkloadOf(pod)} })
	}
	if err == nil {
		err = informers.IndexField(ctx, &corev1.Pod{}, kube.NodeField, kube.NodeOf)
	}
	if err != nil {
		return fmt.Errorf("watching the cluster: %w", err)
	}
	return nil
}
