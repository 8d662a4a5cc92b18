package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// Workload is one container to simulate.
type Workload struct {
	Name     string
	Used     series.Series // what it needed, whatever the limit
	Split    int           // the first step that is decided on; earlier ones are history
	Limit    float64       // in force until the first decision, or zero for none
	Min, Max float64       // bounds on request and limit, or zero for none
}

// Simulation plays workloads through a policy. The limit decided after one
// sample holds for the next. A sample above it is a kill, and from then on the
// policy and every retraining know only that the limit was reached.
type Simulation struct {
	Policy   string
	Settings settings.Text
	Zone     *time.Location
	// Fit trains the pooled model on what all workloads have shown so far. It
	// may return ErrTooShort. If it is nil, no model is used.
	Fit func(ctx context.Context, histories iter.Seq[History]) (*Model, error)
	// Retrain is the time between fits. With zero there is only the first.
	Retrain time.Duration
	// Oldest returns the first step that a retraining reads, once that many have passed. If it is nil, all are read.
	Oldest func(grid series.Grid, steps int) int
	// Workers bounds the cores used, which changes no result. Zero means all.
	Workers int
}

// Outcome is how one workload fared from its Split on.
type Outcome struct {
	Name string
	// Request and Limit are what was decided after each sample; missing where it is.
	Request, Limit series.Series
	Kills          []int // steps of Limit whose sample was above the limit before it
	Changes        int   // decisions that moved the request or the limit
	// The means are over the samples that had a decision in force.
	MeanUsed, MeanRequest, MeanLimit, MeanSlack float64
}

// Run returns an outcome for each workload, in order.
func (s Simulation) Run(ctx context.Context, workloads []Workload) ([]Outcome, error) {
	runs := make([]*run, len(workloads))
	for i, workload := range workloads {
		var err error
		if runs[i], err = s.start(workload); err != nil {
			return nil, err
		}
	}
	for _, at := range s.fitTimes(runs) {
		if err := s.advance(ctx, runs, func(r *run) int { return r.stepsBefore(at) }); err != nil {
			return nil, err
		}
		if err := s.refit(ctx, runs); err != nil {
			return nil, err
		}
	}
	if err := s.advance(ctx, runs, func(r *run) int { return len(r.Used.Values) }); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(runs))
	for i, r := range runs {
		outcomes[i] = r.finish()
	}
	return outcomes, nil
}

