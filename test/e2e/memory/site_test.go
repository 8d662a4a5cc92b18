//go:build e2e

// Package memory tests the sizing of memory against a real control plane and Prometheus.
package memory

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

const (
	mebibyte = 1 << 20
	// quickly is a memory policy that lowers with no history.
	quickly = `policy: {name: foresail, settings: {learn: 0s}}`
)

// What all tests share.
var (
	site     *cluster.Cluster
	kubelet  *cluster.Kubelet
	metrics  *cluster.Metrics
	foresail *scaler.Scaler
)

func TestMain(m *testing.M) {
	harness.Main(func(t harness.T) int {
		site = cluster.Start(t, cluster.Options{})
		kubelet = site.StartKubelet(t, cluster.Node{Name: "roomy", Labels: map[string]string{"pool": "shared"}})
		metrics = kubelet.StartMetrics(t)
		prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []string{metrics.Address}})
		foresail = scaler.Start(t, site, scaler.Options{Prometheus: prometheus.URL, Args: []string{site.RegisterWebhook(t)}})
		site.AwaitWebhook(t)
		return m.Run()
	})
}

// shop is a workload of that name in a namespace of its own.
type shop struct {
	*testing.T
	namespace string
	pool      string // of the nodes that it runs on
}

func newShop(t *testing.T) *shop { return &shop{t, site.Namespace(t), "shared"} }

func parallelShop(t *testing.T) *shop {
	t.Parallel()
	return newShop(t)
}

// addNode gives the shop a node of its own, and keeps it off the shared one.
func (s *shop) addNode(name, memory string) string {
	s.pool, name = s.namespace, s.namespace+"-"+name
	kubelet.AddNode(s, cluster.Node{Name: name, Memory: memory, Labels: map[string]string{"pool": s.pool, "foresail.dev/class": name}})
	return name
}

func (s *shop) deployment(replicas int32, containers ...corev1.Container) *appsv1.Deployment {
	deployment := cluster.Deployment(s.namespace, "shop", replicas, containers...)
	deployment.Spec.Template.Spec.NodeSelector = map[string]string{"pool": s.pool}
	return deployment
}

func (s *shop) deploy(replicas int32, containers ...corev1.Container) []corev1.Pod {
	return site.Deploy(s, s.deployment(replicas, containers...))
}

func app(request, limit string) corev1.Container { return cluster.Sized("app", "100m", request, limit) }

func (s *shop) use(mebibytes float64) {
	metrics.SetUsage(s.namespace, cluster.Usage{CPU: 0.05, Memory: mebibytes * mebibyte})
}

func (s *shop) manage(memory string) { s.manageAs("Deployment", "Auto", memory) }

func (s *shop) manageAs(kind, mode, memory string) {
	site.Apply(s, s.namespace, fmt.Sprintf(`{apiVersion: foresail.dev/v1alpha1, kind: PredictiveScaler, metadata: {name: shop},
 spec: {targetRef: {kind: %s, name: shop}, mode: %s, memory: {%s}}}`, kind, mode, memory))
}

func (s *shop) pods() []corev1.Pod { return site.Pods(s, s.namespace, "app=shop") }

func (s *shop) scale(replicas int) {
	_, err := site.Kube.AppsV1().Deployments(s.namespace).Patch(s.Context(), "shop", types.MergePatchType,
		fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas), metav1.PatchOptions{})
	harness.Check(s, err)
}

func (s *shop) scaler() *v1alpha1.PredictiveScaler { return scaler.Get(s, site, s.namespace, "shop") }

func (s *shop) awaitReason(reason string) (message string) {
	s.Helper()
	return scaler.AwaitReason(s, site, s.namespace, "shop", v1alpha1.ConditionMemorySettled, reason)
}

// awaitStatus waits until the status of the first container passes.
func (s *shop) awaitStatus(awaited string, passes func(v1alpha1.ContainerStatus) bool) {
	s.Helper()
	harness.Eventually(s, awaited, func() error {
		status := s.scaler().Status.Memory
		if status == nil || len(status.Containers) == 0 || !passes(status.Containers[0]) {
			return fmt.Errorf("the status is %v", status)
		}
		return nil
	})
}

// size is in mebibytes.
type size struct{ request, limit int64 }

func sizeOf(resources corev1.ResourceRequirements) size {
	return size{resources.Requests.Memory().Value() / mebibyte, resources.Limits.Memory().Value() / mebibyte}
}

func inForce(pod corev1.Pod, container string) size {
	for _, status := range append(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses...) {
		if status.Name == container && status.Resources != nil {
			return sizeOf(*status.Resources)
		}
	}
	return size{}
}

// all is a check of the memory in force for the container, in every pod.
func (s *shop) all(container string, passes func(size) bool) func() error {
	return func() error {
		pods := s.pods()
		for _, pod := range pods {
			if has := inForce(pod, container); !passes(has) {
				return fmt.Errorf("%s of %s has %+v", container, pod.Name, has)
			}
		}
		return harness.Equal(len(pods) > 0, true)
	}
}

func (s *shop) await(awaited string, passes func(size) bool) {
	s.Helper()
	harness.Eventually(s, awaited, s.all("app", passes))
}

func is(request, limit int64) func(size) bool {
	return func(has size) bool { return has == size{request, limit} }
}

func limitFrom(least int64) func(size) bool { return func(has size) bool { return has.limit >= least } }

// admit returns what admission makes of a pod like the shop's, without creating it.
func (s *shop) admit(change func(*corev1.Pod)) size {
	s.Helper()
	var deployment appsv1.Deployment
	harness.Check(s, site.Client.Get(s.Context(), types.NamespacedName{Namespace: s.namespace, Name: "shop"}, &deployment))
	like := s.pods()[0]
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "new", Labels: like.Labels, OwnerReferences: like.OwnerReferences},
		Spec:       deployment.Spec.Template.Spec,
	}
	if change != nil {
		change(pod)
	}
	pod, err := site.Kube.CoreV1().Pods(s.namespace).Create(s.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	harness.Check(s, err)
	return sizeOf(pod.Spec.Containers[0].Resources)
}

func (s *shop) awaitAdmitted(awaited string, passes func(size) bool) {
	s.Helper()
	harness.Eventually(s, awaited, func() error {
		if has := s.admit(nil); !passes(has) {
			return fmt.Errorf("a new pod gets %+v; the status is %v", has, s.scaler().Status.Memory)
		}
		return nil
	})
}

// survivors returns how many of the pods are still there.
func (s *shop) survivors(before []corev1.Pod) (count int) {
	for _, pod := range s.pods() {
		for _, old := range before {
			if old.UID == pod.UID {
				count++
			}
		}
	}
	return count
}
