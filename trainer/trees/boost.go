package trees

import (
	"context"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// Loss is what boosting lowers.
type Loss interface {
	// Slope returns the loss's negative gradient and its curvature for one row.
	Slope(row int, prediction float64) (residual, weight float64)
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
	for len(sum.Trees) < plan.Trees && ctx.Err() == nil {
		for i, prediction := range fitted {
			residual, weight := loss.Slope(i, prediction)
			g.pulls[i] = pull{float32(residual), float32(weight)}
		}
		grown := g.grow()
		for i := range grown {
			step := float64(grown[i].Value)
			if plan.MaxStep > 0 {
				step = min(max(step, -plan.MaxStep), plan.MaxStep)
			}
			grown[i].Value = float32(plan.Rate * step)
		}
		for _, l := range g.leaves {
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
