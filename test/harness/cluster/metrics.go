package cluster

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	appslisters "k8s.io/client-go/listers/apps/v1"

	"github.com/foresail-dev/foresail/test/harness"
)

// Usage is what a container uses at one moment.
type Usage struct {
	// CPU is in cores, Memory in bytes, Network and Disk in bytes a second each way.
	CPU, Memory, Network, Disk float64
}

// Container is a running container, as a Load sees it.
type Container struct {
	Pod  *corev1.Pod
	Name string
	// ReadyPods counts the ready pods that have this pod's controller, for sharing a load out.
	ReadyPods int
}

// Load gives a container's usage. It is called at each scrape.
type Load func(Container) Usage

// Metrics stands in for cAdvisor and kube-state-metrics. A container that
// wants more memory than its limit in force is killed.
type Metrics struct {
	*harness.Exporter
	kubelet     *Kubelet
	replicaSets appslisters.ReplicaSetLister

	// Only scrapes use these, one at a time.
	scraped time.Time
	totals  map[counterKey]*Usage

	mu    sync.Mutex
	loads map[string]Load
}

type counterKey struct {
	pod       types.UID
	container string
}

// StartMetrics exports the state of all pods, and the usage of those that have a Load.
// Give its Address to harness.StartPrometheus.
func (k *Kubelet) StartMetrics(t harness.T) *Metrics {
	t.Helper()
	m := &Metrics{
		Exporter: harness.StartExporter(t), kubelet: k, replicaSets: k.informers.Apps().V1().ReplicaSets().Lister(),
		scraped: time.Now(), totals: map[counterKey]*Usage{}, loads: map[string]Load{},
	}
	k.startInformers(t)
	m.Include(func(w io.Writer) { m.write(t.Context(), w) })
	return m
}

// SetLoad sets the usage of the namespace's containers. With nil their usage series vanish.
func (m *Metrics) SetLoad(namespace string, load Load) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.loads[namespace] = load
}

// SetUsage gives each container of the namespace the same, steady usage.
func (m *Metrics) SetUsage(namespace string, usage Usage) {
	m.SetLoad(namespace, func(Container) Usage { return usage })
}

func (m *Metrics) loadOf(namespace string) Load {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.loads[namespace]
}

func (m *Metrics) write(ctx context.Context, w io.Writer) {
	seconds := time.Since(m.scraped).Seconds()
	m.scraped = time.Now()
	pods, _ := m.kubelet.pods.List(labels.Everything())
	ready := map[types.UID]int{}
	for _, pod := range pods {
		if Ready(pod) {
			ready[controllerOf(pod).UID]++
		}
	}
	byNode := map[string]Usage{}
	for _, pod := range pods {
		writePodState(w, pod)
		load := m.loadOf(pod.Namespace)
		if load == nil || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		var whole Usage
		for _, c := range running(pod) {
			usage := m.withinLimit(ctx, pod, c.Name, load(Container{Pod: pod, Name: c.Name, ReadyPods: ready[controllerOf(pod).UID]}))
			m.writeContainer(w, pod, c.Name, usage, seconds)
			whole = whole.plus(usage, 1)
		}
		m.writePod(w, pod, whole, seconds)
		byNode[pod.Spec.NodeName] = byNode[pod.Spec.NodeName].plus(whole, 1)
	}
	m.writeNodes(w, byNode, seconds)
	replicaSets, _ := m.replicaSets.List(labels.Everything())
	for _, set := range replicaSets {
		writeOwner(w, "replicaset", set)
	}
}

func (u Usage) plus(other Usage, times float64) Usage {
	return Usage{u.CPU + times*other.CPU, u.Memory + times*other.Memory, u.Network + times*other.Network, u.Disk + times*other.Disk}
}

func (m *Metrics) withinLimit(ctx context.Context, pod *corev1.Pod, container string, usage Usage) Usage {
	limit := containerStatus(pod, container).Resources.Limits.Memory().AsApproximateFloat64()
	if limit > 0 && usage.Memory > limit {
		usage.Memory = limit
		_ = m.kubelet.kill(ctx, pod, container) // the next scrape tries again
	}
	return usage
}

// count advances a set of counters and returns their totals.
func (m *Metrics) count(key counterKey, usage Usage, seconds float64) Usage {
	if m.totals[key] == nil {
		m.totals[key] = &Usage{}
	}
	*m.totals[key] = m.totals[key].plus(usage, seconds)
	return *m.totals[key]
}

func cgroupLabels(pod *corev1.Pod, container, image string) string {
	return fmt.Sprintf(`namespace=%q,pod=%q,container=%q,image=%q,node=%q,id="/kubepods/pod%s/%s"`,
		pod.Namespace, pod.Name, container, image, pod.Spec.NodeName, pod.UID, container)
}

