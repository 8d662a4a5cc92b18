package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PausedAnnotation stops every write for one PredictiveScaler, with any value but "false".
const PausedAnnotation = "foresail.dev/paused"

// PredictiveScaler sizes a workload's replicas and memory ahead of its load.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=ps,categories=autoscaling
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.targetRef.name`
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.status.mode`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.replicas.current`
// +kubebuilder:printcolumn:name="Wanted",type=integer,JSONPath=`.status.replicas.wanted`
// +kubebuilder:printcolumn:name="Memory",type=string,JSONPath=`.status.memory.containers[0].limit`
// +kubebuilder:printcolumn:name="Model Age",type=date,JSONPath=`.status.model.trainedThrough`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,priority=1,JSONPath=`.status.replicas.reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PredictiveScaler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to size, and within which bounds.
	// +required
	Spec PredictiveScalerSpec `json:"spec"`
	// What Foresail last decided, and why.
	// +optional
	Status PredictiveScalerStatus `json:"status,omitzero"`
}

// PredictiveScalerList is a list of PredictiveScalers.
//
// +kubebuilder:object:root=true
type PredictiveScalerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []PredictiveScaler `json:"items"`
}

// Mode says what Foresail may change.
//
// +kubebuilder:validation:Enum=Recommend;UpOnly;Auto
type Mode string

// The modes, from the least to the most that Foresail may do.
const (
	ModeRecommend Mode = "Recommend"
	ModeUpOnly    Mode = "UpOnly"
	ModeAuto      Mode = "Auto"
)

// Writes reports whether the mode lets Foresail change anything.
func (m Mode) Writes() bool { return m == ModeUpOnly || m == ModeAuto }

// PredictiveScalerSpec is what a user asks for.
//
// +kubebuilder:validation:XValidation:rule="has(self.replicas) || has(self.memory)",message="set replicas, memory or both"
// +kubebuilder:validation:XValidation:rule="self.targetRef.kind != 'DaemonSet' || !has(self.replicas)",message="a DaemonSet has no replica count: set memory only"
// +kubebuilder:validation:XValidation:rule="!has(self.events) || has(self.replicas)",message="events need replicas"
// +kubebuilder:validation:XValidation:rule="!has(self.events) || !has(self.replicas) || self.events.all(e, e.replicas <= self.replicas.max)",message="an event asks for more than replicas.max"
// +kubebuilder:validation:XValidation:rule="!has(self.replicas) || !has(self.replicas.min) || self.replicas.min > 0 || has(self.load)",message="replicas.min 0 needs load: with no pods there is no CPU to wake on"
type PredictiveScalerSpec struct {
	// The workload, in this namespace: a Deployment, a StatefulSet, anything with
	// a scale subresource, or a DaemonSet for memory only.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="targetRef cannot change: make a new PredictiveScaler"
	TargetRef TargetRef `json:"targetRef"`

	// Recommend reports and changes nothing. UpOnly adds replicas and memory but
	// takes none away. Auto does both.
	// +kubebuilder:default=Recommend
	// +optional
	Mode Mode `json:"mode,omitempty"`

	// Bounds on the replica count. Leave out to size memory only.
	// +optional
	Replicas *ReplicasSpec `json:"replicas,omitempty"`

	// Bounds on each container's memory. Leave out to scale replicas only.
	// +optional
	Memory *MemorySpec `json:"memory,omitempty"`

	// What replicas are sized for. The default is the workload's total CPU, in cores.
	// +optional
	Load *Load `json:"load,omitempty"`

	// The load that one replica serves, in the unit of the load. When left out it
	// is worked out from the pods' CPU requests and the CPU that the load costs.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:ExclusiveMinimum=true
	// +optional
	ReplicaCapacity *float64 `json:"replicaCapacity,omitempty"`

	// The share of steps that should have enough ready capacity.
	// +kubebuilder:default=0.99
	// +kubebuilder:validation:Minimum=0.5
	// +kubebuilder:validation:Maximum=0.9999
	// +optional
	ServiceLevel *float64 `json:"serviceLevel,omitempty"`

	// The forecasting model. The default, auto, picks on held-out history.
	// +optional
	Model *Choice `json:"model,omitempty"`

	// The rule that turns a forecast into replicas. The default is foresail.
	// +optional
	Policy *Choice `json:"policy,omitempty"`

	// The IANA zone, such as Europe/Berlin, in which the load's days and weeks are
	// counted and events are timed. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9_+/-]*$`
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// Known occasions that need a least number of replicas.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Events []Event `json:"events,omitempty"`

	// Routes new pods to this scheduler, such as foresail-scheduler, for as long
	// as its lease is fresh. Has no effect in Recommend mode.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	SchedulerName string `json:"schedulerName,omitempty"`
}

// TargetRef names a workload in the PredictiveScaler's own namespace.
type TargetRef struct {
	// The workload's group and version.
	// +kubebuilder:default="apps/v1"
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9][-a-z0-9.]*/)?[a-z0-9]+$`
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`
	// The workload's kind.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	Kind string `json:"kind"`
	// The workload's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
}

// Choice selects a model or a policy.
type Choice struct {
	// The name, as the command line takes it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*$`
	Name string `json:"name"`
	// Its settings, as strings.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Settings map[string]string `json:"settings,omitempty"`
}

// Paused reports whether the pause annotation is set. A mistyped value pauses,
// as whoever set it meant to stop something.
func (p *PredictiveScaler) Paused() bool {
	value, set := p.Annotations[PausedAnnotation]
	return set && value != "false"
}

// ReplicasMode returns the mode asked for replicas; Recommend when they are not managed.
func (s *PredictiveScalerSpec) ReplicasMode() Mode {
	if s.Replicas == nil {
		return ModeRecommend
	}
	return s.modeOr(s.Replicas.Mode)
}

// MemoryMode returns the mode asked for memory; Recommend when it is not managed.
func (s *PredictiveScalerSpec) MemoryMode() Mode {
	if s.Memory == nil {
		return ModeRecommend
	}
	return s.modeOr(s.Memory.Mode)
}

func (s *PredictiveScalerSpec) modeOr(own Mode) Mode {
	switch {
	case own != "":
		return own
	case s.Mode != "":
		return s.Mode
	}
	return ModeRecommend
}
