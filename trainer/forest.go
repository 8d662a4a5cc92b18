package trainer

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/tree"
	"github.com/foresail-dev/foresail/trainer/trees"
)

// searchTrees is enough trees to tell settings apart.
const searchTrees = 20

type forestFitter struct {
	windows
	trees, depth, leaf, split int
	features                  float64
	pooled, unseen            bool
	search, folds             int
}

func newForestFitter() fitter {
	return &forestFitter{
		windows: windows{steps: 12, scaling: "minmax", examples: 60_000, signals: resourceSignals[:4]},
		trees:   100, depth: 100, leaf: 4, split: 5, features: 1, folds: 3,
	}
}

func (f *forestFitter) declare(set *flag.FlagSet) {
	f.windows.declare(set)
	f.declareSignals(set)
	intSetting(set, &f.trees, "trees", 1, mostTrees, "trees in the forest")
	intSetting(set, &f.depth, "depth", 1, 1000, "most splits on the way to a leaf")
	intSetting(set, &f.leaf, "leaf", 1, mostExamples, "least examples in a leaf")
	intSetting(set, &f.split, "split", 2, mostExamples, "least examples in a node that is split")
	floatSetting(set, &f.features, "features", 0.01, 1, "share of the features that each split chooses from")
	set.BoolVar(&f.pooled, "pooled", f.pooled, "also train on the other workloads")
	set.BoolVar(&f.unseen, "unseen", f.unseen, "train on the other workloads alone, and take only the scales from this one")
	intSetting(set, &f.search, "search", 0, 200, "random settings to try against those given")
	intSetting(set, &f.folds, "folds", 1, 10, "time-ordered folds that each try is scored on")
}

func (f *forestFitter) pools() bool { return f.pooled || f.unseen }

// Pooled reports whether the model is trained across workloads, and so wants Peers.
func (o Options) Pooled() bool {
	f, _ := o.fitter() // Check reports what is wrong
	pooling, ok := f.(interface{ pools() bool })
	return ok && pooling.pools()
}

func (f *forestFitter) fit(ctx context.Context, job job) (model.Model, error) {
	forest := &model.Forest{Windowing: f.windowing(job.history, f.signals)}
	pool, err := f.pool(&forest.Windowing, job)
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

// pool is the examples of each workload, each in its own scale.
type pool []examples

// pool takes in the peers that have the workload's step and signals, as far as
// its own history goes: what is held out must not be learnt from a peer.
func (f *forestFitter) pool(view *model.Windowing, job job) (pool, error) {
	var signals []series.Signal
	for _, in := range view.Inputs[1:] {
		signals = append(signals, in.Signal)
	}
	frames, views := []series.Frame{job.history}, []model.Windowing{*view}
	for _, peer := range job.peers {
		if peer.Step != job.history.Step || peer.Len() == 0 || peer.Signals[0].Kind() != view.Inputs[0].Signal.Kind() {
			continue
		}
		known := int(job.history.Time(job.history.Len()).Sub(peer.Start) / peer.Step)
		if peer = peer.Slice(0, min(max(known, 0), peer.Len())); peer.Target().Count() < MinSamples {
			continue
		}
		if peerView := f.windowing(peer, signals); len(peerView.Inputs) == len(view.Inputs) {
			frames, views = append(frames, peer), append(views, peerView)
		}
	}
	var all pool
	for i, frame := range frames {
		e, err := gather(&views[i], frame, min(2, len(view.Inputs)), 1, max(leastExamples, f.examples/len(frames)))
		if err == nil {
			all = append(all, e)
		} else if i == 0 {
			return nil, err
		}
	}
	if !f.unseen {
		return all, nil
	}
	if len(all) == 1 {
		return nil, errors.New("forest: unseen=true needs another workload with the same step and signals")
	}
	return all[1:], nil
}

// between returns a stretch of every workload's examples, given as shares of them.
func (p pool) between(from, to float64) (rows trees.Matrix, targets [][2]float32) {
	rows.Columns = p[0].rows.Columns
	for _, all := range p {
		e := all.slice(int(from*float64(all.count())), int(to*float64(all.count())))
		rows.Values = append(rows.Values, e.rows.Values...)
		for target := range slices.Chunk(e.targets.Values, e.targets.Columns) {
			targets = append(targets, [2]float32{target[0], target[len(target)-1]})
		}
	}
	return rows, targets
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
		for r, target := range targets {
			first, second := forest.Predict(rows.Row(r))
			first, second = first-float64(target[0]), second-float64(target[1])
			loss += first*first + second*second
		}
	}
	return loss
}
