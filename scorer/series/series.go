// Package series holds measurements on a regular time grid. A step without a
// measurement is NaN: unknown, never zero.
package series

import (
	"math"
	"slices"
	"time"
)

// Missing marks a step without a measurement.
func Missing() float64 { return math.NaN() }

// Gaps returns n steps without a measurement.
func Gaps(n int) []float64 { return slices.Repeat([]float64{Missing()}, n) }

// Present reports whether v is a usable measurement.
func Present(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Grid places step 0 at Start and each later one Step after the last.
type Grid struct {
	Start time.Time
	Step  time.Duration
}

// Time returns when step i is.
func (g Grid) Time(i int) time.Time { return g.Start.Add(time.Duration(i) * g.Step) }

// Index returns the step nearest to t, which is negative before Start.
func (g Grid) Index(t time.Time) int { return int(t.Sub(g.Start).Round(g.Step) / g.Step) }

// Steps returns how many steps it takes to cover d.
func Steps(d, step time.Duration) int { return int((d + step - 1) / step) }

// Series is one signal on a grid.
type Series struct {
	Grid
	Values []float64
}

// End returns the time of the last step.
func (s Series) End() time.Time { return s.Time(len(s.Values) - 1) }

// Slice returns steps [from, to), sharing their storage.
func (s Series) Slice(from, to int) Series {
	return Series{Grid{s.Time(from), s.Step}, s.Values[from:to:to]}
}

// Count returns how many steps have a measurement.
func (s Series) Count() int {
	n := 0
	for _, v := range s.Values {
		if Present(v) {
			n++
		}
	}
	return n
}

// Mean returns the mean of the measurements, which is missing if there are none.
func (s Series) Mean() float64 {
	sum := 0.0
	for _, v := range s.Values {
		if Present(v) {
			sum += v
		}
	}
	return sum / float64(s.Count())
}

// Peak returns the highest measurement, and at least zero.
func (s Series) Peak() float64 {
	highest := 0.0
	for _, v := range s.Values {
		if Present(v) {
			highest = max(highest, v)
		}
	}
	return highest
}

// Split returns the step just after the first floor(n·fraction) of the n
// samples present, so that Slice(0, Split(f)) is the training part.
func (s Series) Split(fraction float64) int {
	left := int(math.Floor(float64(s.Count())*fraction + 1e-9))
	for i, v := range s.Values {
		if left <= 0 {
			return i
		}
		if Present(v) {
			left--
		}
	}
	return len(s.Values)
}

// Samples returns the steps that have a measurement.
func (s Series) Samples() []Sample {
	samples := make([]Sample, 0, len(s.Values))
	for i, v := range s.Values {
		if Present(v) {
			samples = append(samples, Sample{s.Time(i).UnixMilli(), v})
		}
	}
	return samples
}
