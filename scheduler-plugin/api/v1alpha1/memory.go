package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
)

// The reasons of ConditionMemorySettled, beside ReasonSettled, ReasonAtMaximum and ReasonInvalidSpec.
const (
	ReasonNodeTooSmall     = "NodeTooSmall"
	ReasonNodeFull         = "NodeFull"
	ReasonLimitRange       = "LimitRange"
	ReasonQuota            = "Quota"
	ReasonBestEffort       = "BestEffort"
	ReasonPodLevelMemory   = "PodLevelMemory"
	ReasonRestartRequired  = "RestartRequired"
	ReasonResizeDeferred   = "ResizeDeferred"
	ReasonResizeInfeasible = "ResizeInfeasible"
	ReasonResizeNotApplied = "ResizeNotApplied"
	ReasonResizeRefused    = "ResizeRefused"
	ReasonResizeFailed     = "ResizeFailed"
	ReasonEvictionBlocked  = "EvictionBlocked"
)

// MemorySpec bounds the memory of the workload's containers.
type MemorySpec struct {
	// Overrides spec.mode for memory.
	// +optional
	Mode Mode `json:"mode,omitempty"`

	MemoryBounds `json:",inline"`

	// The rule that sizes memory. The default is foresail.
	// +optional
	Policy *Choice `json:"policy,omitempty"`

	// Lets Foresail replace a pod that cannot be resized in place. It does so
	// through eviction, so disruption budgets hold.
	// +optional
	AllowEviction bool `json:"allowEviction,omitempty"`

	// Rules for single containers, which override the ones above.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Containers []ContainerRule `json:"containers,omitempty"`
}

// MemoryBounds limits one container's memory.
//
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max))) <= 0",message="min must not be above max"
// +kubebuilder:validation:XValidation:rule="!has(self.max) || quantity(string(self.max)).isGreaterThan(quantity('1Mi'))",message="max must be above 1Mi: give a unit, such as 512Mi"
type MemoryBounds struct {
	// The lowest limit for a container, such as 128Mi. Without it, a limit never
	// goes below the pod template's.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:Pattern=`^[0-9]+(\.[0-9]+)?([KMGT]i|[kMGT])?$`
	// +optional
	Min *resource.Quantity `json:"min,omitempty"`

	// The highest request and limit for a container, such as 2Gi. Without it, the
	// largest node is the bound.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:Pattern=`^[0-9]+(\.[0-9]+)?([KMGT]i|[kMGT])?$`
	// +optional
	Max *resource.Quantity `json:"max,omitempty"`
}

// ContainerRule is the memory rule of one container.
type ContainerRule struct {
	// The container's name.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Leaves this container as the template has it.
	// +optional
	Skip bool `json:"skip,omitempty"`

	MemoryBounds `json:",inline"`
}

// Rule returns the rule in force for a container, with the workload's bounds
// where it states none.
func (m *MemorySpec) Rule(container string) ContainerRule {
	rule := ContainerRule{Name: container}
	for _, own := range m.Containers {
		if own.Name == container {
			rule = own
		}
	}
	if rule.Min == nil {
		rule.Min = m.Min
	}
	if rule.Max == nil {
		rule.Max = m.Max
	}
	return rule
}

// MemoryStatus is the last decision on memory. The webhook sizes new pods from it.
type MemoryStatus struct {
	// The mode in force: Recommend while paused, or while another autoscaler owns memory.
	Mode Mode `json:"mode"`
	// What each container should have.
	// +listType=atomic
	// +optional
	Containers []ContainerStatus `json:"containers,omitempty"`
}

// ContainerStatus is the memory that Foresail wants for one container.
type ContainerStatus struct {
	// The container's name.
	Name string `json:"name"`
	// The class of nodes that this size is for. Only a DaemonSet has one.
	// +optional
	NodeClass string `json:"nodeClass,omitempty"`
	// The request for a running pod.
	// +optional
	Request *resource.Quantity `json:"request,omitempty"`
	// The limit for a running pod.
	// +optional
	Limit *resource.Quantity `json:"limit,omitempty"`
	// The most that a start was seen to use. The limit covers it.
	// +optional
	StartupPeak *resource.Quantity `json:"startupPeak,omitempty"`
	// Too little has been measured to give any pod less than it has.
	// +optional
	Provisional bool `json:"provisional,omitempty"`
	// What settled the size, in one word.
	// +optional
	Reason string `json:"reason,omitempty"`
	// What settled the size, in one sentence.
	// +optional
	Message string `json:"message,omitempty"`
}