// fitTimes returns the CronJob's runs, from the earliest Split on, leaving out
// those whose model nothing would use.
func (s Simulation) fitTimes(runs []*run) []time.Time {
	if s.Fit == nil || len(runs) == 0 || cmp.Or(s.Policy, DefaultPolicy) != DefaultPolicy {
		return nil
	}
	split := func(r *run) time.Time { return r.Used.Time(r.Split) }
	first := split(slices.MinFunc(runs, func(a, b *run) int { return split(a).Compare(split(b)) }))
	if s.Retrain <= 0 {
		return []time.Time{first}
	}
	due := map[time.Duration]bool{}
	var times []time.Time
	for _, r := range runs {
		for i := r.Split; i < len(r.Used.Values); i++ {
			if n := r.Used.Time(i).Sub(first) / s.Retrain; series.Present(r.Used.Values[i]) && !due[n] {
				due[n] = true
				times = append(times, first.Add(n*s.Retrain))
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

func (s Simulation) advance(ctx context.Context, runs []*run, end func(*run) int) error {
	var group errgroup.Group
	group.SetLimit(cmp.Or(s.Workers, runtime.GOMAXPROCS(0)))
	for _, r := range runs {
		group.Go(func() error {
			stop := end(r)
			r.warm(min(stop, r.Split))
			for ; r.next < stop; r.next++ {
				if r.next%1024 == 0 && ctx.Err() != nil {
					break
				}
				r.step()
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (s Simulation) refit(ctx context.Context, runs []*run) error {
	model, err := s.Fit(ctx, func(yield func(History) bool) {
		for _, r := range runs {
			from := 0
			if s.Oldest != nil && r.next > r.Split {
				from = max(0, s.Oldest(r.seen.Grid, r.next))
			}
			if r.next > 0 && !yield(History{r.Name, r.seen.Slice(from, r.next), r.kills.Slice(from, r.next)}) {
				return
			}
		}
	})
	if errors.Is(err, ErrTooShort) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("training the memory model: %w", err)
	}
	for _, r := range runs {
		r.policy.Use(model)
	}
	return nil
}

// run is one workload part of the way through a simulation.
type run struct {
	Workload
	policy      Policy
	next        int
	seen, kills series.Series // what a recorder would have stored
	inForce     Decision
	scored      int
	outcome     Outcome
}

func (s Simulation) start(w Workload) (*run, error) {
	if w.Split < 0 || w.Split >= len(w.Used.Values) {
		return nil, fmt.Errorf("%s: no samples are left to replay after the training part", w.Name)
	}
	policy, err := New(s.Policy, Config{Step: w.Used.Step, Zone: s.Zone, Settings: s.Settings, future: w.Used})
	if err != nil {
		return nil, err
	}
	blank := func(from int) series.Series {
		part := w.Used.Slice(from, len(w.Used.Values))
		part.Values = series.Gaps(len(part.Values))
		return part
	}
	return &run{
		Workload: w, policy: policy, seen: blank(0), kills: blank(0),
		outcome: Outcome{Name: w.Name, Request: blank(w.Split), Limit: blank(w.Split)},
	}, nil
}

// stepsBefore returns how many steps are earlier than t.
func (r *run) stepsBefore(t time.Time) int {
	i := max(0, min(r.Used.Index(t), len(r.Used.Values)))
	if i < len(r.Used.Values) && r.Used.Time(i).Before(t) {
		i++
	}
	return i
}

// warm shows the policy the history before step stop.
func (r *run) warm(stop int) {
	if r.next < stop {
		copy(r.seen.Values[r.next:], r.Used.Values[r.next:stop])
		r.policy.Warm(History{Used: r.Used.Slice(r.next, stop)})
		r.next = stop
	}
}

func (r *run) step() {
	i, used := r.next, r.Used.Values[r.next]
	if !series.Present(used) {
		return
	}
	now := Observation{Time: r.Used.Time(i), Used: used, Limit: cmp.Or(r.inForce.Limit, r.Limit)}
	if r.inForce.Limit > 0 {
		r.score(used)
		if used > r.inForce.Limit {
			now.Used, now.Killed = r.inForce.Limit, true
			r.kills.Values[i] = 1
			r.outcome.Kills = append(r.outcome.Kills, i-r.Split)
		}
	}
	r.seen.Values[i] = now.Used
	wish := r.policy.Decide(now)
	decided := Decision{Request: r.bound(wish.Request), Limit: r.bound(wish.Limit)}
	if r.inForce.Limit > 0 && decided != r.inForce {
		r.outcome.Changes++
	}
	r.inForce = decided
	r.outcome.Request.Values[i-r.Split], r.outcome.Limit.Values[i-r.Split] = decided.Request, decided.Limit
}

func (r *run) bound(bytes float64) float64 {
	return math.Floor(min(max(bytes, r.Min), cmp.Or(r.Max, maxBytes)))
}

func (r *run) score(used float64) {
	r.scored++
	r.outcome.MeanUsed += used
	r.outcome.MeanRequest += r.inForce.Request
	r.outcome.MeanLimit += r.inForce.Limit
	r.outcome.MeanSlack += max(0, r.inForce.Limit-used)
}

func (r *run) finish() Outcome {
	o := r.outcome
	for _, sum := range []*float64{&o.MeanUsed, &o.MeanRequest, &o.MeanLimit, &o.MeanSlack} {
		*sum /= float64(max(1, r.scored))
	}
	return o
}
