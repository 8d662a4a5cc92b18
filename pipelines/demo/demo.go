// Package demo runs the main job in one process: it imports a history, trains,
// publishes over an embedded NATS, subscribes, and decides with what arrives.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/pipelines/report"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

// Options says what to run, and who is told.
type Options struct {
	Replay replay.Options
	Dir    string                  // gets the folder "bucket"
	Done   func(stage, did string) // is called after each stage
}

// job is one run.
type job struct {
	Options
	*site
	history  ingest.Workload
	key      workload.Key
	manifest workload.Manifest
	stored   int    // steps that have been imported
	using    string // the version that was last received
	versions int
}

// Run plays the test part of history as if it were happening: each training
// finds in the bucket only what came before it. An earlier demo's bucket is
// replaced once all has gone well.
func Run(ctx context.Context, history ingest.Workload, o Options) (*report.Replay, error) {
	trained, _, err := o.Replay.Training.Split(history.Target())
	if err = cmp.Or(o.Replay.Check(), err, checkReplaceable(o.Dir)); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(o.Dir, ".running-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	fresh := filepath.Join(scratch, bucketFolder)
	s, err := startSite(ctx, bucket.NewDir(fresh), scratch)
	if err != nil {
		return nil, err
	}
	defer s.stop()

	lead := series.Steps(o.Replay.Replicas.Startup, history.Step) + 1
	j := &job{
		Options: o, site: s, history: history,
		key:      workload.Key{Site: workload.DefaultSite, Namespace: workload.DefaultNamespace, Name: cmp.Or(workload.NameFrom(history.Name), "trace")},
		manifest: history.Complete(workload.Manifest{Horizon: max(trainer.DefaultHorizon, lead), Zone: o.Replay.Training.Zone.String()}),
	}
	summary, err := j.run(ctx, trained)
	if err != nil {
		return nil, err
	}
	return summary, replaceBucket(o.Dir, fresh)
}

func (j *job) run(ctx context.Context, trained int) (*report.Replay, error) {
	if err := j.importThrough(ctx, trained); err != nil {
		return nil, err
	}
	j.Done("import", fmt.Sprintf("the first %d samples of %s, as Arrow files", j.history.Target().Slice(0, trained).Count(), j.key))
	if err := j.train(ctx); err != nil {
		return nil, err
	}
	options, err := j.subscribe(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.history.Name, err)
	}
	results, err := replay.Run(ctx, []ingest.Workload{j.history}, options)
	if err != nil {
		return nil, err
	}
	decided := j.history.Target().Slice(trained, j.history.Len()).Count()
	j.Done("decide", fmt.Sprintf("on the other %d samples, taking %d newer models on the way", decided, max(0, j.versions-1)))
	if err := j.importThrough(ctx, j.history.Len()); err != nil {
		return nil, err
	}
	return report.NewReplay(results, options, v1alpha1.PredictiveScalerSpec{})
}

func (j *job) importThrough(ctx context.Context, steps int) error {
	part := j.history
	part.Frame, j.stored = part.Slice(j.stored, steps), steps
	_, err := ingest.Store(ctx, j.bucket, j.key, part, j.manifest)
	return err
}

// subscribe returns the options of a replay that takes its models from NATS.
func (j *job) subscribe(ctx context.Context) (replay.Options, error) {
	o, ref := j.Replay, registry.Forecast(j.key, j.manifest.Load)
	pool := registry.PooledMemory(j.key.Site, j.key.Namespace)
	if j.manifest.Load == "" {
		ref = pool
	}
	first, payload, err := j.receive(ctx, ref)
	if err != nil {
		return o, err
	}
	j.Done("train", fmt.Sprintf("model %s, validated on held-out history", first.Model))
	j.Done("publish", fmt.Sprintf("version %s, to the bucket and an embedded NATS", first.ID()))
	j.Done("subscribe", fmt.Sprintf("%d bytes arrived, and their checksum holds", len(payload)))
	o.Replicas.Train = func(steps int) (*forecast.Trained, error) { return j.retrain(ctx, ref, steps) }

	// The first memory model serves throughout: later ones are trained on usage
	// that a container killed in the replay would never have reported.
	pooled, payload, err := j.receive(ctx, pool)
	none := errors.Is(err, trainer.ErrTooShort)
	if err != nil && !none {
		return o, err
	}
	o.Memory.Fit = func(_ context.Context, known iter.Seq[memory.History]) (*memory.Model, error) {
		for history := range known {
			if none || pooled.Through.After(history.Used.End()) { // memory may have a shorter training part than load
				return nil, memory.ErrTooShort
			}
		}
		return memory.Decode(payload)
	}
	return o, nil
}

// retrain is a simulate.Train.
func (j *job) retrain(ctx context.Context, ref registry.Ref, steps int) (*forecast.Trained, error) {
	if steps > j.stored {
		if err := j.importThrough(ctx, steps); err != nil {
			return nil, err
		}
		if err := j.train(ctx); err != nil {
			return nil, err
		}
	}
	live, payload, err := j.receive(ctx, ref)
	if err != nil || live.ID() == j.using {
		return nil, err
	}
	j.using = live.ID()
	j.versions++
	return forecast.Decode(payload)
}
