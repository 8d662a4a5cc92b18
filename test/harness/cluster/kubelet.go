package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/foresail-dev/foresail/test/harness"
)

const syncInterval = 100 * time.Millisecond

// Node describes a node. CPU and Memory are quantities, by default 64 and 256Gi.
type Node struct {
	Name, CPU, Memory string
	Labels            map[string]string
	// StartUp is added to the start-up time of each pod on this node.
	StartUp time.Duration
}

// Kubelet stands in for the kubelets of all nodes, and for the default
// scheduler: it binds pods, reports them running and then ready, answers resizes
// and finishes deletions. Pods that name another scheduler are left for it to bind.
type Kubelet struct {
	kube      kubernetes.Interface
	informers informers.SharedInformerFactory
	pods      listers.PodLister
	nodes     listers.NodeLister

	// Only the loop uses these two.
	started map[types.UID]time.Time
	bound   map[types.UID]string

	mu          sync.Mutex
	noBinding   bool
	nodeStartUp map[string]time.Duration
	startUp     map[string]time.Duration
	resizes     map[string]Resize
}

// StartKubelet creates the nodes and serves their pods until the test ends.
func (c *Cluster) StartKubelet(t harness.T, nodes ...Node) *Kubelet {
	t.Helper()
	factory := informers.NewSharedInformerFactory(c.Kube, 0)
	k := &Kubelet{
		kube: c.Kube, informers: factory,
		pods: factory.Core().V1().Pods().Lister(), nodes: factory.Core().V1().Nodes().Lister(),
		started: map[types.UID]time.Time{}, bound: map[types.UID]string{},
		nodeStartUp: map[string]time.Duration{}, startUp: map[string]time.Duration{}, resizes: map[string]Resize{},
	}
	for _, node := range nodes {
		k.AddNode(t, node)
	}
	k.startInformers(t)
	var running sync.WaitGroup
	running.Go(func() { every(t.Context(), syncInterval, k.sync) })
	t.Cleanup(running.Wait)
	return k
}

func (k *Kubelet) startInformers(t harness.T) {
	k.informers.Start(t.Context().Done())
	k.informers.WaitForCacheSync(t.Context().Done())
}

func every(ctx context.Context, interval time.Duration, do func(context.Context)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
			do(ctx)
		}
	}
}

// AddNode creates a ready node.
func (k *Kubelet) AddNode(t harness.T, node Node) {
	t.Helper()
	k.locked(func() { k.nodeStartUp[node.Name] = node.StartUp })
	size := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(cmp.Or(node.CPU, "64")),
		corev1.ResourceMemory: resource.MustParse(cmp.Or(node.Memory, "256Gi")),
		corev1.ResourcePods:   resource.MustParse("5000"),
	}
	nodeLabels := map[string]string{corev1.LabelHostname: node.Name}
	maps.Copy(nodeLabels, node.Labels)
	_, err := k.kube.CoreV1().Nodes().Create(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: nodeLabels},
		Status: corev1.NodeStatus{
			Capacity: size, Allocatable: size,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	harness.Check(t, err)
}

// SetStartUp sets how long the namespace's pods take from binding to ready. The default is no time.
func (k *Kubelet) SetStartUp(namespace string, delay time.Duration) {
	k.locked(func() { k.startUp[namespace] = delay })
}

// SetResize sets how the namespace's resizes are answered, those still pending included.
func (k *Kubelet) SetResize(namespace string, answer Resize) {
	k.locked(func() { k.resizes[namespace] = answer })
}

// StopBinding leaves the pods of the default scheduler to a real one.
func (k *Kubelet) StopBinding() {
	k.locked(func() { k.noBinding = true })
}

func (k *Kubelet) locked(do func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	do()
}

// Kill reports that the container ran out of memory and was restarted.
func (k *Kubelet) Kill(t harness.T, pod *corev1.Pod, container string) {
	t.Helper()
	harness.Check(t, k.kill(t.Context(), pod, container))
}

func (k *Kubelet) kill(ctx context.Context, pod *corev1.Pod, container string) error {
	pods := k.kube.CoreV1().Pods(pod.Namespace)
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		current, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		status := containerStatus(current, container)
		if status == nil {
			return fmt.Errorf("pod %s runs no container %s", pod.Name, container)
		}
		restart(status, corev1.ContainerStateTerminated{Reason: oomKilled, ExitCode: 137})
		_, err = pods.UpdateStatus(ctx, current, metav1.UpdateOptions{})
		return err
	})
}

// sync drops errors, as the next pass tries again. Tests stop the API server on purpose.
func (k *Kubelet) sync(ctx context.Context) {
	pods, _ := k.pods.List(labels.Everything())
	for _, pod := range pods {
		switch {
		case pod.DeletionTimestamp != nil:
			_ = k.kube.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
				GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
			})
		case pod.Spec.NodeName == "":
			_ = k.bind(ctx, pod, pods)
		default:
			_ = k.run(ctx, pod)
		}
	}
}

func (k *Kubelet) run(ctx context.Context, pod *corev1.Pod) error {
	var startUp time.Duration
	var answer Resize
	k.locked(func() {
		startUp, answer = k.startUp[pod.Namespace]+k.nodeStartUp[pod.Spec.NodeName], k.resizes[pod.Namespace]
	})
	if pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded || settled(pod) {
		return nil
	}
	next := pod.DeepCopy()
	if _, ok := k.started[pod.UID]; !ok {
		k.started[pod.UID] = time.Now()
	}
	if len(next.Status.ContainerStatuses) == 0 {
		reportRunning(next)
	}
	reportReady(next, Ready(pod) || time.Since(k.started[pod.UID]) >= startUp)
	reportResize(next, answer)
	return k.updateStatus(ctx, pod, next)
}

func (k *Kubelet) updateStatus(ctx context.Context, pod, next *corev1.Pod) error {
	if equality.Semantic.DeepEqual(pod.Status, next.Status) {
		return nil
	}
	_, err := k.kube.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, next, metav1.UpdateOptions{})
	return err
}
