// Package forecast turns a fitted model and live samples into a distribution
// over the coming steps, with quantiles calibrated on its own recent errors.
package forecast

import (
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
)

// farthestReach bounds a quantile, as a multiple of the highest load seen or expected.
// The first burst after a calm is an error of countless widths, and would otherwise set the margin of every later one.
const farthestReach = 2

// Forecast is a distribution for each coming step. Index 0 is the step after Origin.
type Forecast struct {
	Origin  time.Time // the last step seen
	Step    time.Duration
	Mean    []float64
	spread  []model.Spread
	errors  []Errors
	highest float64 // of the samples seen
}

// Certain returns a forecast whose every quantile is its mean.
func Certain(origin time.Time, step time.Duration, means ...float64) *Forecast {
	return &Forecast{Origin: origin, Step: step, Mean: means, spread: make([]model.Spread, len(means)), errors: make([]Errors, len(means))}
}

// Time returns when index h is.
func (f *Forecast) Time(h int) time.Time { return f.Origin.Add(time.Duration(h+1) * f.Step) }

// Quantile returns the load at index h that is not exceeded with probability q,
// for 0 < q < 1.
func (f *Forecast) Quantile(h int, q float64) float64 {
	load := f.spread[h].Load(f.Mean[h], f.errors[h].quantile(q))
	return max(0, min(load, farthestReach*max(f.highest, f.Mean[h])))
}

// Peak returns the highest q quantile of the next steps, as far as the forecast reaches.
func (f *Forecast) Peak(steps int, q float64) float64 {
	peak := 0.0
	for h := range min(steps, len(f.Mean)) {
		peak = max(peak, f.Quantile(h, q))
	}
	return peak
}
