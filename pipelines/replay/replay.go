// Package replay shows what scaling policies would have done with a recorded
// history, on the forecasting and deciding code of the live scaler.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/rolling"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

// Options says how to replay. Start from DefaultOptions.
type Options struct {
	Replicas ReplicaOptions
	Memory   MemoryOptions
	Training rolling.Plan
	// AlsoMemory replays a memory column that comes with the load.
	AlsoMemory bool
	// Manifests give the baseline and the bounds of the workloads that they target.
	Manifests convert.Manifests
	// Compare adds the curves of cost against shortfall, and ranks the policies by
	// them. It takes about a hundred runs of the HPA.
	Compare bool
	// Progress, if set, is told what is being done.
	Progress func(doing string)
}

// DefaultOptions sets the default policies beside the baselines.
func DefaultOptions() Options {
	return Options{Replicas: DefaultReplicaOptions(), Memory: DefaultMemoryOptions(), Training: rolling.DefaultPlan()}
}

// Check reports what is wrong with the options, before any history is read.
func (o Options) Check() error {
	return cmp.Or(o.Training.Check(), o.Replicas.check(), o.Memory.check())
}

func (o Options) progress(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(fmt.Sprintf(format, args...))
	}
}

// Result is the replay of one workload.
type Result struct {
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	Skipped   string    `json:"skipped,omitempty"` // why it could not be replayed
	Replicas  *Replicas `json:"replicas,omitempty"`
	Memory    *Memory   `json:"memory,omitempty"`

	Existing convert.Existing `json:"-"`
}

// Run replays each workload: its memory if that is its first column, and else its
// replicas. Among several, one with too little history is skipped.
func Run(ctx context.Context, workloads []ingest.Workload, o Options) ([]Result, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	results, err := newResults(workloads, o.Manifests)
	if err != nil {
		return nil, err
	}
	pools := map[string]*memoryJob{}
	for i, w := range workloads {
		if pools[w.Namespace] == nil {
			pools[w.Namespace] = &memoryJob{MemoryOptions: o.Memory, training: o.Training}
		}
		o.Training = o.Training.Among(workloads, i)
		err := o.start(ctx, &results[i], w.Frame, pools[w.Namespace])
		if errors.Is(err, trainer.ErrTooShort) && len(workloads) > 1 {
			results[i].Skipped = err.Error()
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Name, err)
		}
	}
	if !slices.ContainsFunc(results, func(r Result) bool { return r.Skipped == "" }) {
		return nil, fmt.Errorf("no workload can be replayed; %s: %s", results[0].Name, results[0].Skipped)
	}
	for _, namespace := range slices.Sorted(maps.Keys(pools)) {
		if pool := pools[namespace]; len(pool.workloads) > 0 {
			o.progress("replaying memory")
			if err := pool.run(ctx, o.Compare); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func newResults(workloads []ingest.Workload, manifests convert.Manifests) ([]Result, error) {
	results := make([]Result, len(workloads))
	var hpaUsed, vpaUsed bool
	var names []string
	for i, w := range workloads {
		existing := manifests.For(w.Namespace, w.Name, len(workloads) == 1)
		results[i] = Result{Namespace: w.Namespace, Name: w.Name, Existing: existing}
		hpaUsed, vpaUsed, names = hpaUsed || existing.HPA != nil, vpaUsed || existing.VPA != nil, append(names, w.Name)
	}
	if len(manifests.HPAs) > 0 && !hpaUsed || len(manifests.VPAs) > 0 && !vpaUsed {
		return nil, fmt.Errorf("the manifest's autoscalers target none of the workloads, which have names such as %s; if those are parts of one, give --sum", strings.Join(names[:min(5, len(names))], ", "))
	}
	return results, nil
}

// start replays a workload's replicas, and adds its memory to those to be replayed together.
func (o Options) start(ctx context.Context, r *Result, history series.Frame, pool *memoryJob) (err error) {
	hasLoad := history.Signals[0].Kind() != series.Memory
	if hasLoad {
		if o.Replicas, err = o.Replicas.adopt(r.Existing, history.Signals[0]); err != nil {
			return err
		}
		if r.Replicas, err = runReplicas(ctx, r.Name, history, o); err != nil {
			return err
		}
	}
	column := o.Memory.column(history, o.Training.TrainFraction)
	if column < 0 || hasLoad && !o.AlsoMemory {
		return nil
	}
	container, least, most := history.Signals[column].Container(), o.Memory.Min, o.Memory.Max
	if vpa := r.Existing.VPA; vpa != nil {
		allowedLeast, allowedMost := vpa.Bounds(container)
		least, most = cmp.Or(least, allowedLeast), cmp.Or(most, allowedMost)
		if most > 0 && least > most {
			return fmt.Errorf("with the VPA's bounds, the least memory, %s, is above the most, %s", convert.Mebibytes(least), convert.Mebibytes(most))
		}
	}
	r.Memory, err = pool.add(r.Name, container, history.Column(column), least, most)
	if hasLoad && errors.Is(err, trainer.ErrTooShort) {
		return nil // it was not asked for
	}
	return err
}
