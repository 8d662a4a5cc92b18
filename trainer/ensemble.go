package trainer

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

// leastQuality keeps weights defined when every member misses by 100% or more.
const leastQuality = 1e-3

type ensembleFitter struct {
	fitters  map[string]fitter
	members  []string
	budget   time.Duration
	timing   string
	selected bool
}

func newEnsembleFitter() fitter {
	return &ensembleFitter{members: []string{"arima", "dglm", "svr", "forest", "lstm"}, selected: true}
}

// declare also offers every member's own settings, as in "svr.gamma".
func (f *ensembleFitter) declare(set *flag.FlagSet) {
	names := slices.DeleteFunc(Models(), func(name string) bool { return name == "ensemble" || name == DefaultModel })
	listSetting(set, &f.members, "members", "the models to weigh", names...)
	set.DurationVar(&f.budget, "budget", 0, "most time for one forecast; zero for no bound")
	choiceSetting(set, &f.timing, "timing", "where a member's time comes from; measured varies from run to run", "estimated", "measured")
	set.BoolVar(&f.selected, "select", f.selected, "use a single member if it does better than the mean")
	f.fitters = map[string]fitter{}
	for _, name := range names {
		own := flag.NewFlagSet(name, flag.ContinueOnError)
		f.fitters[name] = fitters[name]()
		f.fitters[name].declare(own)
		own.VisitAll(func(setting *flag.Flag) { set.Var(setting.Value, name+"."+setting.Name, setting.Usage) })
	}
}

func (f *ensembleFitter) furtherSignals() (signals []series.Signal) {
	for _, name := range f.members {
		signals = append(signals, furtherSignals(f.fitters[name])...)
	}
	slices.Sort(signals)
	return slices.Compact(signals)
}

func (f *ensembleFitter) pools() bool {
	return slices.ContainsFunc(f.members, func(name string) bool { return pools(f.fitters[name]) })
}

// member is a candidate with its forecasts of the trial's actual values.
type member struct {
	model.Candidate
	model     model.Model
	forecasts []float64
}

func (f *ensembleFitter) fit(ctx context.Context, whole job) (model.Model, error) {
	early := whole
	early.history = whole.history.Slice(0, fittedSteps(whole.history.Target()))
	trial := newTrial(whole, early.history.Len())
	var members []member
	refusal := errors.New("ensemble: it has no members")
	for _, name := range f.members {
		m, err := f.fitters[name].fit(ctx, early)
		if errors.Is(err, ErrTooShort) {
			refusal = err
			continue
		}
		if err != nil {
			return nil, err
		}
		forecasts, cost := trial.run(m)
		if f.timing != "measured" {
			cost = estimatedCost(m, whole.shape.Horizon)
		}
		members = append(members, member{model.Candidate{Name: name, Quality: quality(trial.actual, forecasts), Cost: cost}, m, forecasts})
	}
	if len(members) == 0 {
		return nil, refusal
	}
	return f.choose(members, trial.actual)
}

