// Package inspect describes the series in a file: their span, step, gaps, seasonality and shape.
package inspect

import (
	"math"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	sparkWidth = 60
	// sparseness is how many steps for each sample a series may span and still be laid out.
	sparseness = 1000
)

// Report describes a file.
type Report struct {
	Format string   `json:"format"`
	Notes  []string `json:"notes,omitempty"`
	Series []Series `json:"series"`
}

// Series describes the valid samples of one series as read, and how they fall on a grid.
type Series struct {
	Name        string     `json:"name"`
	Unit        files.Unit `json:"unit,omitempty"`
	Samples     int        `json:"samples"`
	Start       time.Time  `json:"start"`
	End         time.Time  `json:"end"`
	StepSeconds float64    `json:"stepSeconds"`
	Sum         float64    `json:"sum"`
	Min         float64    `json:"min"`
	Mean        float64    `json:"mean"`
	Max         float64    `json:"max"`

	Problem           string    `json:"problem,omitempty"` // why there is no grid, and so none of the rest
	Merged            int       `json:"merged"`            // samples that share a step with an earlier one
	Gaps              int       `json:"gaps"`
	MissingSteps      int       `json:"missingSteps"`
	LongestGapSeconds float64   `json:"longestGapSeconds,omitempty"`
	LongestGapStart   time.Time `json:"longestGapStart,omitzero"`
	Seasons           []Season  `json:"seasonality,omitempty"`
	Sparkline         string    `json:"sparkline,omitempty"`
}

// Season is a cycle that a series follows.
type Season struct {
	Period      string  `json:"period"`
	Correlation float64 `json:"correlation"` // with itself one period earlier
}

// File describes each series of a file.
func File(file *files.File) Report {
	report := Report{Format: file.Format, Notes: file.Notes}
	for _, s := range file.Series {
		report.Series = append(report.Series, describe(s))
	}
	return report
}

func describe(s files.Series) Series {
	first, last := s.Samples[0], s.Samples[len(s.Samples)-1]
	d := Series{Name: s.Name, Unit: s.Unit, Samples: len(s.Samples), Start: first.Time(), End: last.Time(), Min: first.Value, Max: first.Value}
	for _, sample := range s.Samples {
		d.Sum, d.Min, d.Max = d.Sum+sample.Value, min(d.Min, sample.Value), max(d.Max, sample.Value)
	}
	d.Sum = max(-math.MaxFloat64, min(d.Sum, math.MaxFloat64)) // JSON has no infinity
	d.Mean = d.Sum / float64(d.Samples)

	step, err := series.InferStep(s.Samples)
	d.StepSeconds = step.Seconds()
	if err == nil && float64(last.UnixMilli-first.UnixMilli) > sparseness*float64(d.Samples)*float64(step.Milliseconds()) {
		d.Problem = "nearly all steps are empty: look for a stray timestamp"
		return d
	}
	grid, err := series.Resample(s.Samples, step, series.Average)
	if err != nil {
		d.Problem = err.Error()
		return d
	}
	d.Merged, d.Seasons, d.Sparkline = d.Samples-grid.Count(), seasons(grid), sparkline(grid.Values)
	d.countGaps(grid)
	return d
}

func (d *Series) countGaps(s series.Series) {
	run := 0
	for i, v := range s.Values {
		if series.Present(v) {
			run = 0
			continue
		}
		if run, d.MissingSteps = run+1, d.MissingSteps+1; run == 1 {
			d.Gaps++
		}
		if seconds := float64(run) * s.Step.Seconds(); seconds > d.LongestGapSeconds {
			d.LongestGapSeconds, d.LongestGapStart = seconds, s.Time(i+1-run)
		}
	}
}

// seasons keeps a period if the series is more like itself after it than after
// a shorter time, which a mere trend is not.
func seasons(s series.Series) (found []Season) {
	const leastCorrelation, leastLead = 0.3, 0.05
	for _, cycle := range []struct {
		name            string
		period, shorter time.Duration
	}{{"hourly", season.Hour, season.Hour / 2}, {"daily", season.Day, season.Day / 2}, {"weekly", season.Week, 3 * season.Day}} {
		lag, shorter := int(cycle.period/s.Step), int(cycle.shorter/s.Step)
		if shorter < 2 || len(s.Values) < 2*lag {
			continue
		}
		if r := correlation(s.Values, lag); r >= leastCorrelation && r >= correlation(s.Values, shorter)+leastLead {
			found = append(found, Season{cycle.name, r})
		}
	}
	return found
}

func correlation(values []float64, lag int) float64 {
	const mostPairs = 100_000
	var now, before []float64
	for i := lag; i < len(values); i += len(values)/mostPairs | 1 {
		if series.Present(values[i]) && series.Present(values[i-lag]) {
			now, before = append(now, values[i]), append(before, values[i-lag])
		}
	}
	if len(now) < 8 {
		return math.NaN()
	}
	return stat.Correlation(now, before, nil)
}

// sparkline draws the mean of each stretch, and a space where there is no sample.
func sparkline(values []float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	means := make([]float64, min(len(values), sparkWidth))
	low, high := math.Inf(1), math.Inf(-1)
	for i := range means {
		sum, count := 0.0, 0.0
		for _, v := range values[i*len(values)/len(means) : (i+1)*len(values)/len(means)] {
			if series.Present(v) {
				sum, count = sum+v, count+1
			}
		}
		if means[i] = sum / count; series.Present(means[i]) {
			low, high = min(low, means[i]), max(high, means[i])
		}
	}
	var line strings.Builder
	for _, mean := range means {
		switch height := (mean - low) / (high - low); {
		case !series.Present(mean):
			line.WriteByte(' ')
		case !series.Present(height):
			line.WriteRune(bars[0])
		default:
			line.WriteRune(bars[int(math.Round(height*float64(len(bars)-1)))])
		}
	}
	return line.String()
}
