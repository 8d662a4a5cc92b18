package plan

import (
	"errors"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// recentSteps outlasts the time from a model's last sample to its arrival.
const recentSteps = 240

// Recent is a workload's last few hours of samples. They bring a new model up
// to date, also where no source of history can be reached.
type Recent struct{ series.Frame }

// Validate reports what Add could not have produced.
func (r *Recent) Validate() error {
	ragged := slices.ContainsFunc(r.Columns, func(column []float64) bool { return len(column) != r.Len() })
	if ragged || len(r.Signals) != len(r.Columns) || r.Len() > 0 && r.Step <= 0 {
		return errors.New("the recent samples are damaged")
	}
	return nil
}

// Add takes the step at t, but for the signals of single containers. Samples from t on, which a clock that was ahead has
// left, are dropped.
func (r *Recent) Add(t time.Time, step time.Duration, values map[series.Signal]float64) {
	if r.Step != step || r.Index(t) < 0 || r.Index(t) > r.Len()+recentSteps {
		r.Frame = series.Frame{Grid: series.Grid{Start: t, Step: step}}
	}
	for signal := range values {
		if signal.Container() == "" && !slices.Contains(r.Signals, signal) {
			r.Signals, r.Columns = append(r.Signals, signal), append(r.Columns, nil)
		}
	}
	at := r.Index(t)
	drop := max(0, at+1-recentSteps)
	for c, column := range r.Columns {
		for len(column) < at {
			column = append(column, series.Missing())
		}
		value, measured := values[r.Signals[c]]
		if !measured {
			value = series.Missing()
		}
		r.Columns[c] = append(slices.Delete(column[:at], 0, drop), value)
	}
	r.Start = r.Time(drop)
}
