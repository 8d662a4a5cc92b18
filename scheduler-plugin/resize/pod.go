package resize

import (
	"encoding/json"
	"iter"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

// OriginalAnnotation keeps the memory that a pod's containers had before
// Foresail first changed it. A template does not tell it all: admission adds sidecars and defaults.
const OriginalAnnotation = "foresail.dev/original-memory"

// originals is the value of OriginalAnnotation: bytes by container.
type originals map[string]sizing.Size

func originalsOf(pod *corev1.Pod) originals {
	var recorded originals
	if text := pod.Annotations[OriginalAnnotation]; text == "" || json.Unmarshal([]byte(text), &recorded) != nil {
		return nil
	}
	return recorded
}

// recordOriginals notes the present memory of each container that is not noted yet, and reports whether there was one.
func recordOriginals(pod *corev1.Pod) bool {
	recorded, all := originalsOf(pod), originals{}
	added := false
	for c := range kube.Containers(&pod.Spec) {
		size, known := recorded[c.Name]
		if !known {
			size, added = sizeOf(c.Resources), true
		}
		all[c.Name] = size
	}
	text, _ := json.Marshal(all) // finite numbers always encode
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, OriginalAnnotation, string(text))
	return added
}

// container is one container of one pod.
type container struct {
	*corev1.Container
	status *corev1.ContainerStatus // nil before a kubelet reports
	// original is what its owner gave it, current what its spec says, and inForce what it runs with.
	original, current, inForce sizing.Size
}

// containersOf yields the containers that run for the pod's whole life. template may be nil.
func containersOf(pod *corev1.Pod, template *corev1.PodTemplateSpec) iter.Seq[container] {
	return func(yield func(container) bool) {
		recorded := originalsOf(pod)
		for spec := range kube.Containers(&pod.Spec) {
			c := container{Container: spec, status: statusOf(pod, spec.Name), current: sizeOf(spec.Resources)}
			c.original, c.inForce = c.current, c.current
			if original, known := recorded[c.Name]; known {
				c.original = original
			}
			c.original = c.original.Max(templateSize(template, c.Name))
			if c.status != nil && c.status.Resources != nil {
				c.inForce = sizeOf(*c.status.Resources)
			}
			if !yield(c) {
				return
			}
		}
	}
}

func templateSize(template *corev1.PodTemplateSpec, name string) sizing.Size {
	if template != nil {
		for c := range kube.Containers(&template.Spec) {
			if c.Name == name {
				return sizeOf(c.Resources)
			}
		}
	}
	return sizing.Size{}
}

func statusOf(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
			return &statuses[i]
		}
	}
	return nil
}

func bytesOf(list corev1.ResourceList) float64 { return float64(list.Memory().Value()) }

func sizeOf(resources corev1.ResourceRequirements) sizing.Size {
	return sizing.Size{Request: bytesOf(resources.Requests), Limit: bytesOf(resources.Limits)}
}

// quantity returns nil for zero.
func quantity(bytes float64) *resource.Quantity {
	if bytes <= 0 {
		return nil
	}
	return resource.NewQuantity(int64(bytes), resource.BinarySI)
}

// amount returns zero for nil.
func amount(q *resource.Quantity) float64 {
	if q == nil {
		return 0
	}
	return float64(q.Value())
}

// setSizes writes sizes, by container, into the pod's spec.
func setSizes(pod *corev1.Pod, sizes map[string]sizing.Size) {
	set := func(list *corev1.ResourceList, bytes float64) {
		if bytes <= 0 || bytes == bytesOf(*list) {
			return
		}
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[corev1.ResourceMemory] = *quantity(bytes)
	}
	for c := range kube.Containers(&pod.Spec) {
		set(&c.Resources.Requests, sizes[c.Name].Request)
		set(&c.Resources.Limits, sizes[c.Name].Limit)
	}
}

// restartsOnResize reports whether a change of memory would restart the container.
func (c container) restartsOnResize() bool {
	return slices.Contains(c.ResizePolicy, corev1.ContainerResizePolicy{ResourceName: corev1.ResourceMemory, RestartPolicy: corev1.RestartContainer})
}

func (c container) heap() sizing.Heap {
	environment := make([]sizing.Variable, len(c.Env))
	for i, v := range c.Env {
		environment[i] = sizing.Variable{Name: v.Name, Value: v.Value, Hidden: v.ValueFrom != nil}
	}
	return sizing.ReadHeap(slices.Concat(c.Command, c.Args), environment)
}

// A container counts as starting for startSteps, or until it is ready if that is within slowStartSteps.
const (
	startSteps     = 5
	slowStartSteps = 60
)

func (c container) starting(now time.Time, step time.Duration) bool {
	if c.status == nil || c.status.State.Running == nil {
		return true
	}
	steps := now.Sub(c.status.State.Running.StartedAt.Time) / step
	return steps < startSteps || steps < slowStartSteps && !c.status.Ready
}

// lastKill returns the end of the container's latest run that ran out of memory, if its status has one.
func (c container) lastKill() *corev1.ContainerStateTerminated {
	if c.status != nil {
		for _, end := range []*corev1.ContainerStateTerminated{c.status.State.Terminated, c.status.LastTerminationState.Terminated} {
			if end != nil && end.Reason == "OOMKilled" {
				return end
			}
		}
	}
	return nil
}

// unsizable returns why none of a pod's containers can be sized, or nil.
func unsizable(pod *corev1.Pod) *managed.Problem {
	if whole := pod.Spec.Resources; whole != nil && sizeOf(*whole) != (sizing.Size{}) {
		return managed.Problemf(v1alpha1.ReasonPodLevelMemory, "Pod %s states its memory as a whole, in spec.resources, so its containers are left alone.", pod.Name)
	}
	states := func(c corev1.Container) bool {
		return sizeOf(c.Resources) != (sizing.Size{}) || !c.Resources.Requests.Cpu().IsZero() || !c.Resources.Limits.Cpu().IsZero()
	}
	if pod.Spec.Resources == nil && !slices.ContainsFunc(pod.Spec.Containers, states) && !slices.ContainsFunc(pod.Spec.InitContainers, states) {
		return managed.Problemf(v1alpha1.ReasonBestEffort, "Pod %s is BestEffort, and a resize cannot change that: give its template a request.", pod.Name)
	}
	return nil
}
