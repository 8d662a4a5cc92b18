package trainer

import (
	"context"
	"flag"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/model"
)

type linearFitter struct{ windows }

func newLinearFitter() fitter {
	return &linearFitter{windows{steps: 12, scaling: "zscore", examples: mostExamples}}
}

func (l *linearFitter) declare(set *flag.FlagSet) {
	l.windows.declare(set)
	l.declareSignals(set)
}

func (l *linearFitter) fit(ctx context.Context, job job) (model.Model, error) {
	fitted := &model.Linear{Windowing: l.windowing(job.history, l.signals)}
	e, err := gather(&fitted.Windowing, job.history, 1, job.shape.Horizon, l.examples)
	if err != nil {
		return nil, err
	}
	// Every step ahead has the same rows, so only the moments differ.
	row := make([]float64, fitted.Width()+1)
	row[len(row)-1] = 1
	equations, moments := newLeastSquares(len(row)), make([][]float64, job.shape.Horizon)
	for h := range moments {
		moments[h] = make([]float64, len(row))
	}
	const rowsBetweenChecks = 4096
	for n := 1; n <= e.count() && (n%rowsBetweenChecks != 0 || ctx.Err() == nil); n++ {
		latest := e.count() - n
		for i, v := range e.rows.Row(latest) {
			row[i] = float64(v)
		}
		equations.add(row, 0, 1)
		for h, target := range e.targets.Row(latest) {
			floats.AddScaled(moments[h], float64(target), row)
		}
	}
	for _, equations.moments = range moments {
		fitted.Weights = append(fitted.Weights, equations.solve(1e-8))
	}
	return fitted, nil
}
