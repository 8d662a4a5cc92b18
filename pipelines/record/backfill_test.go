package record

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
)

// past is a source with a sample at every step. The end-to-end tests use Prometheus.
type past struct {
	sources.Source
	err   error
	asked []sources.Span
}

func (p *past) History(_ context.Context, _ sources.Workload, span sources.Span) (series.Frame, error) {
	p.asked = append(p.asked, span)
	grid := series.Grid{Start: span.From.Truncate(span.Step), Step: span.Step}
	return series.Series{Grid: grid, Values: make([]float64, grid.Index(span.To.Truncate(span.Step))+1)}.Frame(series.Load), p.err
}

func TestBackfill(t *testing.T) {
	const step = 6 * time.Hour
	b, dir, source := fixture.NewBucket(t), t.TempDir(), &past{err: errors.New("away")}
	fill := func(r *Recorder, w sources.Workload, wantAsked int) {
		t.Helper()
		r.Backfill(web, source, w, step)
		if r.runBackfills(t.Context()); len(source.asked) != wantAsked {
			t.Fatalf("asked for %v, want %d spans", source.asked, wantAsked)
		}
	}
	r := open(t, Options{Dir: dir, Bucket: b, Every: time.Nanosecond})
	fill(r, sources.Workload{}, 1)
	source.err = nil
	fill(r, sources.Workload{}, 2)
	if got := stored(t, b, web).Count(); got != int(backfillPeriod/step)+1 {
		t.Errorf("stored %d samples", got)
	}
	// Neither other pods, a restart nor a new disk is a reason to ask again. Another query is.
	fill(r, sources.Workload{Pods: []string{"web-1"}}, 2)
	fill(open(t, Options{Dir: dir, Bucket: b}), sources.Workload{}, 2)
	fill(open(t, Options{Bucket: b}), sources.Workload{}, 2)
	fill(r, sources.Workload{Query: "up"}, 3)

	lost := fixture.Must(history.New(b).Days(t.Context(), web))[10]
	for _, key := range fixture.Keys(b, lost.Format(time.DateOnly)) {
		fixture.OK(b.Delete(t.Context(), key))
	}
	fill(open(t, Options{Bucket: b}), sources.Workload{}, 4)
	if span := source.asked[3]; !span.From.Equal(lost.Add(-season.Day)) || span.To.Sub(span.From).Round(time.Hour) != 3*season.Day {
		t.Errorf("asked for %v, want the days around %v", span, lost)
	}
}
