// Package sources reads a workload's signals from the systems that measure
// them. What a source does not know is absent from its answer, never zero.
package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Source measures workloads. A value stamped t describes the step that ends at
// t. Its methods may be called concurrently.
//
// Asking for memory or kills also yields them for each container, as in "memory:app".
// Latest does so for CPU as well.
type Source interface {
	// History returns the workload's signals over span, in the order asked
	// for. A signal without any sample has no column, nor has one after the
	// first that the source cannot measure.
	History(ctx context.Context, workload Workload, span Span) (series.Frame, error)
	// Latest returns one reading for each workload, of the step that ends at
	// the given time. Pass all workloads at once: they share requests.
	Latest(ctx context.Context, workloads []Workload, at time.Time, step time.Duration) []Reading
}

var (
	// ErrNoHistory is returned by a source that knows only the present.
	ErrNoHistory = errors.New("this source keeps no history")
	// ErrUnsupported marks a signal that a source cannot measure.
	ErrUnsupported = errors.New("cannot be measured")
)

// Workload says what to measure.
type Workload struct {
	Namespace, Name string
	Kind            string   // such as Deployment; empty for any kind
	Pods            []string // ready pods, if known; only Latest uses them
	Starting        []string // pods not yet ready: Latest leaves their warm-up out of totals
	Signals         []series.Signal

	// Query gives the load, in the source's language. It sees only the workload's namespace.
	Query string
	// Load is the signal that serves as load when there is no Query. The default is CPU.
	Load series.Signal
	// Uncounted are the containers that History leaves out of a load of CPU.
	Uncounted []string
	// Ingress is where requests, errors and latency are counted.
	Ingress Ingress
}

// Ingress names the proxy in front of a workload.
type Ingress struct {
	Preset  string // one of Presets()
	Service string // the Service behind the proxy; the default is the workload's name
}

func (w Workload) String() string { return w.Namespace + "/" + w.Name }

// Measured returns the signal that must be measured to supply the given one.
// It is series.Load only for a workload with a query.
func (w Workload) Measured(signal series.Signal) series.Signal {
	switch {
	case signal != series.Load || w.Query != "":
		return signal.Kind()
	case w.Load == "" || w.Load == series.Load:
		return series.CPU
	}
	return w.Load.Kind()
}

// Needs returns the distinct signals that must be measured to supply w.Signals.
func (w Workload) Needs() []series.Signal {
	var needs []series.Signal
	for _, signal := range w.Signals {
		if measured := w.Measured(signal); !slices.Contains(needs, measured) {
			needs = append(needs, measured)
		}
	}
	return needs
}

// Reading is a workload's signals over one step.
type Reading struct {
	Values map[series.Signal]float64 // only what was measured
	Memory []Usage                   // of each container of each pod, if memory was asked for
	// Partial means that the load is a sum over pods and some of Workload.Pods
	// did not report. It is then a lower bound, and no ground for scaling down.
	Partial bool
	// Err is why some signal could not be read. The other Values still hold.
	Err error
}

// Value returns a signal's value, or series.Missing().
func (r Reading) Value(signal series.Signal) float64 {
	if v, ok := r.Values[signal]; ok {
		return v
	}
	return series.Missing()
}

// Span is a stretch of history. Samples fall on the multiples of Step since
// the Unix epoch that lie between From and To, both included.
type Span struct {
	From, To time.Time
	Step     time.Duration
}

// grid returns the span's grid and how many steps it has.
func (s Span) grid() (series.Grid, int, error) {
	width := s.Step.Milliseconds()
	if width <= 0 {
		return series.Grid{}, 0, fmt.Errorf("a step of %s is below the least of 1ms", s.Step)
	}
	first, last := (s.From.UnixMilli()+width-1)/width, s.To.UnixMilli()/width
	switch steps := last - first + 1; {
	case steps <= 0:
		return series.Grid{}, 0, fmt.Errorf("no step of %s lies between %s and %s", s.Step, s.From.Format(time.RFC3339), s.To.Format(time.RFC3339))
	case steps > series.MaxSteps:
		return series.Grid{}, 0, fmt.Errorf("%d steps of %s are more than the limit of %d", steps, s.Step, series.MaxSteps)
	default:
		return series.Grid{Start: time.UnixMilli(first * width).UTC(), Step: s.Step}, int(steps), nil
	}
}

func unsupported(signal series.Signal, why string) error {
	return fmt.Errorf("%s %w: %s", signal, ErrUnsupported, why)
}