func writeCgroup(w io.Writer, cgroup string, now, total Usage) {
	writeSample(w, "container_cpu_usage_seconds_total", cgroup, total.CPU)
	writeSample(w, "container_memory_working_set_bytes", cgroup, now.Memory)
	writeSample(w, "container_fs_reads_bytes_total", cgroup, total.Disk)
	writeSample(w, "container_fs_writes_bytes_total", cgroup, total.Disk)
}

func (m *Metrics) writeContainer(w io.Writer, pod *corev1.Pod, name string, usage Usage, seconds float64) {
	status := containerStatus(pod, name)
	cgroup := cgroupLabels(pod, name, status.Image)
	writeCgroup(w, cgroup, usage, m.count(counterKey{pod.UID, name}, usage, seconds))
	writeSample(w, "container_spec_memory_limit_bytes", cgroup, status.Resources.Limits.Memory().AsApproximateFloat64())
	kills := 0.0
	if last := status.LastTerminationState.Terminated; last != nil && last.Reason == oomKilled {
		kills = float64(status.RestartCount)
	}
	writeSample(w, "container_oom_events_total", cgroup, kills)
}

// writePod adds the rows that a careless query counts twice: the pod's own cgroup and its sandbox.
func (m *Metrics) writePod(w io.Writer, pod *corev1.Pod, usage Usage, seconds float64) {
	total := m.count(counterKey{pod: pod.UID}, usage, seconds)
	writeCgroup(w, cgroupLabels(pod, "", ""), usage, total)
	sandbox := cgroupLabels(pod, "POD", "pause")
	writeCgroup(w, sandbox, Usage{Memory: 1 << 20}, Usage{})
	writeSample(w, "container_network_receive_bytes_total", sandbox, total.Network)
	writeSample(w, "container_network_transmit_bytes_total", sandbox, total.Network)
}

func (m *Metrics) writeNodes(w io.Writer, usage map[string]Usage, seconds float64) {
	nodes, _ := m.kubelet.nodes.List(labels.Everything())
	for _, node := range nodes {
		name := fmt.Sprintf("node=%q", node.Name)
		writeCgroup(w, name+`,id="/"`, usage[node.Name], m.count(counterKey{pod: node.UID}, usage[node.Name], seconds))
		writeResources(w, "kube_node_status_allocatable", name, node.Status.Allocatable)
	}
}

func writePodState(w io.Writer, pod *corev1.Pod) {
	writeOwner(w, "pod", pod)
	name := fmt.Sprintf("namespace=%q,pod=%q", pod.Namespace, pod.Name)
	writeSample(w, "kube_pod_info", fmt.Sprintf("%s,node=%q", name, pod.Spec.NodeName), 1)
	ready := 0.0
	if Ready(pod) {
		ready = 1
	}
	writeSample(w, "kube_pod_status_ready", name+`,condition="true"`, ready)
	for _, c := range pod.Spec.Containers {
		container := fmt.Sprintf("%s,container=%q", name, c.Name)
		writeResources(w, "kube_pod_container_resource_requests", container, c.Resources.Requests)
		writeResources(w, "kube_pod_container_resource_limits", container, c.Resources.Limits)
	}
	for _, status := range pod.Status.ContainerStatuses {
		container := fmt.Sprintf("%s,container=%q", name, status.Name)
		writeSample(w, "kube_pod_container_status_restarts_total", container, float64(status.RestartCount))
		if last := status.LastTerminationState.Terminated; last != nil {
			writeSample(w, "kube_pod_container_status_last_terminated_reason", fmt.Sprintf("%s,reason=%q", container, last.Reason), 1)
		}
	}
}

func writeOwner(w io.Writer, kind string, object metav1.Object) {
	owner := controllerOf(object)
	writeSample(w, "kube_"+kind+"_owner", fmt.Sprintf(`namespace=%q,%s=%q,owner_kind=%q,owner_name=%q,owner_is_controller="%t"`,
		object.GetNamespace(), kind, object.GetName(), owner.Kind, owner.Name, owner.UID != ""), 1)
}

func controllerOf(object metav1.Object) metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return *owner
	}
	return metav1.OwnerReference{}
}

func writeResources(w io.Writer, name, labels string, resources corev1.ResourceList) {
	for resource, amount := range resources {
		writeSample(w, name, fmt.Sprintf("%s,resource=%q", labels, resource), amount.AsApproximateFloat64())
	}
}

func writeSample(w io.Writer, name, labels string, value float64) {
	fmt.Fprintf(w, "%s{%s} %v\n", name, labels, value)
}
