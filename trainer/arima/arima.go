// Package arima fits ARIMA models by conditional least squares, with
// Levenberg-Marquardt steps on exact derivatives (Box and Jenkins, 1970, ch. 7).
package arima

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

// ErrTooFew means that too few samples follow each other without a gap.
var ErrTooFew = errors.New("too few samples in a row")

// Order is the numbers of autoregressive terms, differences and moving-average terms.
type Order struct{ P, D, Q int }

// Grid returns every order up to most, simplest first.
func Grid(most Order) (orders []Order) {
	for d := range most.D + 1 {
		for p := range most.P + 1 {
			for q := range most.Q + 1 {
				orders = append(orders, Order{p, d, q})
			}
		}
	}
	slices.SortStableFunc(orders, func(a, b Order) int { return a.P + a.Q - b.P - b.Q })
	return orders
}

// Plan says what to fit.
type Plan struct {
	Orders   []Order // the one with the lowest AIC is kept
	LogShift float64 // as in model.ARIMA
}

// Fit fits values, which may have gaps. A series that is not differenced gets a
// constant. When ctx ends, Fit returns the best so far.
func Fit(ctx context.Context, values []float64, plan Plan) (*model.ARIMA, error) {
	// Every order is scored on the same samples, which makes AICs comparable even across differences.
	lead, terms := 0, 0
	for _, o := range plan.Orders {
		lead, terms = max(lead, o.P+o.D), max(terms, o.P+o.Q)
	}
	runs, samples := runsOf(values, lead, &model.ARIMA{LogShift: plan.LogShift})
	if least := 5 * (terms + 2); samples < least {
		return nil, fmt.Errorf("%w: %d follow %d others without a gap, and at least %d must", ErrTooFew, samples, lead, least)
	}
	var best *model.ARIMA
	bestAIC := math.Inf(1)
	for _, o := range plan.Orders {
		fitted, squares := newProblem(runs, lead, o).solve(ctx)
		aic := float64(samples)*math.Log(squares+math.SmallestNonzeroFloat64) + 2*float64(o.P+o.Q+1-min(1, o.D))
		if best == nil || aic < bestAIC {
			best, bestAIC = fitted, aic
		}
		if ctx.Err() != nil {
			break
		}
	}
	best.LogShift = plan.LogShift
	return best, nil
}

// runsOf returns the stretches without a gap, transformed, and how many of their samples follow lead others.
func runsOf(values []float64, lead int, form *model.ARIMA) (runs [][]float64, samples int) {
	transformed, from := make([]float64, len(values)), 0
	for i := range len(values) + 1 {
		if i < len(values) && series.Present(values[i]) {
			transformed[i] = form.Transform(values[i])
			continue
		}
		if i-from > lead {
			runs, samples = append(runs, transformed[from:i]), samples+i-from-lead
		}
		from = i + 1
	}
	return runs, samples
}

// differenced returns copies of runs, differenced o.D times and starting o.P values before their lead ends.
// If they are not differenced, their mean is taken out.
func differenced(runs [][]float64, lead int, o Order) (all [][]float64, mean float64) {
	count := 0
	for _, run := range runs {
		run = slices.Clone(run[lead-o.P-o.D:])
		for range o.D {
			for t := range len(run) - 1 {
				run[t] = run[t+1] - run[t]
			}
			run = run[:len(run)-1]
		}
		all, mean, count = append(all, run), mean+floats.Sum(run), count+len(run)
	}
	if o.D > 0 {
		return all, 0
	}
	mean /= float64(count)
	for _, run := range all {
		floats.AddConst(-mean, run)
	}
	return all, mean
}
