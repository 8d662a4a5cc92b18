package series

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// MaxSteps bounds a series, so that one stray timestamp cannot take all memory.
const MaxSteps = 20_000_000

// Sample is one measurement as it was read.
type Sample struct {
	UnixMilli int64
	Value     float64
}

// Time returns when the sample was taken, in UTC.
func (s Sample) Time() time.Time { return time.UnixMilli(s.UnixMilli).UTC() }

// Merge says how samples that fall in one step are combined.
type Merge int

// The ways to merge.
const (
	Average Merge = iota
	Peak
)

// ErrNoStep means that the samples are too few to show a step.
var ErrNoStep = errors.New("fewer than two samples with different times")

// InferStep returns the usual distance between samples, which must be in time
// order. Jitter is rounded away.
func InferStep(samples []Sample) (time.Duration, error) {
	gaps := make([]int64, 0, len(samples))
	for i := 1; i < len(samples); i++ {
		if gap := samples[i].UnixMilli - samples[i-1].UnixMilli; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0, ErrNoStep
	}
	slices.Sort(gaps)
	middle := (len(gaps) - 1) / 2
	median := time.Duration(gaps[middle]) * time.Millisecond
	if gaps[len(gaps)/10] == gaps[middle] && gaps[len(gaps)*3/4] == gaps[middle] {
		return median, nil
	}
	// Extra samples split steps in two, which pulls the median below the real step.
	for i, quarter := middle, len(gaps)/4; quarter > 1 && i+quarter < len(gaps) && gaps[i] < 2*gaps[middle]; i++ {
		if gaps[i] == gaps[i+quarter] && gaps[i]%1000 == 0 && gaps[i] > gaps[middle]+gaps[middle]/20 {
			return time.Duration(gaps[i]) * time.Millisecond, nil
		}
	}
	for _, unit := range []time.Duration{time.Hour, time.Minute, 5 * time.Second, time.Second} {
		if round := median.Round(unit); (round - median).Abs() <= median/50 {
			return round, nil
		}
	}
	return median, nil
}

// Resample puts samples, which must be in time order, on a grid that starts at
// the first of them, so a regular input keeps its own timestamps. Each sample
// goes to the nearest step. A step of zero is inferred.
func Resample(samples []Sample, step time.Duration, merge Merge) (Series, error) {
	if step == 0 {
		var err error
		if step, err = InferStep(samples); err != nil {
			return Series{}, err
		}
	}
	if len(samples) == 0 {
		return Series{}, errors.New("no samples")
	}
	width := step.Milliseconds()
	if width <= 0 {
		return Series{}, fmt.Errorf("a step of %s is below the least of 1ms", step)
	}
	first, last := samples[0], samples[len(samples)-1]
	index := func(s Sample) int64 { return (s.UnixMilli - first.UnixMilli + width/2) / width }
	if n := index(last); n < 0 || n >= MaxSteps {
		return Series{}, fmt.Errorf("%s to %s at a step of %s is more than the limit of %d steps: look for a stray timestamp, or use a longer step",
			first.Time().Format(time.RFC3339), last.Time().Format(time.RFC3339), step, MaxSteps)
	}
	values := Gaps(int(index(last)) + 1)
	merged := 0.0
	for _, s := range samples {
		switch v := &values[index(s)]; {
		case !Present(s.Value):
		case !Present(*v):
			*v, merged = s.Value, 1
		case merge == Peak:
			*v = max(*v, s.Value)
		default:
			merged++
			*v += (s.Value - *v) / merged
		}
	}
	return Series{Grid{first.Time(), step}, values}, nil
}
