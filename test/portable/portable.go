// Package portable checks that a stored model forecasts the same on another
// architecture, and in a later release. It does not import the trainer, so that
// it is quick to cross-compile.
package portable

import (
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Horizon is how far the models of a Record look ahead.
const Horizon = 3

// Record is models, and what they forecast where they were trained.
type Record struct {
	History series.Frame
	Models  []Entry
}

// Entry is one model of a Record.
type Entry struct {
	Name      string
	Model     model.Any
	Forecasts []float64
}

// Shape returns what the models were fitted for.
func (r *Record) Shape() model.Shape {
	return model.Shape{Step: r.History.Step, Horizon: Horizon, Columns: len(r.History.Columns), Zone: time.UTC}
}

// Forecasts returns m's means from each of the last steps of the history.
func (r *Record) Forecasts(m model.Model) (all []float64) {
	const origins = 30
	p, means := m.NewPredictor(r.Shape()), make([]float64, Horizon)
	for i := range r.History.Len() {
		if p.Observe(r.History.Time(i), r.History.Row(i, nil)); i >= r.History.Len()-origins {
			p.Predict(means)
			all = append(all, means...)
		}
	}
	return all
}
