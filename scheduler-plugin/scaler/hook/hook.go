// Package hook is what the scaler's loop shares with the parts that size memory
// and guide placement. They import it, and not the loop.
package hook

import (
	"context"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/feed"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/forecast"
)

// Env is what a running foresail-scaler has to offer a part.
type Env struct {
	Manager   manager.Manager // not yet started
	Source    sources.Source
	Models    *feed.Feed
	Bus       *bus.Bus
	Site      string
	Namespace string // Foresail's own
	DataDir   string // outlasts a restart
	Step      time.Duration
	Log       *slog.Logger
}

// Set is the parts in use. The loop leaves out the work of one that is nil.
type Set struct {
	Memory    Memory
	Placement Placement
}

// Workload is one PredictiveScaler's workload in one period. It shares its
// objects with the cache, so nothing in it may be changed.
type Workload struct {
	Scaler *v1alpha1.PredictiveScaler
	Key    workload.Key

	Time        time.Time // that Reading ends at: on the grid of steps if NewStep
	Step        time.Duration
	NewStep     bool // a step has ended since the last period
	ClockJumped bool
	Reading     sources.Reading

	// The modes in force: Recommend while paused, or while another autoscaler owns the thing.
	ReplicasMode, MemoryMode v1alpha1.Mode

	Selector   labels.Selector
	Template   *corev1.PodTemplateSpec // nil for a kind that is known only by its scale
	Pods       []corev1.Pod            // that have not ended, and are not ending
	RollingOut bool

	// Current is the count at the period's start, and Next the one that Foresail is about to set.
	Current, Next int
	Forecast      *forecast.Forecast // of the load; nil without a model that can be trusted
	MemoryLimit   float64            // that the replica policy wants at least for the first container, in bytes; or zero

	// Announce records an event on the PredictiveScaler, and logs it.
	Announce func(severity, reason, action, message string)
}

// Memory sizes containers. Its methods may be called concurrently.
type Memory interface {
	// NewSizer returns the sizer of one workload. state is what an earlier one saved, or nil.
	NewSizer(state []byte) Sizer
}

// Sizer sizes one workload's containers.
type Sizer interface {
	// Size decides, and resizes if the mode allows. It is called each period,
	// after replicas are decided and before they are written. It must not wait
	// on anything but the API server: other workloads wait for it.
	Size(ctx context.Context, w *Workload) Sized
	// State returns what is to outlast a restart.
	State() ([]byte, error)
}

// Sized is the outcome of one period's sizing.
type Sized struct {
	Status *v1alpha1.MemoryStatus
	// Settled, Reason and Message make the condition MemorySettled.
	Settled         bool
	Reason, Message string

	// Foresail and Actual are added to the rolling comparison, in a period with NewStep.
	Foresail, Actual Spent
	// PeakRequest is the most that resizing is expected to ask for one pod, in bytes.
	PeakRequest float64
	// HoldReplicas keeps the count from falling in this period, as when fewer pods would not have the memory.
	HoldReplicas bool
}

// Spent is what one way of sizing memory came to in a step.
type Spent struct {
	Request float64 // bytes, for one pod
	Kills   int
}

// ReleaseMemory gives pods back the template's memory where that is higher.
// It may be called with no scaler running. template may be nil.
type ReleaseMemory func(ctx context.Context, c client.Client, template *corev1.PodTemplateSpec, pods []corev1.Pod) error

// Placement tells the scheduler about nodes, and Kubernetes which pods to remove.
type Placement interface {
	// Observe is called once a step, when all workloads have been decided. The
	// next period waits for it.
	Observe(ctx context.Context, at time.Time, workloads []*Workload)
	// Speed returns the mean speed of the nodes that w's pods run on, or 0 if
	// that is unknown. It may be called concurrently, as may BeforeScaleIn.
	Speed(w *Workload) float64
	// BeforeScaleIn is called just before the count is lowered from w.Current to
	// w.Next. An error is logged, and the count is lowered all the same.
	BeforeScaleIn(ctx context.Context, w *Workload) error
	// Route gives a pod that is being created to the scheduler that ps names, if
	// that is allowed and safe. The webhook calls it, on any replica of the scaler.
	Route(ctx context.Context, ps *v1alpha1.PredictiveScaler, pod *corev1.Pod)
}