// choose is Algorithm 4.3 and Equations 4.26 and 4.27 of the thesis.
func (f *ensembleFitter) choose(members []member, actual []float64) (model.Model, error) {
	budget := cmp.Or(f.budget, math.MaxInt64)
	slices.SortStableFunc(members, func(a, b member) int {
		return cmp.Compare(b.Quality/float64(b.Cost), a.Quality/float64(a.Cost))
	})
	mean, weights := model.Candidate{Name: "weighted mean"}, make([]float64, len(members))
	for i, m := range members {
		if mean.Cost+m.Cost <= budget {
			mean.Cost, weights[i] = mean.Cost+m.Cost, m.Quality
		}
	}
	if floats.Sum(weights) == 0 {
		quickest := slices.MinFunc(members, func(a, b member) int { return cmp.Compare(a.Cost, b.Cost) })
		return nil, fmt.Errorf("ensemble: no member forecasts within budget=%s; the quickest, %s, takes %s", budget, quickest.Name, quickest.Cost)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	blend := make([]float64, len(actual))
	for i, m := range members {
		floats.AddScaled(blend, weights[i], m.forecasts)
	}
	mean.Quality, mean.Weight = quality(actual, blend), 1
	best := mean.Quality
	for i, m := range members {
		if f.selected && m.Cost <= budget && m.Quality > best {
			clear(weights)
			best, weights[i], mean.Weight = m.Quality, 1, 0
		}
	}
	e := &model.Ensemble{}
	for i, m := range members {
		if m.Weight = weights[i]; m.Weight > 0 {
			e.Members, e.Weights = append(e.Members, model.Any{Model: m.model}), append(e.Weights, m.Weight)
		}
		e.Candidates = append(e.Candidates, m.Candidate)
	}
	e.Candidates = append(e.Candidates, mean)
	return e, nil
}

// quality is 1 - MAPE, where no one error counts for more than 100%. That also
// covers an actual value of zero.
func quality(actual, forecasts []float64) float64 {
	shares := 0.0
	for i, v := range actual {
		if miss := math.Abs(v - forecasts[i]); miss < math.Abs(v) {
			shares += miss / math.Abs(v)
		} else if miss != 0 {
			shares++
		}
	}
	return max(leastQuality, 1-shares/float64(max(1, len(actual))))
}

// trial is the end of a job's history, which the members were not fitted to.
type trial struct {
	job
	from   int
	actual []float64
}

func newTrial(whole job, from int) *trial {
	t := &trial{job: whole, from: from}
	for i := from; i < t.history.Len(); i++ {
		t.ahead(i, func(_ int, actual float64) { t.actual = append(t.actual, actual) })
	}
	return t
}

// ahead visits the samples that a forecast from step origin is scored on.
func (t *trial) ahead(origin int, visit func(h int, actual float64)) {
	values := t.history.Columns[0]
	for h, actual := range values[origin+1 : min(origin+1+t.shape.Horizon, len(values))] {
		if series.Present(values[origin] + actual) {
			visit(h, actual)
		}
	}
}

// run returns m's forecast of each actual value, and the median time of a step.
func (t *trial) run(m model.Model) (forecasts []float64, cost time.Duration) {
	predictor, means := m.NewPredictor(t.shape), make([]float64, t.shape.Horizon)
	var row []float64
	costs := []time.Duration{1}
	for i := max(0, t.from-m.Lookback()); i < t.history.Len(); i++ {
		began := time.Now()
		row = t.history.Row(i, row)
		predictor.Observe(t.history.Time(i), row)
		if i >= t.from && series.Present(row[0]) {
			predictor.Predict(means)
			costs = append(costs, time.Since(began))
			t.ahead(i, func(h int, _ float64) { forecasts = append(forecasts, max(0, means[h])) })
		}
	}
	slices.Sort(costs)
	return forecasts, costs[len(costs)/2]
}

// estimatedCost is the time of one forecast on a current x86-64 core, worked out
// from the model's size, so that the same history always gives the same ensemble.
func estimatedCost(m model.Model, horizon int) time.Duration {
	const vectorProduct, scalarProduct, treeStep, gammaFit = 0.04, 1, 4, 1000 // nanoseconds
	once, eachStep := 50.0, 10.0
	switch m := m.(type) {
	case *model.ARIMA:
		eachStep += scalarProduct * float64(len(m.AR)+m.D+len(m.MA))
	case *model.Boost:
		eachStep += 4 * treeStep * float64(len(m.Mean.Trees)+len(m.Error.Trees)+len(m.Tail.Trees))
	case *model.DGLM:
		once, eachStep = 2*gammaFit, gammaFit
	case *model.Forest:
		once += treeStep * float64(len(m.Trees.Trees)) * 2 * math.Log2(float64(1+len(m.Trees.Trees[0])))
	case *model.Linear:
		eachStep += scalarProduct * float64(m.Width())
	case *model.Network:
		once += vectorProduct * float64(m.Steps*len(m.Weights))
	case *model.SVR:
		eachStep += vectorProduct*float64(len(m.Vectors)) + scalarProduct*float64(len(m.Weights))
	}
	return time.Duration(once + eachStep*float64(horizon))
}
