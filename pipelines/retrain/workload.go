package retrain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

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
)

var placementSignals = []series.Signal{series.CPU, series.Memory}

// subject is a workload in training.
type subject struct {
	workload.Key
	workload.Manifest
	zone    *time.Location
	samples history.Samples // set before any slot is fitted
}

func (r *run) days(m workload.Manifest) int {
	if r.Days > 0 {
		return r.Days
	}
	step := min(time.Duration(m.Step), season.Week)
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
	w := &subject{Key: v.owner, Manifest: manifest}
	if w.zone, err = time.LoadLocation(w.Zone); err != nil {
		return nil, err
	}
	wanted := slices.Concat([]series.Signal{w.Load}, w.Inputs, placementSignals)
	return &task{
		inputs: digest([]string{fingerprint, digest(manifest), digest(v.Model), fmt.Sprint(v.Horizon, v.Days, v.Seed)}),
		slots:  v.slotsOf(w),
		read: func(ctx context.Context) error {
			found, err := v.history.Read(ctx, w.Key, history.Query{
				Days: v.days(manifest), Signals: func(s series.Signal) bool { return slices.Contains(wanted, s) },
			})
			w.samples = found.Samples
			v.warn(found.Damaged...)
			return err
		},
	}, nil
}

func (v *visit) slotsOf(w *subject) (slots []slot) {
	options := trainer.Options{Horizon: cmp.Or(w.Horizon, v.Horizon), Zone: w.zone, Seed: v.Seed, Workers: v.cores}
	grid := digest([]string{time.Duration(w.Step).String(), w.Zone})
	if w.Load != "" {
		choice, load := w.Model, options
		if choice.Name == "" && len(choice.Settings) == 0 {
			choice = v.Model
		}
		load.Model, load.Settings = choice.Name, choice.Settings
		slots = append(slots, slot{
			ref: registry.Forecast(w.Key, w.Load), recipe: digest([]string{grid, digest(w.Model)}),
			fit: func(ctx context.Context, rival []byte) ([]candidate, error) {
				return w.fitForecast(ctx, rival, load, w.Load, w.Inputs...)
			},
		})
	}
	options.Model = placementModel
	for _, signal := range placementSignals {
		if signal == w.Load {
			continue
		}
		slots = append(slots, slot{
			ref: registry.Forecast(w.Key, signal), recipe: grid, optional: true,
			// With nothing fitted, it is its rival with a later history.
			fit: func(ctx context.Context, _ []byte) ([]candidate, error) {
				return w.fitForecast(ctx, nil, options, signal)
			},
		})
	}
	return slots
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
