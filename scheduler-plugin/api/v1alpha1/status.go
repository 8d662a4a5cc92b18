package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PredictiveScalerStatus is what Foresail last decided, and why.
type PredictiveScalerStatus struct {
	// The generation of the spec that this status answers.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The mode in force, for display: Paused, one mode, or those of replicas and memory where they differ.
	// +optional
	Mode string `json:"mode,omitempty"`
	// The label selector of the workload's pods.
	// +optional
	Selector string `json:"selector,omitempty"`
	// The last decision on replicas.
	// +optional
	Replicas *ReplicasStatus `json:"replicas,omitempty"`
	// The last decision on memory.
	// +optional
	Memory *MemoryStatus `json:"memory,omitempty"`
	// The forecasting model that is loaded.
	// +optional
	Model *ModelStatus `json:"model,omitempty"`
	// What Foresail's decisions would have cost and missed over the last week, beside what really ran.
	// +optional
	Comparison *Comparison `json:"comparison,omitempty"`
	// Ready, Active, Forecasting, ReplicasSettled and MemorySettled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ModelStatus identifies a model.
type ModelStatus struct {
	// The kind of model.
	Name string `json:"name"`
	// Its version, as `foresail models` lists it.
	Version int64 `json:"version"`
	// The time of the last sample that it was trained on.
	TrainedThrough metav1.Time `json:"trainedThrough"`
}

// Comparison sets Foresail's decisions beside what really ran.
type Comparison struct {
	// The start of the window.
	Since metav1.Time `json:"since"`
	// Had every decision been carried out.
	Foresail Outcome `json:"foresail"`
	// What really ran.
	Actual Outcome `json:"actual"`
}

// Outcome is the cost and the harm of one way of sizing.
type Outcome struct {
	// Replicas asked for, summed over time.
	ReplicaHours float64 `json:"replicaHours"`
	// The percentage of the load that was beyond the ready replicas' capacity.
	ShortfallPercent float64 `json:"shortfallPercent"`
	// Memory requested, summed over time.
	MemoryGiBHours float64 `json:"memoryGiBHours"`
	// Out-of-memory kills.
	Kills int32 `json:"kills"`
}
