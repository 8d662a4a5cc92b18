package sources

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// chunkSteps keeps a request far below Prometheus's 11,000 points, and light on the server.
	chunkSteps = 2880
	// leastChunkSteps is where halving a chunk that the server finds too heavy stops.
	leastChunkSteps = 90
)

// chunkReader reads one signal over a span short enough for one request.
type chunkReader func(ctx context.Context, w Workload, signal series.Signal, span Span, into *columns) error

// columns collects a workload's history.
type columns struct {
	grid   series.Grid
	steps  int
	values map[series.Signal][]float64
}

func (c *columns) set(signal series.Signal, at time.Time, v float64) {
	i := c.grid.Index(at)
	if i < 0 || i >= c.steps || !usable(v) {
		return
	}
	if c.values[signal] == nil {
		c.values[signal] = series.Gaps(c.steps)
	}
	c.values[signal][i] = v
}

func readHistory(ctx context.Context, w Workload, span Span, read chunkReader) (series.Frame, error) {
	whole := w
	whole.Uncounted = nil
	frame, err := readFrame(ctx, whole, span, read)
	load := slices.Index(frame.Signals, series.Load)
	if err != nil || load < 0 || len(w.Uncounted) == 0 || w.Measured(series.Load) != series.CPU {
		return frame, err
	}
	w.Signals = []series.Signal{series.Load}
	counted, err := readFrame(ctx, w, span, read)
	if frame.Columns[load] = series.Gaps(frame.Len()); counted.Len() > 0 {
		frame.Columns[load] = counted.Columns[0]
	}
	return frame, err
}

// readFrame leaves w.Uncounted out of every signal.
func readFrame(ctx context.Context, w Workload, span Span, read chunkReader) (series.Frame, error) {
	grid, steps, err := span.grid()
	if err != nil {
		return series.Frame{}, err
	}
	history := &columns{grid, steps, map[series.Signal][]float64{}}
	for i, signal := range w.Needs() {
		for from, size := 0, chunkSteps; from < steps; {
			to := min(from+size, steps)
			err := read(ctx, w, signal, Span{grid.Time(from), grid.Time(to - 1), span.Step}, history)
			switch {
			case err == nil:
				from = to
			case i > 0 && errors.Is(err, ErrUnsupported):
				from = steps
			case refusedWith(err, http.StatusUnprocessableEntity) && to-from > leastChunkSteps:
				size = (to - from) / 2
			default:
				return series.Frame{}, err
			}
		}
	}
	return history.frame(w), nil
}

// frame puts the signals in the order asked for, each before those of its containers.
func (c *columns) frame(w Workload) series.Frame {
	if load := c.values[w.Measured(series.Load)]; load != nil {
		c.values[series.Load] = slices.Clone(load)
	}
	frame := series.Frame{Grid: c.grid}
	found := slices.Sorted(maps.Keys(c.values))
	for _, asked := range w.Signals {
		for _, signal := range found {
			if (signal == asked || signal.Kind() == asked) && !slices.Contains(frame.Signals, signal) {
				frame.Signals, frame.Columns = append(frame.Signals, signal), append(frame.Columns, c.values[signal])
			}
		}
	}
	return frame
}

// guessWindow is how far to look back for a step's samples when it is not known how often they are taken.
func guessWindow(step time.Duration) time.Duration { return max(step, min(4*step, 2*time.Minute)) }
