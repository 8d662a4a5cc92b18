package trainer

import (
	"context"
	"flag"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/tree"
	"github.com/foresail-dev/foresail/trainer/trees"
)

// searchTrees is enough trees to tell settings apart.
const searchTrees = 20

type forestFitter struct {
	multivariate
	trees, depth, leaf, split int
	features                  float64
	search, folds             int
}

func newForestFitter() fitter {
	return &forestFitter{
		multivariate: multivariate{windows: windows{steps: 12, scaling: "minmax", relative: true, examples: 40_000}, signals: resourceSignals[:4]},
		trees:        100, depth: 100, leaf: 4, split: 5, features: 1, folds: 3,
	}
}

func (f *forestFitter) declare(set *flag.FlagSet) {
	f.multivariate.declare(set)
	intSetting(set, &f.trees, "trees", 1, mostTrees, "trees in the forest")
	intSetting(set, &f.depth, "depth", 1, 1000, "most splits on the way to a leaf")
	intSetting(set, &f.leaf, "leaf", 1, mostExamples, "least examples in a leaf")
	intSetting(set, &f.split, "split", 2, mostExamples, "least examples in a node that is split")
	floatSetting(set, &f.features, "features", 0.01, 1, "share of the features that each split chooses from")
	intSetting(set, &f.search, "search", 0, 200, "random settings to try against those given")
	intSetting(set, &f.folds, "folds", 1, 10, "time-ordered folds that each try is scored on")
}

func (f *forestFitter) fit(ctx context.Context, job job) (model.Model, error) {
	forest := &model.Forest{Windowing: f.windowing(job.history, f.signals), Ahead: forestSteps(job.shape.Horizon)}
	var targets []target
	for _, ahead := range forest.Ahead {
		targets = append(targets, target{0, ahead})
	}
	if len(forest.Inputs) > 1 {
		targets = append(targets, target{1, 1})
	}
	pool, err := f.pool(&forest.Windowing, targets, job)
	if err != nil {
		return nil, err
	}
	plan := trees.Bagging{
		Shape: trees.Shape{Depth: f.depth, MinLeaf: float64(f.leaf), MinSplit: float64(f.split)},
		Trees: f.trees, Features: int(math.Ceil(f.features * float64(forest.Width()))), Seed: job.seed, Workers: job.workers,
	}
	if f.search > 0 {
		plan = f.searchPlan(ctx, pool, plan)
	}
	forest.Trees = pool.grow(ctx, 1, plan)
	return forest, nil
}

// forestSteps is every step up to six, and then up to six more in equal ratios:
// each one adds a value to every node.
func forestSteps(horizon int) (steps []int) {
	const each = 6
	for step := 1; step <= min(each, horizon); step++ {
		steps = append(steps, step)
	}
	for i := 1; i <= each && horizon > each; i++ {
		steps = append(steps, int(math.Round(each*math.Pow(float64(horizon)/each, float64(i)/each))))
	}
	return slices.Compact(steps)
}

// grow fits a forest to the first share of the examples.
func (p pool) grow(ctx context.Context, share float64, plan trees.Bagging) tree.Forest {
	rows, targets := p.between(0, share)
	return trees.Forest(ctx, trees.BinFinely(rows), targets, plan)
}

// searchPlan returns the best of given and some random plans (Bergstra and Bengio, 2012).
func (f *forestFitter) searchPlan(ctx context.Context, p pool, given trees.Bagging) trees.Bagging {
	random := rand.New(rand.NewPCG(given.Seed, 2))
	logUniform := func(low, high float64) float64 { return math.Round(low * math.Pow(high/low, random.Float64())) }
	best, bestLoss := given, p.foldLoss(ctx, given, f.folds)
	for range f.search {
		plan, columns := given, p[0].rows.Columns
		plan.Shape = trees.Shape{Depth: int(logUniform(4, 100)), MinLeaf: logUniform(1, 64), MinSplit: logUniform(2, 64)}
		plan.Features = columns - random.IntN(columns*3/4+1)
		loss := p.foldLoss(ctx, plan, f.folds)
		if ctx.Err() != nil {
			break
		}
		if loss < bestLoss {
			best, bestLoss = plan, loss
		}
	}
	return best
}

// foldLoss is the squared error on each of the later stretches of a forest fitted to all before it.
func (p pool) foldLoss(ctx context.Context, plan trees.Bagging, folds int) (loss float64) {
	plan.Trees = min(plan.Trees, searchTrees)
	for fold := 1; fold <= folds && ctx.Err() == nil; fold++ {
		from, to := float64(fold)/float64(folds+1), float64(fold+1)/float64(folds+1)
		forest := p.grow(ctx, from, plan)
		rows, targets := p.between(from, to)
		outputs := make([]float64, targets.Columns)
		for r := range rows.Rows() {
			forest.Predict(rows.Row(r), outputs)
			for i, target := range targets.Row(r) {
				loss += math.Pow(outputs[i]-float64(target), 2)
			}
		}
	}
	return loss
}
