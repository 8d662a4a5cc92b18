package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/series"
)

// defaultStep is the step at which a metrics server is read.
const defaultStep = time.Minute

// Measured returns a workload's history between two times from a metrics
// server. Of w.Signals, those that the server cannot measure are left out.
func Measured(ctx context.Context, source sources.Source, w sources.Workload, from, to time.Time, o Options) (Workload, error) {
	span := sources.Span{From: from, To: to, Step: cmp.Or(o.Step, defaultStep)}
	target, others := o.signal(), w.Signals
	if target == series.Load {
		target = w.Measured(target)
	}
	w.Signals = []series.Signal{target}
	all, err := source.History(ctx, w, span)
	if err != nil {
		return Workload{}, fmt.Errorf("%s: %w", w, err)
	}
	if len(all.Signals) == 0 {
		return Workload{}, fmt.Errorf("%s has no %s between %s and %s: check the namespace and the name",
			w, target, from.UTC().Format(time.RFC3339), to.UTC().Format(time.RFC3339))
	}
	first, end := slices.IndexFunc(all.Columns[0], series.Present), all.Len()
	for !series.Present(all.Columns[0][end-1]) {
		end--
	}
	all = all.Slice(first, end)
	span.From, span.To = all.Start, all.Time(all.Len()-1)
	for _, signal := range others {
		if slices.Contains(all.Signals, signal) {
			continue
		}
		w.Signals = []series.Signal{signal}
		more, err := source.History(ctx, w, span)
		if err != nil && !errors.Is(err, sources.ErrUnsupported) {
			return Workload{}, fmt.Errorf("%s: %w", w, err)
		}
		all.Signals, all.Columns = append(all.Signals, more.Signals...), append(all.Columns, more.Columns...)
	}
	return Workload{w.Namespace, w.Name, all}, nil
}
