package trainer

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/model"
)

type linearFitter struct{ multivariate }

func newLinearFitter() fitter {
	return &linearFitter{multivariate{windows: windows{steps: 12, scaling: "zscore", examples: mostExamples}}}
}

func (l *linearFitter) fit(ctx context.Context, job job) (model.Model, error) {
	fitted := &model.Linear{Windowing: l.windowing(job.history, l.signals)}
	pool, err := l.pool(&fitted.Windowing, everyStep(job.shape.Horizon), job)
	if err != nil {
		return nil, err
	}
	rows, targets := pool.between(0, 1)
	// Every step ahead has the same rows, so only the moments differ.
	row := make([]float64, fitted.Width()+1)
	row[len(row)-1] = 1
	equations, moments := newLeastSquares(len(row)), make([][]float64, job.shape.Horizon)
	for h := range moments {
		moments[h] = make([]float64, len(row))
	}
	const rowsBetweenChecks = 4096
	for n := 1; n <= rows.Rows() && (n%rowsBetweenChecks != 0 || ctx.Err() == nil); n++ {
		latest := rows.Rows() - n
		for i, v := range rows.Row(latest) {
			row[i] = float64(v)
		}
		equations.add(row, 0, 1)
		for h, target := range targets.Row(latest) {
			floats.AddScaled(moments[h], float64(target), row)
		}
	}
	for _, equations.moments = range moments {
		fitted.Weights = append(fitted.Weights, equations.solve(1e-8))
	}
	return fitted, nil
}
