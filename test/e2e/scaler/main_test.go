//go:build e2e

// Package scaler_test runs foresail-scaler against a real control plane and Prometheus.
package scaler_test

import (
	"sync"
	"testing"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

// Most cases share one cluster and one scaler, and each have a namespace.
var (
	shared      *cluster.Cluster
	kubelet     *cluster.Kubelet
	metrics     *cluster.Metrics
	prometheus  *harness.Prometheus
	running     *scaler.Scaler
	kedaAddress string
)

// Cases that stop or pause the scaler take turns on a second cluster, which has no pods.
var (
	spare     func() *cluster.Cluster // starts it when first called
	spareTurn sync.Mutex
)

func TestMain(m *testing.M) {
	harness.Main(func(t harness.T) int {
		shared = cluster.Start(t, cluster.Options{})
		kubelet = shared.StartKubelet(t, cluster.Node{Name: "large", CPU: "1000"})
		metrics = kubelet.StartMetrics(t)
		prometheus = harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []string{metrics.Address}})
		spare = sync.OnceValue(func() *cluster.Cluster {
			c := cluster.Start(t, cluster.Options{NoControllers: true})
			scaler.Install(t, c)
			return c
		})
		scaler.Install(t, shared)
		shared.Apply(t, "default", otherKinds)
		kedaAddress = harness.Address(t)
		running = scaler.Start(t, shared, scaler.Options{Prometheus: prometheus.URL, Args: []string{"--log-level=debug", "--keda-address=" + kedaAddress}})
		harness.Binary(t, "foresail")
		return m.Run()
	})
}

const (
	ready       = v1alpha1.ConditionReady
	active      = v1alpha1.ConditionActive
	forecasting = v1alpha1.ConditionForecasting
	settled     = v1alpha1.ConditionReplicasSettled
)

// otherKinds are a custom workload with a scale subresource, and as much of VPA as the scaler reads.
const otherKinds = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pool, plural: pools}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size, labelSelectorPath: .spec.selector}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: verticalpodautoscalers.autoscaling.k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, for tests"}
spec:
  group: autoscaling.k8s.io
  scope: Namespaced
  names: {kind: VerticalPodAutoscaler, plural: verticalpodautoscalers}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`
