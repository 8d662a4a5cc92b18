package record

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/season"
)

const (
	// A back-fill reaches four weeks back, or as many steps as those have minutes.
	backfillPeriod = 4 * season.Week
	backfillSteps  = backfillPeriod / time.Minute
	longestRetry   = 30 * time.Minute
)

// backfill is a wish for a workload's past. Only Run touches what follows what.
type backfill struct {
	source   sources.Source
	workload sources.Workload
	step     time.Duration
	what     string // all that decides the values

	done bool
	due  time.Time
	wait time.Duration
}

// Backfill has Run copy a declared workload's past from source, once, and again
// whenever what is measured changes. It keeps trying until that succeeds.
func (r *Recorder) Backfill(key workload.Key, source sources.Source, w sources.Workload, step time.Duration) {
	w.Pods, w.Starting = nil, nil
	what := fmt.Sprintf("%q", append([]string{w.Kind, w.String(), fmt.Sprint(w.Signals), w.Query, string(w.Load), fmt.Sprint(w.Ingress), step.String()}, w.Uncounted...))
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if known := r.backfills[key]; r.manifests[key] != nil && (known == nil || known.what != what) {
		r.backfills[key] = &backfill{source: source, workload: w, step: step, what: what}
	}
}

// runBackfills takes one workload at a time, to be light on the source.
func (r *Recorder) runBackfills(ctx context.Context) {
	r.mutex.Lock()
	wishes := maps.Clone(r.backfills)
	r.mutex.Unlock()
	for key, b := range wishes {
		if b.done || time.Now().Before(b.due) {
			continue
		}
		err := r.runBackfill(ctx, key, b)
		if ctx.Err() != nil {
			return
		}
		if b.done = err == nil || errors.Is(err, sources.ErrNoHistory); b.done {
			continue
		}
		if b.wait == 0 {
			r.log.Warn("cannot back-fill history; will keep trying", "workload", key.String(), "error", err)
		}
		b.wait = min(max(2*b.wait, min(retryEvery, r.every)), longestRetry)
		b.due = time.Now().Add(b.wait)
	}
}

func (r *Recorder) runBackfill(ctx context.Context, key workload.Key, b *backfill) error {
	marker, digest := key.Folder("backfilled")+"digest", bucket.Checksum([]byte(b.what))
	previous, _ := r.files.Get(ctx, marker) // without it, the work is done again
	if string(previous) == digest {
		return nil
	}
	stored, err := r.destination.days(ctx, key)
	if err != nil {
		return err
	}
	now := time.Now()
	span := sources.Span{From: now.Add(-min(backfillPeriod, backfillSteps*b.step)), To: now, Step: b.step}
	if previous == nil { // a new resource, or a restart on an empty disk
		span = missing(span, stored)
	}
	if span.To.Sub(span.From) >= b.step {
		if err := r.copyPast(ctx, key, b, span); err != nil {
			return err
		}
	}
	_ = r.files.Put(ctx, marker, []byte(digest))
	return nil
}

// missing narrows span to the days that are not stored, and those beside them, which may be incomplete.
func missing(span sources.Span, stored []time.Time) sources.Span {
	has := func(t time.Time) bool { return slices.ContainsFunc(stored, t.Truncate(season.Day).Equal) }
	for span.From.Before(span.To) && has(span.From) && has(span.From.Add(season.Day)) {
		span.From = span.From.Truncate(season.Day).Add(season.Day)
	}
	for span.From.Before(span.To) && has(span.To) && has(span.To.Add(-season.Day)) {
		span.To = span.To.Truncate(season.Day).Add(-time.Millisecond)
	}
	return span
}

// copyPast goes around the spool, where it could push out samples that exist nowhere else.
func (r *Recorder) copyPast(ctx context.Context, key workload.Key, b *backfill, span sources.Span) error {
	frame, err := b.source.History(ctx, b.workload, span)
	if err != nil {
		return err
	}
	samples := history.FromFrame(frame)
	r.log.Info("back-filling history", "workload", key.String(), "samples", samples.Count())
	return r.destination.deliver(ctx, key, parcel{samples: samples})
}
