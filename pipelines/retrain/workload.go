package retrain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

const (
	// By default a model is trained on four weeks, unless those have too few steps or too many.
	defaultPeriod = 4 * season.Week
	leastSteps    = 2000
	mostSteps     = 120_000
	// placementModel is enough for the scheduler, which reads a forecaster's outlook.
	placementModel = "naive"
	// mostPeers keeps the work for a model that is trained across workloads from growing with its namespace.
	mostPeers = 8
)

var placementSignals = []series.Signal{series.CPU, series.Memory}

// subject is a workload in training.
type subject struct {
	workload.Key
	workload.Manifest
	options trainer.Options // of the load's model
	inputs  []series.Signal // that it is given beside the load
	samples history.Samples // set before any slot is fitted
}

func (r *run) days(m workload.Manifest) int {
	return cmp.Or(r.Days, DefaultDays(time.Duration(m.Step)))
}

// DefaultDays returns how many UTC days of a history with that step are trained on, up to its newest.
func DefaultDays(step time.Duration) int {
	step = min(step, season.Week)
	// One more, as the newest day has only begun.
	return series.Steps(min(max(defaultPeriod, leastSteps*step), mostSteps*min(step, time.Hour)), season.Day) + 1
}

func (v *visit) workloadTask(ctx context.Context) (*task, error) {
	manifest, err := workload.ReadManifest(ctx, v.Bucket, v.owner)
	if err != nil {
		return nil, err
	}
	if manifest.Retired {
		v.result.Outcome = Retired
		return nil, v.expire(ctx)
	}
	fingerprint, err := v.maintain(ctx, v.owner, manifest)
	if err != nil {
		return nil, err
	}
	w, err := v.newSubject(manifest)
	if err != nil {
		return nil, err
	}
	return &task{
		inputs: digest([]string{fingerprint, digest(manifest), digest(v.Model), fmt.Sprint(v.Horizon, v.Days, v.Seed)}),
		slots:  v.slotsOf(w),
		read: func(ctx context.Context) error {
			found, err := v.read(ctx, w.Key, w)
			w.samples = found.Samples
			if v.warn(found.Damaged...); err == nil && w.options.Pooled() {
				w.options.Peers, err = v.peers(ctx, w)
			}
			return err
		},
	}, nil
}

func (v *visit) newSubject(m workload.Manifest) (*subject, error) {
	zone, err := time.LoadLocation(m.Zone)
	choice := m.Model
	if choice.Name == "" && len(choice.Settings) == 0 {
		choice = v.Model
	}
	options := trainer.Options{
		Model: choice.Name, Settings: choice.Settings, Horizon: cmp.Or(m.Horizon, v.Horizon), Zone: zone, Seed: v.Seed, Workers: v.cores,
	}
	return &subject{Key: v.owner, Manifest: m, options: options, inputs: slices.Concat(m.Inputs, options.Signals())}, err
}

// read returns the days and signals of key's history that w's models can use.
func (v *visit) read(ctx context.Context, key workload.Key, w *subject) (history.Result, error) {
	wanted := slices.Concat([]series.Signal{w.Load}, w.inputs, placementSignals)
	return v.history.Read(ctx, key, history.Query{
		Days: v.days(w.Manifest), Signals: func(s series.Signal) bool { return slices.Contains(wanted, s) },
	})
}

// peers returns the history of the workloads that follow w in its namespace, leaving out what cannot be used.
func (v *visit) peers(ctx context.Context, w *subject) (frames []series.Frame, err error) {
	members := v.members[w.Namespace]
	own := slices.Index(members, w.Key)
	for i := 1; i < len(members) && i <= mostPeers; i++ {
		found, err := v.read(ctx, members[(own+i)%len(members)], w)
		if err != nil && !bucket.Unreadable(err) {
			return nil, err
		}
		peer := subject{Manifest: w.Manifest, samples: found.Samples}
		if frame, err := peer.frame(w.Load, w.inputs...); err == nil {
			frames = append(frames, frame)
		}
	}
	return frames, nil
}

func (v *visit) slotsOf(w *subject) (slots []slot) {
	grid := digest([]string{time.Duration(w.Step).String(), w.Zone})
	if w.Load != "" {
		slots = append(slots, slot{
			ref: registry.Forecast(w.Key, w.Load), recipe: digest([]string{grid, digest(w.Model)}),
			fit: func(ctx context.Context, rival []byte) ([]candidate, error) {
				return w.fitForecast(ctx, rival, w.options, w.Load, w.inputs...)
			},
		})
	}
	options := trainer.Options{Model: placementModel, Horizon: w.options.Horizon, Zone: w.options.Zone}
	for _, signal := range placementSignals {
		if signal == w.Load {
			continue
		}
		slots = append(slots, slot{
			ref: registry.Forecast(w.Key, signal), recipe: grid, optional: true,
			fit: func(ctx context.Context, _ []byte) ([]candidate, error) {
				candidates, err := w.fitForecast(ctx, nil, options, signal)
				if err == nil {
					candidates[0].Reason = "the latest history, for the scheduler: nothing is fitted"
				}
				return candidates, err
			},
		})
	}
	return append(slots, w.policySlots()...)
}

// frame returns a signal's history, beside those inputs that have any.
func (w *subject) frame(signal series.Signal, inputs ...series.Signal) (series.Frame, error) {
	if len(w.samples[signal]) == 0 {
		return series.Frame{}, fmt.Errorf("%w: no samples of %s", trainer.ErrTooShort, signal)
	}
	target, err := w.samples.Series(signal, time.Duration(w.Step))
	if err != nil {
		return series.Frame{}, err
	}
	frame := target.Frame(signal)
	for _, input := range inputs {
		if len(w.samples[input]) == 0 || slices.Contains(frame.Signals, input) {
			continue
		}
		column, err := w.samples.Series(input, target.Step)
		if err != nil {
			return series.Frame{}, err
		}
		frame = frame.With(input, column)
	}
	return frame, nil
}
