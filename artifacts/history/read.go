package history

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Query narrows a read. The zero value reads everything.
type Query struct {
	From, To time.Time // From is included and To is not; zero is no bound
	// Days keeps only that many calendar days, up to the newest in the history,
	// however long ago that is. Zero is no bound.
	Days int
	// Signals chooses the signals to return. Nil takes all.
	Signals func(series.Signal) bool
}

// Result is what a read found.
type Result struct {
	Samples
	// Damaged has an error for each object that was left out, whose samples are now gaps.
	Damaged []error
}

func everySignal(series.Signal) bool { return true }

// Read returns a workload's history, which is empty if it has none.
func (s *Store) Read(ctx context.Context, key workload.Key, query Query) (result Result, err error) {
	if query.Signals == nil {
		query.Signals = everySignal
	}
	err = s.withListing(ctx, key, func(l listing) error {
		result = Result{Samples: Samples{}}
		for _, parts := range query.choose(l) {
			content, err := s.readDay(ctx, parts, query.Signals)
			if err != nil {
				return err
			}
			result.Extend(query.clip(content.samples))
			result.Damaged = append(result.Damaged, content.damaged...)
		}
		return nil
	})
	return result, err
}

// Days returns the start of each UTC day that has samples, oldest first.
func (s *Store) Days(ctx context.Context, key workload.Key) ([]time.Time, error) {
	days, err := s.list(ctx, key)
	starts := make([]time.Time, len(days))
	for i, parts := range days {
		starts[i] = parts.day().start()
	}
	return starts, err
}

func (q Query) choose(days listing) listing {
	days = slices.DeleteFunc(slices.Clone(days), func(d dayParts) bool {
		return !(d.day() + 1).start().After(q.From) || !q.To.IsZero() && !d.day().start().Before(q.To)
	})
	if q.Days <= 0 {
		return days
	}
	// One sample from a clock that was years ahead must not hide all the others.
	for len(days) > 1 && days[len(days)-1].fromTheFuture() {
		days = days[:len(days)-1]
	}
	for len(days) > 0 && int(days[len(days)-1].day()-days[0].day()) >= q.Days {
		days = days[1:]
	}
	return days
}

// fromTheFuture needs both this machine's clock and the bucket's to agree.
func (d dayParts) fromTheFuture() bool {
	eve := (d.day() - 1).start()
	return eve.After(time.Now()) && eve.After(d[len(d)-1].Modified)
}

func (q Query) clip(s Samples) Samples {
	for signal, samples := range s {
		if !q.To.IsZero() {
			samples = samples[:search(samples, q.To.UnixMilli())]
		}
		if s[signal] = samples[search(samples, q.From.UnixMilli()):]; len(s[signal]) == 0 {
			delete(s, signal)
		}
	}
	return s
}

// dayContent is the parts of one day, merged.
type dayContent struct {
	samples Samples
	sound   dayParts
	damaged []error
}

func (s *Store) readDay(ctx context.Context, parts dayParts, wanted func(series.Signal) bool) (dayContent, error) {
	content := dayContent{samples: Samples{}}
	for _, p := range parts {
		switch samples, err := s.getPart(ctx, p, wanted); {
		case errors.Is(err, bucket.ErrDamaged):
			content.damaged = append(content.damaged, err)
		case err != nil:
			return dayContent{}, err
		default:
			content.samples.Extend(samples)
			content.sound = append(content.sound, p)
		}
	}
	for signal, samples := range content.samples {
		content.samples[signal] = tidy(samples)
	}
	return content, nil
}
