package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Driver says who writes the replica count.
//
// +kubebuilder:validation:Enum=Foresail;KEDA
type Driver string

// The drivers.
const (
	DriverForesail Driver = "Foresail"
	DriverKEDA     Driver = "KEDA"
)

// ReplicasSpec bounds the replica count.
//
// +kubebuilder:validation:XValidation:rule="!has(self.min) || self.min <= self.max",message="min must not be above max"
// +kubebuilder:validation:XValidation:rule="!has(self.fallback) || self.fallback <= self.max",message="fallback must not be above max"
type ReplicasSpec struct {
	// Overrides spec.mode for replicas.
	// +optional
	Mode Mode `json:"mode,omitempty"`

	// The fewest replicas. With 0 the workload sleeps when idle, and is woken
	// ahead of the forecast.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +optional
	Min *int32 `json:"min,omitempty"`

	// The most replicas.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	Max int32 `json:"max"`

	// The fewest replicas while there are no metrics. A higher count is held, not
	// lowered to this. The default is min, and at least 1.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Fallback *int32 `json:"fallback,omitempty"`

	// How long a new replica takes to serve, such as 90s. When left out it is
	// measured from the pods.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,3})?(s|m|h)){1,3}$`
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('1h')",message="must be at most 1h"
	// +optional
	Startup *metav1.Duration `json:"startup,omitempty"`

	// Who writes the count. With KEDA, Foresail only answers KEDA's
	// external-scaler calls. The default is Foresail.
	// +optional
	Driver Driver `json:"driver,omitempty"`
}

// Minimum returns Min, or its default.
func (r *ReplicasSpec) Minimum() int32 {
	if r.Min == nil {
		return 1
	}
	return *r.Min
}

// Load says what to measure, on the metric source that the scaler was started with.
//
// +kubebuilder:validation:XValidation:rule="has(self.query) != has(self.preset)",message="set one of query and preset"
// +kubebuilder:validation:XValidation:rule="!has(self.service) || has(self.preset)",message="service needs preset"
type Load struct {
	// A query that gives one series: the workload's total load.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Query string `json:"query,omitempty"`

	// Takes requests a second, errors and latency from this proxy's metrics.
	// +kubebuilder:validation:Enum=traefik;haproxy;envoy;ingress-nginx
	// +optional
	Preset string `json:"preset,omitempty"`

	// The Service, in this namespace, that the proxy sends to. The default is the workload's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Service string `json:"service,omitempty"`
}

// Event is a window in which the workload needs at least so many replicas.
// They are asked for ahead of it by the start-up time.
//
// +kubebuilder:validation:XValidation:rule="has(self.schedule) != has(self.at)",message="set one of schedule and at"
type Event struct {
	// Names the event in status.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// When a repeating event starts, as five cron fields: "0 9 * * MON-FRI".
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[-0-9A-Za-z*,/?]+( +[-0-9A-Za-z*,/?]+){4}$`
	// +optional
	Schedule string `json:"schedule,omitempty"`

	// When a single event starts, in local time: "2027-11-26T09:00".
	// +kubebuilder:validation:Pattern=`^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}$`
	// +optional
	At string `json:"at,omitempty"`

	// How long it lasts, such as 8h.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,3})?(s|m|h)){1,3}$`
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be above zero"
	Duration metav1.Duration `json:"duration"`

	// Overrides spec.timeZone for this event.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9_+/-]*$`
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// The fewest replicas during the event.
	// +kubebuilder:validation:Minimum=1
	Replicas int32 `json:"replicas"`
}

// ReplicasStatus is the last decision on replicas.
type ReplicasStatus struct {
	// The mode in force: Recommend while paused, or while another autoscaler owns the count.
	Mode Mode `json:"mode"`
	// The count that the workload asks for now.
	Current int32 `json:"current"`
	// How many pods are ready.
	Ready int32 `json:"ready"`
	// The count that Foresail wants.
	Wanted int32 `json:"wanted"`
	// What settled Wanted, in one word.
	Reason string `json:"reason"`
	// What settled Wanted, in one sentence.
	Message string `json:"message"`
	// The load that one replica serves, as given or learned.
	// +optional
	Capacity float64 `json:"capacity,omitempty"`
	// How long a new replica takes to serve, as given or measured.
	// +optional
	Startup metav1.Duration `json:"startup,omitzero"`
	// The highest count of the last day, which the workload gets when Foresail lets go of it.
	// +optional
	RecentPeak int32 `json:"recentPeak,omitempty"`
	// Whether Foresail itself took the workload to zero. A zero that anyone else set is left alone.
	// +optional
	Asleep bool `json:"asleep,omitempty"`
	// When Foresail last changed the count.
	// +optional
	LastScaleTime *metav1.Time `json:"lastScaleTime,omitempty"`
}
