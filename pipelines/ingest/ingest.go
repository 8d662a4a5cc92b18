// Package ingest brings workloads' history from files, a metrics server or the
// bucket into one form, and stores it.
package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
)

// maxCells bounds the frames made from one input, since gaps take room too.
const maxCells = 2 * files.MaxCells

// Workload is one workload's history. Column 0 is the signal asked for, or
// what stands in for load: requests, CPU, or the only signal there is.
type Workload struct {
	Namespace, Name string // the namespace is empty if it is not known
	series.Frame
}

// Options says what to take from an input.
type Options struct {
	Signal series.Signal // empty is load
	Step   time.Duration // zero is the input's own
	// Columns picks a file's series, each as NAME or SIGNAL=NAME. Empty takes all.
	Columns []string
	// Sum adds up the series of a file into one workload.
	Sum bool
	// Warn, if set, is told of what is left out.
	Warn func(message string)
}

func (o Options) signal() series.Signal { return cmp.Or(o.Signal, series.Load) }

func (o Options) warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// target returns which of the signals at hand goes in column 0.
func (o Options) target(signals []series.Signal) (series.Signal, error) {
	choices := []series.Signal{o.signal()}
	if o.signal() == series.Load {
		choices = append(choices, series.Requests, series.CPU, series.Memory)
		if len(signals) == 1 {
			return signals[0], nil
		}
	}
	for _, choice := range choices {
		if slices.Contains(signals, choice) {
			return choice, nil
		}
	}
	names := make([]string, len(signals))
	for i, signal := range signals {
		names[i] = string(signal)
	}
	return "", fmt.Errorf("has no %s, only %s: choose one with --signal", o.signal(), strings.Join(names, ", "))
}

// spend takes cells from the room that one input has.
func spend(room *int, cells int, step time.Duration) error {
	if *room -= cells; *room < 0 {
		return fmt.Errorf("at a step of %s it is more than the limit of %d cells: look for a stray timestamp, or use a longer --step", step, maxCells)
	}
	return nil
}

// frame puts all signals on the grid of the target. room is how many cells may still be made.
func frame(samples history.Samples, target series.Signal, step time.Duration, room *int) (series.Frame, error) {
	first, err := series.Resample(samples[target], step, target.Merge())
	if err != nil {
		return series.Frame{}, err
	}
	if err := spend(room, len(first.Values)*len(samples), first.Step); err != nil {
		return series.Frame{}, err
	}
	f := first.Frame(target)
	from, to := first.Start.Add(-first.Step/2).UnixMilli(), first.End().Add(first.Step/2).UnixMilli()
	for _, signal := range slices.Sorted(maps.Keys(samples)) {
		if signal == target {
			continue
		}
		// A missing sample at the start gives the signal the same grid.
		within := []series.Sample{{UnixMilli: first.Start.UnixMilli(), Value: series.Missing()}}
		for _, sample := range samples[signal] {
			if sample.UnixMilli >= from && sample.UnixMilli < to {
				within = append(within, sample)
			}
		}
		other, err := series.Resample(within, first.Step, signal.Merge())
		if err != nil {
			return series.Frame{}, err
		}
		f = f.With(signal, other)
	}
	return f, nil
}
