//go:build e2e

// Package placement_test runs foresail-scheduler, alone and with the scaler, against real control planes.
package placement_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

// bothProfiles is the two examples in one configuration.
func bothProfiles(t *testing.T) string {
	_, pack, _ := strings.Cut(scheduler.Example(t, "pack"), "profiles:\n")
	return scheduler.Example(t, "spread") + pack
}

const areaLabel = "area"

// area is one case's part of a cluster: a namespace, and nodes that only its pods select.
type area struct {
	t         *testing.T
	cluster   *cluster.Cluster
	kubelet   *cluster.Kubelet
	namespace string
}

func newArea(t *testing.T, c *cluster.Cluster, kubelet *cluster.Kubelet) area {
	return area{t, c, kubelet, c.Namespace(t)}
}

func (a area) nodeName(name string) string { return a.namespace + "-" + name }

func (a area) addNode(node cluster.Node) {
	if node.Labels == nil {
		node.Labels = map[string]string{}
	}
	node.Name, node.Labels[areaLabel] = a.nodeName(node.Name), a.namespace
	a.kubelet.AddNode(a.t, node)
}

// addNodes adds nodes of 8 cores.
func (a area) addNodes(names ...string) {
	for _, name := range names {
		a.addNode(cluster.Node{Name: name, CPU: "8", Memory: "16Gi"})
	}
}

func (a area) deployment(app string, replicas int32, cpu string) *appsv1.Deployment {
	d := cluster.Deployment(a.namespace, app, replicas, cluster.Sized("app", cpu, "64Mi", ""))
	d.Spec.Template.Spec.NodeSelector = map[string]string{areaLabel: a.namespace}
	return d
}

// create makes a pod with no controller, so that no other plugin spreads it.
func (a area) create(app, cpu string, changes ...func(*corev1.PodSpec)) *corev1.Pod {
	template := a.deployment(app, 1, cpu).Spec.Template
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, GenerateName: app + "-", Labels: template.Labels}, Spec: template.Spec}
	pod.Spec.SchedulerName = scheduler.Spread
	for _, change := range changes {
		change(&pod.Spec)
	}
	harness.Check(a.t, a.cluster.Client.Create(a.t.Context(), pod))
	return pod
}

func (a area) on(node string) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) { spec.NodeName = a.nodeName(node) }
}

func scheduledBy(name string) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) { spec.SchedulerName = name }
}

// bound waits until the pod is bound, and returns its node's short name.
func (a area) bound(pod *corev1.Pod) string {
	a.t.Helper()
	harness.Eventually(a.t, pod.Name+" to be bound", func() error {
		if err := a.cluster.Client.Get(a.t.Context(), client.ObjectKeyFromObject(pod), pod); err != nil || pod.Spec.NodeName != "" {
			return err
		}
		return fmt.Errorf("its status is %+v", pod.Status)
	})
	return strings.TrimPrefix(pod.Spec.NodeName, a.nodeName(""))
}

// spreadOf says how many of the pods each node has, as in "map[a:2 b:1]".
func (a area) spreadOf(pods []*corev1.Pod) string {
	counts := map[string]int{}
	for _, pod := range pods {
		counts[a.bound(pod)]++
	}
	return fmt.Sprint(counts)
}
