package ingest

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Stored returns the newest days of a workload in the bucket, or all if days is
// zero. The error is bucket.ErrNotFound if there is no such workload.
func Stored(ctx context.Context, b bucket.Bucket, key workload.Key, days int, o Options) (Workload, error) {
	manifest, err := workload.ReadManifest(ctx, b, key)
	if err != nil {
		return Workload{}, err
	}
	stored, err := history.New(b).Read(ctx, key, history.Query{Days: days})
	if err != nil {
		return Workload{}, err
	}
	for _, damage := range stored.Damaged {
		o.warnf("%s: taken as a gap: %v", key, damage)
	}
	if len(stored.Samples) == 0 {
		return Workload{}, fmt.Errorf("%s has no history yet", key)
	}
	if o.signal() == series.Load && len(stored.Samples[manifest.Load]) > 0 {
		o.Signal = manifest.Load
	}
	w, room := Workload{Namespace: key.Namespace, Name: key.Name}, maxCells
	target, err := o.target(stored.Signals())
	if err == nil {
		w.Frame, err = frame(stored.Samples, target, cmp.Or(o.Step, time.Duration(manifest.Step)), &room)
	}
	if err != nil {
		return Workload{}, fmt.Errorf("%s: %w", key, err)
	}
	return w, nil
}

// Complete returns m with what it leaves open taken from the history: the step, the load, and whether there is memory to size.
func (w Workload) Complete(m workload.Manifest) workload.Manifest {
	m.Step = cmp.Or(m.Step, workload.Duration(w.Step))
	if w.Signals[0].Kind() != series.Memory {
		m.Load = cmp.Or(m.Load, w.Signals[0])
	}
	for _, signal := range w.Signals {
		m.Memory = m.Memory || signal.Kind() == series.Memory
	}
	return m
}

// Store writes the history and then the completed manifest, and returns how
// many samples were new. Storing the same again changes nothing.
func Store(ctx context.Context, b bucket.Bucket, key workload.Key, w Workload, m workload.Manifest) (int, error) {
	m = w.Complete(m)
	if err := cmp.Or(key.Validate(), m.Validate()); err != nil {
		return 0, err
	}
	stored, err := history.New(b).Write(ctx, key, history.FromFrame(w.Frame))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", key, err)
	}
	return stored, workload.WriteManifest(ctx, b, key, m)
}

// unlikeFactor is how far from the stored values new ones may be, over all, and still pass for corrections.
const unlikeFactor = 10

// Overlap is what storing a workload would replace.
type Overlap struct {
	Changed int // samples
	// Unlike says which signal is so far from what is stored that it is likely another thing, if any is.
	Unlike error
}

// Compare sets a workload beside the history under key.
func Compare(ctx context.Context, b bucket.Bucket, key workload.Key, w Workload) (o Overlap, _ error) {
	stored, err := history.New(b).Read(ctx, key, history.Query{From: w.Start, To: w.Time(w.Len())})
	for c, signal := range w.Signals {
		var before, after, count float64
		for _, old := range stored.Samples[signal] {
			if i := w.Index(old.Time()); i < w.Len() && w.Time(i).Equal(old.Time()) && series.Present(w.Columns[c][i]) {
				if before, after, count = before+old.Value, after+w.Columns[c][i], count+1; old.Value != w.Columns[c][i] {
					o.Changed++
				}
			}
		}
		if before > 0 && (after > unlikeFactor*before || before > unlikeFactor*after) {
			o.Unlike = fmt.Errorf("%s has a %s of %.4g on average at these times, and the input one of %.4g", key, signal, before/count, after/count)
		}
	}
	return o, err
}
