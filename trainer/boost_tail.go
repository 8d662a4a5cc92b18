package trainer

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/features"
	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/trainer/trees"
)

const (
	// tailShare is the share of steps that the width should leave uncovered.
	// Calibration stretches the result to any other level.
	tailShare  = 0.01
	riskRounds = 40
)

// fitTail learns how far above the mean the load comes in all but tailShare of
// the steps. Those few are too few for trees alone, so a sum of risks does most of it.
func (b *boosting) fitTail(ctx context.Context, usualErrors []float64) {
	risks, rises := make([]features.Risks, len(b.actual)), make([]float64, len(b.actual))
	i := 0
	b.walk(b.examples, func(ahead *features.Ahead, _ int, actual float64) {
		ahead.Risks(&risks[i], b.mean[i], usualErrors[i])
		rises[i] = model.Spread{Ceiling: ahead.Ceiling(b.mean[i])}.Rise(b.mean[i], actual)
		i++
	})
	b.model.Risks = weighRisks(risks, rises)

	loss := logTail{ratios: make([]float64, len(rises)), weights: make([]float64, len(rises))}
	for i := range risks {
		width := floats.Dot(b.model.Risks[:], risks[i][:])
		loss.ratios[i], loss.weights[i] = rises[i]/width, math.Sqrt(width)
	}
	loss.weights = withMeanOne(loss.weights)
	plan := b.plan(6, 400, 400, 0.04)
	plan.MaxStep = 2
	b.model.Tail, _ = trees.Boost(ctx, b.context, loss, plan)
}

// weighRisks lowers a rounded pinball loss by multiplying each weight, which keeps it positive.
// Examples count by the root of their usual error: between every step alike and every request alike.
func weighRisks(risks []features.Risks, rises []float64) (weights features.Risks) {
	var totals, momentum features.Risks
	counts := make([]float64, len(risks))
	for i := range risks {
		counts[i] = 1 / math.Sqrt(risks[i][0])
		floats.AddScaled(totals[:], counts[i], risks[i][:])
	}
	for j, total := range totals {
		if total > 0 {
			weights[j] = 0.15 * totals[0] / total
		}
	}
	weights[0] = 3
	for range riskRounds {
		var uncovered features.Risks
		for i := range risks {
			if share := uncoveredShare(rises[i]/floats.Dot(weights[:], risks[i][:]), 0.1); share > 0 {
				floats.AddScaled(uncovered[:], counts[i]*share, risks[i][:])
			}
		}
		for j, total := range totals {
			if total > 0 {
				momentum[j] = (momentum[j] + uncovered[j]/total/tailShare - 1) / 2
				weights[j] *= math.Exp(min(max(momentum[j]/2, -0.7), 0.7))
			}
		}
	}
	return weights
}

// uncoveredShare goes smoothly from 0 to 1 as ratio, a rise over its width, passes 1.
func uncoveredShare(ratio, softness float64) float64 {
	x := min(max((ratio-1)/(3*softness)+0.5, 0), 1)
	return x * x * (3 - 2*x)
}

// logTail predicts the logarithm of the factor on a width that leaves tailShare uncovered.
type logTail struct{ ratios, weights []float64 }

func (l logTail) Slope(row int, prediction float64) (residual, weight float64) {
	share := 0.0
	if ratio := l.ratios[row]; ratio > 0 {
		share = uncoveredShare(ratio*math.Exp(-prediction), 0.2)
	}
	return l.weights[row] * (share/tailShare - 1), l.weights[row]
}
