package trainer

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/features"
	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer/trees"
)

const (
	// An example is one origin and one step ahead. Sampling them bounds the work
	// of a fit, however long the history and the horizon.
	linearExamples = 150_000
	treeExamples   = 24_000
	treeBins       = 64
	mostTrees      = 1000
	// settling is how many samples the tracker needs before its features mean anything.
	settling = 10
	// overshootShare is how much a forecast that was too high counts towards the usual error.
	overshootShare = 0.3
)

type boostFitter struct{ trees, examples int }

func newBoostFitter() fitter { return &boostFitter{trees: 30, examples: treeExamples} }

func (f *boostFitter) declare(set *flag.FlagSet) {
	intSetting(set, &f.trees, "trees", 0, mostTrees, "trees in each of the three stages")
	intSetting(set, &f.examples, "examples", MinSamples, 1_000_000, "about how many examples the trees are fitted to")
}

func (f *boostFitter) fit(ctx context.Context, job job) (model.Model, error) {
	target := job.history.Target()
	b := &boosting{
		boostFitter: *f, job: job, target: target, samples: float64(target.Count()),
		model: &model.Boost{Step: target.Step, Cycle: shortCycle(target)},
	}
	b.fitGuess()
	if !b.gather() {
		return nil, fmt.Errorf("%w: too few samples lie within %d steps of each other", ErrTooShort, job.shape.Horizon)
	}
	b.fitMean(ctx)
	b.fitTail(ctx, b.fitError(ctx))
	return b.model, nil
}

// boosting is one fit. Each stage learns what the stages before it leave unexplained.
type boosting struct {
	boostFitter
	job
	target  series.Series
	samples float64
	model   *model.Boost

	// The trees' examples.
	context             *trees.Binned
	mean, scale, actual []float64
}

// walk visits about budget examples, the same ones each time.
func (b *boosting) walk(budget int, visit func(ahead *features.Ahead, h int, actual float64)) {
	random := rand.New(rand.NewPCG(b.seed, 1))
	values, horizon := b.target.Values, b.shape.Horizon
	share := float64(budget) / (b.samples * float64(horizon))
	tracker, seen := b.model.NewTracker(b.shape), 0
	var ahead features.Ahead
	for i, v := range values {
		tracker.Observe(b.target.Time(i), v)
		if !series.Present(v) {
			continue
		}
		if seen++; seen <= settling {
			continue
		}
		for h := 1; h <= horizon && i+h < len(values); h++ {
			if series.Present(values[i+h]) && random.Float64() < share {
				ahead = tracker.Ahead(h)
				visit(&ahead, h, values[i+h])
			}
		}
	}
}

func (b *boosting) fitGuess() {
	var moves features.Moves
	bands := make([]*leastSquares, model.HorizonBand(b.shape.Horizon)+1)
	for i := range bands {
		bands[i] = newLeastSquares(len(moves))
	}
	b.walk(linearExamples, func(ahead *features.Ahead, h int, actual float64) {
		ahead.Moves(&moves)
		bands[model.HorizonBand(h)].add(moves[:], actual-ahead.Last(), 1)
	})
	for _, band := range bands {
		b.model.Moves = append(b.model.Moves, features.Moves(band.solve(1e-3+2/b.samples)))
	}
}

// gather collects the trees' examples, and reports whether there are any.
func (b *boosting) gather() bool {
	var moves features.Moves
	var context features.Context
	rows := min(b.examples+b.examples/16, int(b.samples)*b.shape.Horizon)
	matrix := trees.Matrix{Columns: len(context), Values: make([]float32, 0, rows*len(context))}
	bands := make([]int, 0, rows)
	b.walk(b.examples, func(ahead *features.Ahead, h int, actual float64) {
		b.mean = append(b.mean, b.model.Guess(ahead, h, &moves, &context))
		b.scale, b.actual = append(b.scale, ahead.Scale()), append(b.actual, actual)
		matrix.Values = append(matrix.Values, context[:]...)
		bands = append(bands, model.HorizonBand(h))
	})
	if len(b.actual) == 0 {
		return false
	}
	b.context = trees.Bin(matrix, treeBins)
	b.fitUnits(bands)
	return true
}

// fitUnits lets one set of trees serve every step ahead, though errors grow with distance.
func (b *boosting) fitUnits(bands []int) {
	misses, scales := make([]float64, len(b.model.Moves)), make([]float64, len(b.model.Moves))
	for i, band := range bands {
		miss := b.actual[i] - b.mean[i]
		misses[band] += miss * miss
		scales[band] += b.scale[i] * b.scale[i]
	}
	for band, miss := range misses {
		unit := 1.0
		if scales[band] > 0 {
			unit = min(max(math.Sqrt(miss/scales[band]), 0.01), 100)
		}
		b.model.Units = append(b.model.Units, unit)
	}
	for i, band := range bands {
		b.scale[i] *= b.model.Units[band]
	}
}

// plan counts a leaf's size in samples: examples that share an outcome are not separate evidence.
func (b *boosting) plan(leaves int, leafSamples, ridge, rate float64) trees.Boosting {
	repeats := max(1, float64(len(b.actual))/b.samples)
	return trees.Boosting{Shape: trees.Shape{Leaves: leaves, MinLeaf: leafSamples * repeats, Ridge: ridge * repeats}, Trees: b.trees, Rate: rate}
}

func (b *boosting) fitMean(ctx context.Context) {
	loss := weightedSquares{targets: make([]float64, len(b.actual)), weights: withMeanOne(b.scale)}
	for i := range loss.targets {
		loss.targets[i] = (b.actual[i] - b.mean[i]) / b.scale[i]
	}
	var fitted []float64
	b.model.Mean, fitted = trees.Boost(ctx, b.context, loss, b.plan(12, 200, 400, 0.12))
	for i := range b.mean {
		b.mean[i] = max(0, b.mean[i]+b.scale[i]*fitted[i])
	}
}

// fitError returns the error to expect of each example.
func (b *boosting) fitError(ctx context.Context) []float64 {
	sizes := make(logMean, len(b.actual))
	for i := range sizes {
		miss := (b.actual[i] - b.mean[i]) / b.scale[i]
		sizes[i] = max(miss, -overshootShare*miss)
	}
	plan := b.plan(10, 100, 100, 0.15)
	plan.Base, plan.MaxStep = math.Log(floats.Sum(sizes)/float64(len(sizes))+1e-6), 2
	var usual []float64
	b.model.Error, usual = trees.Boost(ctx, b.context, sizes, plan)
	for i := range usual {
		usual[i] = b.scale[i] * math.Exp(usual[i])
	}
	return usual
}

func withMeanOne(weights []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(weights)), float64(len(weights))/floats.Sum(weights), weights)
}

type weightedSquares struct{ targets, weights []float64 }

func (l weightedSquares) Slope(row int, prediction float64) (residual, weight float64) {
	return l.weights[row] * (l.targets[row] - prediction), l.weights[row]
}

// logMean is the gamma deviance: it predicts the logarithm of the mean of each row's target.
type logMean []float64

func (targets logMean) Slope(row int, prediction float64) (residual, weight float64) {
	ratio := targets[row] * math.Exp(-prediction)
	// Halfway to the expected curvature, so that a target of zero still counts.
	return ratio - 1, (1 + ratio) / 2
}
