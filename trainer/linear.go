package trainer

import (
	"context"
	"flag"
	"fmt"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

type linearFitter struct{ window int }

func newLinearFitter() fitter { return &linearFitter{window: 12} }

func (l *linearFitter) declare(set *flag.FlagSet) {
	set.IntVar(&l.window, "window", l.window, "steps looked back, 1 to 512")
}

func (l *linearFitter) fit(_ context.Context, job job) (model.Model, error) {
	if l.window < 1 || l.window > 512 {
		return nil, fmt.Errorf("linear: window=%d is outside 1 to 512", l.window)
	}
	values := job.history.Columns[0]
	fitted := &model.Linear{}
	row := make([]float64, l.window+1)
	row[l.window] = 1
	for h := 1; h <= job.shape.Horizon; h++ {
		equations, window := newLeastSquares(len(row)), model.NewWindow(l.window)
		for i, v := range values[:len(values)-h] {
			window.Push(v)
			if series.Present(v + values[i+h]) {
				copy(row, window.Values())
				equations.add(row, values[i+h], 1)
			}
		}
		fitted.Weights = append(fitted.Weights, equations.solve(1e-9))
	}
	return fitted, nil
}
