// Package lstm trains the networks of package recurrent. Gorgonia holds the
// graph, the loss and the solver; the recurrence is one fused operation with
// hand-derived gradients.
package lstm

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/foresail-dev/foresail/scorer/kernels"
	"github.com/foresail-dev/foresail/scorer/recurrent"
)

// Examples are rows of inputs, one after another, and likewise their targets.
type Examples struct{ Inputs, Targets []float32 }

// Plan says how a network is trained.
type Plan struct {
	Batch    int // at least 2
	Epochs   int
	Patience int // epochs without a better check before stopping; zero never stops
	Rate     float64
	Dropout  float64 // on the last states
	Absolute bool    // MAE in place of MSE
	Seed     uint64
	Workers  int
}

// Train returns the weights of the epoch that did best on check, or of the last
// if check is empty. An epoch's weights are their mean over it, which takes out
// the solver's jitter. When ctx ends, Train returns the best so far.
func Train(ctx context.Context, l recurrent.Layout, train, check Examples, plan Plan) ([]float32, error) {
	rows := len(train.Inputs) / l.Width()
	if plan.Batch = min(plan.Batch, rows); plan.Batch < 2 {
		return nil, errors.New("a batch needs two examples")
	}
	random := rand.New(rand.NewPCG(plan.Seed, 0))
	g, err := newGraph(l, plan, initialWeights(l, random))
	if err != nil {
		return nil, err
	}
	defer g.close()
	best, bestLoss, stale := slices.Clone(g.weights), math.MaxFloat64, 0
	for epoch := 0; epoch < plan.Epochs && ctx.Err() == nil; epoch++ {
		weights, err := g.epoch(ctx, l, train, random.Perm(rows))
		if err != nil {
			return nil, err
		}
		if loss := g.loss(weights, check, plan.Absolute); loss < bestLoss || len(check.Inputs) == 0 {
			best, bestLoss, stale = weights, loss, 0
		} else if stale++; stale == plan.Patience {
			break
		}
	}
	return best, nil
}

// initialWeights are uniform within ±1/√units, as PyTorch's are. The head starts
// at zero, so that an untrained network says nothing rather than noise.
func initialWeights(l recurrent.Layout, random *rand.Rand) []float32 {
	weights, bound := make([]float32, l.Size()), 1/math.Sqrt(float64(l.Units))
	for i := range weights {
		weights[i] = float32(bound * (2*random.Float64() - 1))
	}
	for direction := range l.Directions {
		clear(l.Head(weights, direction).Data)
	}
	return weights
}

// epoch steps through whole batches of the rows in order, and returns the mean
// of the weights over the later half of them.
func (g *graph) epoch(ctx context.Context, l recurrent.Layout, e Examples, order []int) ([]float32, error) {
	size := len(g.targets) / l.Outputs
	batches, mean := len(order)/size, make([]float32, len(g.weights))
	averaged := (batches + 1) / 2
	batch, targets := kernels.View(g.batch, size, l.Width()), kernels.View(g.targets, size, l.Outputs)
	for b := range batches {
		if ctx.Err() != nil {
			return slices.Clone(g.weights), nil
		}
		for r, row := range order[b*size:][:size] {
			copy(batch.Row(r), e.Inputs[row*l.Width():])
			copy(targets.Row(r), e.Targets[row*l.Outputs:])
		}
		if err := g.step(); err != nil {
			return nil, err
		}
		if b >= batches-averaged {
			blas32.Implementation().Saxpy(len(mean), 1/float32(averaged), g.weights, 1, mean, 1)
		}
	}
	return mean, nil
}

// loss returns the summed loss of weights on e.
func (g *graph) loss(weights []float32, e Examples, absolute bool) (total float64) {
	for len(e.Inputs) > 0 {
		e.Inputs = e.Inputs[copy(g.batch, e.Inputs):]
		g.forward(weights, g.batch, false)
		n := min(len(g.outputs), len(e.Targets))
		for i, target := range e.Targets[:n] {
			miss := math.Abs(float64(g.outputs[i] - target))
			if !absolute {
				miss *= miss
			}
			total += miss
		}
		e.Targets = e.Targets[n:]
	}
	return total
}
