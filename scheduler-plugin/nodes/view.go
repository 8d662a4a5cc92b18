package nodes

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/foresail-dev/foresail/scorer/placement"
)

// requestOptions count a resize under way at its higher value, and a container
// without requests as kube-scheduler's own scoring does.
var requestOptions = resourcehelper.PodResourcesOptions{
	UseStatusResources: true,
	NonMissingContainerRequests: corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("100m"),
		corev1.ResourceMemory: resource.MustParse("200Mi"),
	},
}

// View is a Board at one time. It never changes.
type View struct {
	Forecasts, MeasuredNodes int // how many are believed

	made      time.Time
	workloads map[podLabel][]*workload
	usage     map[string]placement.NodeUsage
}

type podLabel struct{ namespace, key, value string }

type workload struct {
	rank          int // settles which of two that select a pod describes it
	selector      labels.Selector
	cpu, memory   *placement.Curve
	memoryRequest float64
}

// Speed returns the node's labelled speed, or else the one learned for its class, or else 1.
func (v *View) Speed(node *corev1.Node) float64 {
	return cmp.Or(LabelledSpeed(node), v.usage[node.Name].Speed, 1)
}

// Load sums the pods on a node.
func (v *View) Load(node *corev1.Node, residents []placement.Pod) *placement.Load {
	return placement.NewLoad(placement.Node{Allocatable: resources(node.Status.Allocatable), Speed: v.Speed(node)}, residents)
}

// Pod returns what a pod is expected to use of each resource: its workload's
// forecast, or else what it was measured to use, or else its request.
func (v *View) Pod(pod *corev1.Pod, request placement.Resources) placement.Pod {
	level, measured := v.usage[pod.Spec.NodeName].Pods[UsageKey(pod)]
	if !measured {
		level = placement.PodUsage{CPU: placement.Requested(request.CPU), Memory: placement.Requested(request.Memory)}
	}
	p := placement.Pod{CPU: placement.Use{Level: level.CPU}, Memory: placement.Use{Level: level.Memory}, Claim: request.Memory}
	if w := v.workloadOf(pod); w != nil {
		p.CPU.Curve, p.Memory.Curve, p.Claim = w.cpu, w.memory, max(p.Claim, w.memoryRequest)
	}
	return p
}

// Request returns what a pod requests.
func Request(pod *corev1.Pod) placement.Resources {
	return resources(resourcehelper.PodRequests(pod, requestOptions))
}

// UsageKey is the pod's key in a placement.NodeUsage.
func UsageKey(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

func (v *View) workloadOf(pod *corev1.Pod) (found *workload) {
	try := func(label podLabel) {
		for _, w := range v.workloads[label] {
			if (found == nil || w.rank < found.rank) && w.selector.Matches(labels.Set(pod.Labels)) {
				found = w
			}
		}
	}
	try(podLabel{namespace: pod.Namespace})
	for key, value := range pod.Labels {
		try(podLabel{pod.Namespace, key, value})
	}
	return found
}

func resources(list corev1.ResourceList) placement.Resources {
	return placement.Resources{CPU: list.Cpu().AsApproximateFloat64(), Memory: list.Memory().AsApproximateFloat64()}
}
