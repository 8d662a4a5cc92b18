// Package managed is what the scaler's loop shares with the parts that size
// memory, guide placement and admit pods.
package managed

import (
	"fmt"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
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

	// The mode in force: Recommend while paused, or while another autoscaler owns memory.
	MemoryMode v1alpha1.Mode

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

// Problem is a reason for a condition to be False.
type Problem struct{ Reason, Message string }

// Problemf returns a problem with a formatted message.
func Problemf(reason, format string, args ...any) *Problem {
	return &Problem{reason, fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Message }
