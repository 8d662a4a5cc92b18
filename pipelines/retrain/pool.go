package retrain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	memorytrainer "github.com/foresail-dev/foresail/trainer/memory"
)

// poolTask trains the memory model of the workloads of one namespace whose memory is sized.
func (v *visit) poolTask(ctx context.Context) (*task, error) {
	var members []subject
	inputs := []string{fmt.Sprint(v.Days, v.Seed)}
	for _, key := range v.members[v.owner.Namespace] {
		manifest, err := workload.ReadManifest(ctx, v.Bucket, key)
		if err == nil && manifest.Memory && !manifest.Retired {
			var fingerprint string
			if fingerprint, err = v.maintain(ctx, key, manifest); err == nil {
				members, inputs = append(members, subject{Key: key, Manifest: manifest}), append(inputs, key.Name, digest(manifest), fingerprint)
			}
		}
		// The workload's own result reports what is wrong with it.
		if err != nil && !bucket.Unreadable(err) && !errors.Is(err, bucket.ErrNotFound) {
			return nil, err
		}
	}
	if len(members) == 0 {
		return nil, nil
	}
	return &task{inputs: digest(inputs), slots: []slot{{
		ref: registry.PooledMemory(v.Site, v.owner.Namespace),
		// Histories are read under the visit's own context: a pool's time goes with its size.
		fit: func(_ context.Context, rival []byte) ([]candidate, error) { return v.fitPool(ctx, members, rival) },
	}}}, nil
}

func (v *visit) fitPool(ctx context.Context, members []subject, rival []byte) ([]candidate, error) {
	options := memorytrainer.Options{Seed: v.Seed}
	options.Current, _ = memory.Decode(rival) // nil if there is none that this release can use
	if zone := members[0].Zone; !slices.ContainsFunc(members, func(w subject) bool { return w.Zone != zone }) {
		options.Zone, _ = time.LoadLocation(zone) // checked with the manifest
	}
	var failure error
	samples := 0
	model, err := memorytrainer.Fit(ctx, func(yield func(memory.History) bool) {
		for _, w := range members {
			var histories []memory.History
			if histories, failure = v.containers(ctx, w); failure != nil {
				return
			}
			for _, h := range histories {
				if samples += h.Used.Count(); !yield(h) {
					return
				}
			}
		}
	}, options)
	if err = cmp.Or(failure, err); err != nil {
		return nil, err
	}
	return poolContest(model, options.Current, samples)
}

// poolContest publishes the current weights again if they win, with the containers' latest pasts.
func poolContest(model, current *memory.Model, samples int) ([]candidate, error) {
	fresh, err := describePool(model, samples)
	if err != nil || current == nil {
		return []candidate{fresh}, err
	}
	score := model.Validation
	fresh.Promoted = score.Promote()
	if fresh.Reason = verdict(fresh.Promoted, score.Loss, score.Current, score.Samples); fresh.Promoted {
		return []candidate{fresh}, nil
	}
	renewed := *model
	renewed.Weights, renewed.Validation.Loss = current.Weights, score.Current
	kept, err := describePool(&renewed, samples)
	kept.Reason = reasonRenewed
	return []candidate{fresh, kept}, err
}

func describePool(model *memory.Model, samples int) (candidate, error) {
	payload, err := model.Encode()
	return candidate{registry.Version{
		Model: memory.DefaultPolicy, Through: model.Through, Samples: samples, Promoted: true, Reason: reasonNoRival,
		Scores: map[string]float64{"loss": model.Validation.Loss, "builtInLoss": model.Validation.BuiltIn},
	}, payload}, err
}

// containers returns the memory history of each of a workload's containers, or
// of the whole if it was imported without them. It leaves out what cannot be used.
func (v *visit) containers(ctx context.Context, w subject) ([]memory.History, error) {
	found, err := v.history.Read(ctx, w.Key, history.Query{
		Days:    v.days(w.Manifest),
		Signals: func(s series.Signal) bool { return s.Kind() == series.Memory || s.Kind() == series.Kills },
	})
	if bucket.Unreadable(err) {
		v.warn(err)
		return nil, nil
	}
	signals := slices.DeleteFunc(found.Signals(), func(s series.Signal) bool { return s.Kind() != series.Memory })
	if len(signals) > 1 && signals[0] == series.Memory {
		signals = signals[1:]
	}
	var histories []memory.History
	for _, signal := range signals {
		h := memory.History{Name: memory.Name(w.Name, signal.Container())}
		var unusable error
		h.Used, unusable = found.Series(signal, time.Duration(w.Step))
		if kills := series.Kills.Of(signal.Container()); unusable == nil && len(found.Samples[kills]) > 0 {
			h.Kills, unusable = found.Series(kills, time.Duration(w.Step))
		}
		if unusable != nil {
			v.warn(fmt.Errorf("%s: %w", w.Key, unusable))
			continue
		}
		histories = append(histories, h)
	}
	return histories, err
}
