// Package retrain is the job that keeps a site's models up to date: it reads
// each workload's history, fits, validates and publishes, and ends.
//
// It holds no lock and no state of its own, so runs may overlap, be killed, and
// be tried again.
package retrain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/record"
	"github.com/foresail-dev/foresail/trainer"
)

// mostWorkers bounds the default memory on a machine with many cores.
const mostWorkers = 4

// Options says what a run trains. Only Bucket is required.
type Options struct {
	Bucket    bucket.Bucket
	Bus       *bus.Bus // nil publishes to the bucket alone
	Site      string
	Workloads []workload.Key // nil takes all of the site
	// Shards runs share the work out, and this is number Shard of them, from zero.
	Shard, Shards int

	Model   workload.Choice // for workloads whose manifest names none
	Horizon int             // likewise
	Days    int             // of history to train on; zero suits each workload's step
	Seed    uint64
	Again   bool // also train what has nothing new

	Workers    int           // fits at once
	Budget     time.Duration // of the run, after which workloads are left for the next; zero is none
	FitTimeout time.Duration // of one fit, which then gives its best so far; zero is none

	KeepDays, KeepVersions int // zero keeps all

	// Progress, if set, is called after each workload, one call at a time.
	Progress func(result Result, done, total int)
	Log      *slog.Logger // nil logs nothing
}

// Check reports what is wrong with the options.
func (o Options) Check() error {
	if o.Shards < 0 || o.Shard < 0 || o.Shard >= max(1, o.Shards) {
		return fmt.Errorf("there is no shard %d among %d: they count from 0", o.Shard, o.Shards)
	}
	if min(o.Days, o.Workers, o.KeepDays, o.KeepVersions) < 0 || min(o.Budget, o.FitTimeout) < 0 {
		return errors.New("days, workers, versions and times cannot be negative")
	}
	return trainer.Options{Model: o.Model.Name, Settings: o.Model.Settings, Horizon: o.Horizon}.Check()
}

// run is what the workloads of one Run share.
type run struct {
	Options
	history  *history.Store
	models   *registry.Registry
	members  map[string][]workload.Key // by namespace, whichever shard they are in
	deadline time.Time                 // zero without a budget
	fitting  chan struct{}             // a place for each fit under way
	cores    int                       // for each fit

	mutex         sync.Mutex
	summary       Summary
	busRestsUntil time.Time
}

// Run trains what has changed. An error means that it could not start, or that
// ctx ended; what went wrong with a workload is in the summary, and stops no other.
func Run(ctx context.Context, options Options) (Summary, error) {
	if err := options.Check(); err != nil {
		return Summary{}, err
	}
	began := time.Now()
	r := newRun(options, began)
	if r.Bus != nil {
		r.drain(ctx)
	}
	owners, err := r.plan(ctx)
	if err != nil {
		return Summary{}, err
	}
	r.visitAll(ctx, owners)
	slices.SortFunc(r.summary.Results, func(a, b Result) int { return cmp.Compare(a.Workload, b.Workload) })
	r.summary.Seconds = time.Since(began).Seconds()
	return r.summary, ctx.Err()
}

func newRun(options Options, began time.Time) *run {
	r := &run{Options: options, history: history.New(options.Bucket), models: registry.New(options.Bucket)}
	r.Site = cmp.Or(r.Site, workload.DefaultSite)
	r.Log = cmp.Or(r.Log, slog.New(slog.DiscardHandler))
	r.Workers = cmp.Or(r.Workers, min(runtime.GOMAXPROCS(0), mostWorkers))
	r.fitting = make(chan struct{}, r.Workers)
	if r.Budget > 0 {
		r.deadline = began.Add(r.Budget)
	}
	r.summary.Results = []Result{}
	return r
}

// withinBudget returns a context that also ends with the budget.
func (r *run) withinBudget(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, r.deadline, ErrOutOfTime)
}

func (r *run) drain(ctx context.Context) {
	ctx, cancel := r.withinBudget(ctx)
	defer cancel()
	var err error
	if r.summary.Relayed, err = record.Drain(ctx, r.Bus, r.Bucket, r.Log); err != nil && ctx.Err() == nil {
		r.summary.Undelivered = err.Error()
	}
}

// plan returns this shard's workloads and pools. Those visited longest ago come
// first, so that runs which are short of time take turns with them.
func (r *run) plan(ctx context.Context) ([]workload.Key, error) {
	all, err := workload.List(ctx, r.Bucket, r.Site)
	if err != nil {
		return nil, err
	}
	r.summary.Workloads, r.members = len(all), map[string][]workload.Key{}
	for _, key := range all {
		r.members[key.Namespace] = append(r.members[key.Namespace], key)
	}
	for _, key := range r.Workloads {
		if !slices.Contains(all, key) {
			return nil, fmt.Errorf("%s has no workload %s at site %s", r.Bucket, key, r.Site)
		}
	}
	var owners []workload.Key
	pooled := map[string]bool{}
	for _, key := range all {
		if len(r.Workloads) > 0 && !slices.Contains(r.Workloads, key) {
			continue
		}
		if !pooled[key.Namespace] {
			owners, pooled[key.Namespace] = append(owners, registry.Pool(r.Site, key.Namespace)), true
		}
		owners = append(owners, key)
	}
	owners = slices.DeleteFunc(owners, func(key workload.Key) bool { return shardOf(key, r.Shards) != r.Shard })
	visits, err := r.models.Visits(ctx, r.Site)
	slices.SortStableFunc(owners, func(a, b workload.Key) int { return visits[a].Compare(visits[b]) })
	return owners, err
}

// shardOf depends on the name alone, so shards that list the bucket at different times still agree.
func shardOf(key workload.Key, shards int) int {
	return int(uint64(crc32.ChecksumIEEE([]byte(key.String()))) * uint64(max(1, shards)) >> 32)
}

// visitAll keeps twice as many workloads in hand as it fits, since the rest of a visit waits for the network.
func (r *run) visitAll(ctx context.Context, owners []workload.Key) {
	r.cores = max(1, runtime.GOMAXPROCS(0)/max(1, min(r.Workers, len(owners)-1)))
	queue, done := make(chan workload.Key), 0
	var visitors sync.WaitGroup
	for range 2 * r.Workers {
		visitors.Go(func() {
			for owner := range queue {
				result := r.visit(ctx, owner)
				r.mutex.Lock()
				if done++; result.Outcome != "" {
					r.summary.Results = append(r.summary.Results, result)
					if r.Progress != nil {
						r.Progress(result, done, len(owners))
					}
				}
				r.mutex.Unlock()
			}
		})
	}
	for _, owner := range owners {
		queue <- owner
	}
	close(queue)
	visitors.Wait()
}
