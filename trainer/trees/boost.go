package trees

import (
	"context"
	"math"
	"slices"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// Loss is what boosting lowers.
type Loss interface {
	// Slope returns the loss's negative gradient and its curvature, which must not
	// be negative, for one row.
	Slope(row int, prediction float64) (residual, weight float64)
}

// Squared is least squares: it predicts the mean of each row's target.
type Squared []float64

// Slope implements Loss.
func (targets Squared) Slope(row int, prediction float64) (residual, weight float64) {
	return targets[row] - prediction, 1
}

// Boosting says how many trees of what shape are added, and how boldly.
type Boosting struct {
	Shape
	Trees   int
	Rate    float64
	Base    float64 // the prediction before any tree
	MaxStep float64 // bounds a leaf before Rate applies; zero for no bound
}

// Boost fits trees one after another by Newton steps on loss. It returns them
// with their prediction for each row. When ctx ends it returns those so far.
func Boost(ctx context.Context, data *Binned, loss Loss, plan Boosting) (tree.Sum, []float64) {
	sum := tree.Sum{Base: plan.Base}
	fitted := make([]float64, data.rows)
	for i := range fitted {
		fitted[i] = plan.Base
	}
	g := newGrower(data, plan.Shape)
	slopes := make([]slope, data.rows)
	for len(sum.Trees) < plan.Trees && ctx.Err() == nil && g.aim(loss, fitted, slopes) {
		g.grow()
		grown := slices.Clone(g.nodes)
		for i := range grown {
			step := float64(grown[i].Value)
			if plan.MaxStep > 0 {
				step = min(max(step, -plan.MaxStep), plan.MaxStep)
			}
			grown[i].Value = float32(plan.Rate * step)
		}
		for _, l := range g.done {
			step := float64(grown[l.node].Value)
			for _, row := range g.order[l.from:l.to] {
				fitted[row] += step
			}
		}
		sum.Trees = append(sum.Trees, grown)
		if len(grown) == 1 {
			break
		}
	}
	return sum, fitted
}

type slope struct{ residual, weight float64 }

// aim sets the next tree's rows and pulls, and reports whether the loss gave finite ones.
func (g *grower) aim(loss Loss, fitted []float64, slopes []slope) bool {
	var residuals, weights float64
	for i, prediction := range fitted {
		residual, weight := loss.Slope(i, prediction)
		slopes[i] = slope{residual, weight}
		residuals += math.Abs(residual)
		weights += weight
	}
	if !(residuals+weights < math.MaxFloat64) {
		return false
	}
	g.residualScale, g.weightScale = fixedPoint(residuals), fixedPoint(weights)
	for i, s := range slopes {
		g.order[i], g.firsts[i] = int32(i), newPull(s.residual*g.residualScale, uint32(s.weight*g.weightScale+0.5))
	}
	return true
}
