//go:build e2e

package mainjob

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/shared"
)

const minutesPerDay = 24 * 60

// readTrace returns 16 days of a real load by the minute. It is next to nothing
// around 19:30, and at its highest soon after midnight.
func readTrace(t *testing.T) []float64 {
	workloads, err := ingest.File(shared.Path(t, "traces/crane-2.csv"), ingest.Options{Signal: series.Load})
	harness.Check(t, err)
	return workloads[0].Target().Values
}

// playback is a trace laid on the wall clock, so that sample `now` is the present one.
type playback struct {
	series.Series
	now int
}

// play gives each step the mean of so many minutes of the trace.
func play(trace []float64, minutes int, step time.Duration, fromMinute int) playback {
	p := playback{now: fromMinute / minutes}
	p.Grid = series.Grid{Start: time.Now().UTC().Truncate(step).Add(-time.Duration(p.now) * step), Step: step}
	for stretch := range slices.Chunk(trace, minutes) {
		p.Values = append(p.Values, stat.Mean(stretch, nil))
	}
	return p
}

// index is that of the step in progress: a sample describes the step that ends at its time.
func (p playback) index() int { return min(int(time.Since(p.Start)/p.Step)+1, len(p.Values)-1) }

func (p playback) value() float64 { return p.Values[p.index()] }

// past writes the samples before the present to a file, each changed by convert.
func (p playback) past(t *testing.T, convert func(float64) float64) string {
	var text strings.Builder
	text.WriteString("timestamp,value\n")
	for i, v := range p.Values[:p.now] {
		fmt.Fprintf(&text, "%s,%f\n", p.Time(i).Format(time.RFC3339), convert(v))
	}
	return harness.WriteFile(t, "past.csv", text.String())
}
