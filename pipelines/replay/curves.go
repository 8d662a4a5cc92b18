package replay

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/simulate"
)

// LeastUnserved is added to every unserved share on a curve, so that none is
// zero and a ratio of two negligible shares is near 1.
const LeastUnserved = 1e-5

// The settings that trace the curves.
var (
	curveLevels  = []float64{0.8, 0.9, 0.95, 0.99, 0.999}
	curveWindows = []time.Duration{time.Minute, 5 * time.Minute, 20 * time.Minute, time.Hour}
	curveFloors  = []float64{0, 0.5, 0.9, 0.99, 1} // quantiles of the replicas needed
)

const (
	curveTargets = 57 // from 120% down to 4%
	tunedStride  = 3  // of those, each how-manyth is tried with every window and floor
)

// Curves set replica-hours against the unserved share of load.
type Curves struct {
	HPA      measure.Frontier `json:"hpa"`      // over every target
	TunedHPA measure.Frontier `json:"tunedHPA"` // over every target, scale-down window and minimum
	Foresail []LevelPoint     `json:"foresail"`
}

// LevelPoint is the default policy at one service level.
type LevelPoint struct {
	ServiceLevel float64 `json:"serviceLevel"`
	measure.Point
}

// Gain sets a run against a curve. Above 1, the run is better.
type Gain struct {
	Shortfall float64 `json:"shortfallX"` // the curve's over the run's, at equal cost
	// Cost is the curve's over the run's, at equal shortfall. It is undefined
	// if the run leaves more shortfall than any point of the curve.
	Cost measure.Figure `json:"costX"`
}

func gain(curve measure.Frontier, run measure.Point) *Gain {
	g := &Gain{curve.ShortfallAt(run.Cost) / run.Shortfall, 1}
	switch {
	case run.Shortfall > curve[0].Shortfall:
		g.Cost = measure.Figure(math.NaN())
	case run.Cost > 0:
		g.Cost = measure.Figure(curve.CostAt(run.Shortfall) / run.Cost)
	}
	return g
}

func bestFirst(a, b *Gain) int {
	return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Shortfall, a.Shortfall))
}

func pointOf(o simulate.Outcome) measure.Point {
	return measure.Point{Cost: o.ReplicaHours, Shortfall: o.Unserved + LeastUnserved}
}

// Point returns where the run lies among the curves.
func (r ReplicaRun) Point() measure.Point { return pointOf(r.Outcome) }

// compare traces the curves and ranks the runs by them. atLevels is what the
// default policy asked for at each of curveLevels.
func (j *replicaJob) compare(ctx context.Context, atLevels [][]int) error {
	r := j.result
	plain, tuned := make([]measure.Point, curveTargets), make([][]measure.Point, curveTargets)
	floors := j.floors()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k := range curveTargets {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				plain[k], tuned[k], err = j.tryTarget(1.2*math.Pow(0.94, float64(k)), k%tunedStride == 0, floors)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.Curves = &Curves{HPA: measure.NewFrontier(plain), TunedHPA: measure.NewFrontier(slices.Concat(append(tuned, plain)...))}
	for i, asked := range atLevels {
		r.Curves.Foresail = append(r.Curves.Foresail, LevelPoint{curveLevels[i], pointOf(j.workload.Outcome(r.Load.Values, asked))})
	}
	for i := range r.Runs {
		run := &r.Runs[i]
		run.AgainstHPA, run.AgainstTunedHPA = gain(r.Curves.HPA, run.Point()), gain(r.Curves.TunedHPA, run.Point())
	}
	slices.SortStableFunc(r.Runs, func(a, b ReplicaRun) int { return bestFirst(a.AgainstTunedHPA, b.AgainstTunedHPA) })
	return nil
}

// tryTarget runs the HPA at a target as it is set up and, if tune, with every window and floor.
func (j *replicaJob) tryTarget(target float64, tune bool, floors []int) (plain measure.Point, tuned []measure.Point, err error) {
	w, load := j.workload, j.result.Load
	w.Queue = simulate.Queue{}
	windows := []time.Duration{j.HPA.Down.Window}
	for _, window := range curveWindows {
		if tune && !slices.Contains(windows, window) {
			windows = append(windows, window)
		}
	}
	policies := make([]replicas.Policy, len(windows))
	for i, window := range windows {
		hpa := j.HPA
		hpa.Target, hpa.Down.Window = target, window
		policies[i] = replicas.Guard(hpa.Policy())
	}
	runs, err := w.Play(load, nil, policies...)
	if err != nil {
		return plain, nil, err
	}
	plain = pointOf(w.Outcome(load.Values, runs[0]))
	if !tune {
		return plain, nil, nil
	}
	for _, asked := range runs {
		for _, floor := range floors {
			for i := range asked {
				asked[i] = max(asked[i], floor)
			}
			tuned = append(tuned, pointOf(w.Outcome(load.Values, asked)))
		}
	}
	return plain, tuned, nil
}

// floors returns the values of minReplicas to try, lowest first.
func (j *replicaJob) floors() []int {
	loads := slices.DeleteFunc(slices.Clone(j.result.Load.Values), func(v float64) bool { return !series.Present(v) })
	slices.Sort(loads)
	var floors []int
	for _, q := range curveFloors {
		floors = append(floors, min(j.Max, j.workload.Needed(loads[int(q*float64(len(loads)-1))])))
	}
	return slices.Compact(floors)
}
