package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// MaxSignals is the most signals that one workload can have in a day.
	MaxSignals = 256
	// MaxCells is the most timestamps times signals that one object can hold.
	MaxCells = 4 << 20

	milliPerDay = 24 * 60 * 60 * 1000
	// endOfTime is the start of the year 10000, whose days would not sort by name.
	endOfTime = 253402300800000
)

// Samples is the history of one workload, by signal. What this package returns
// is in time order, with one sample a time and no missing values.
type Samples map[series.Signal][]series.Sample

// FromFrame returns the steps of frame that have a measurement.
func FromFrame(frame series.Frame) Samples {
	s := Samples{}
	for c, signal := range frame.Signals {
		s[signal] = frame.Column(c).Samples()
	}
	return s
}

// Count returns the number of samples over all signals.
func (s Samples) Count() (n int) {
	for _, samples := range s {
		n += len(samples)
	}
	return n
}

// Signals returns the signals in alphabetical order.
func (s Samples) Signals() []series.Signal { return slices.Sorted(maps.Keys(s)) }

// Series puts one signal on a grid, where gaps are missing values. A step of zero is inferred.
func (s Samples) Series(signal series.Signal, step time.Duration) (series.Series, error) {
	resampled, err := series.Resample(s[signal], step, signal.Merge())
	if err != nil {
		return series.Series{}, fmt.Errorf("history of %s: %w", signal, err)
	}
	return resampled, nil
}

// Extend adds later's samples after those of s.
func (s Samples) Extend(later Samples) {
	for signal, samples := range later {
		s[signal] = append(s[signal], samples...)
	}
}

// Validate reports a signal or a time that cannot be stored.
func (s Samples) Validate() error {
	if len(s) > MaxSignals {
		return ErrTooLarge
	}
	for signal, samples := range s {
		if err := workload.ValidateSignal(signal); err != nil {
			return err
		}
		for _, sample := range samples {
			if sample.UnixMilli < 0 || sample.UnixMilli >= endOfTime {
				return fmt.Errorf("%s has a sample at %s, outside the years 1970 to 9999", signal, sample.Time().Format(time.RFC3339))
			}
		}
	}
	return nil
}

// byDay returns a tidy copy of s, split by UTC day.
func (s Samples) byDay() map[day]Samples {
	days := map[day]Samples{}
	for signal, samples := range s {
		for rest := tidy(slices.Clone(samples)); len(rest) > 0; {
			d := day(rest[0].UnixMilli / milliPerDay)
			n := search(rest, int64(d+1)*milliPerDay)
			if days[d] == nil {
				days[d] = Samples{}
			}
			days[d][signal], rest = rest[:n:n], rest[n:]
		}
	}
	return days
}

func (s Samples) within(d day) bool {
	for _, samples := range s {
		if slices.ContainsFunc(samples, func(s series.Sample) bool { return day(s.UnixMilli/milliPerDay) != d }) {
			return false
		}
	}
	return true
}

// without returns the samples of s that stored lacks or has another value for,
// and whether there are any of the second sort. Both must be tidy.
func (s Samples) without(stored Samples) (changed Samples, corrects bool) {
	changed = Samples{}
	for signal, samples := range s {
		old := stored[signal]
		for _, sample := range samples {
			for len(old) > 0 && old[0].UnixMilli < sample.UnixMilli {
				old = old[1:]
			}
			if len(old) == 0 || old[0] != sample {
				changed[signal] = append(changed[signal], sample)
				corrects = corrects || len(old) > 0 && old[0].UnixMilli == sample.UnixMilli
			}
		}
	}
	return changed, corrects
}

// tidy drops missing values and sorts, in place. Of samples with one time it keeps the last.
func tidy(samples []series.Sample) []series.Sample {
	samples = slices.DeleteFunc(samples, func(s series.Sample) bool { return !series.Present(s.Value) })
	byTime := func(a, b series.Sample) int { return cmp.Compare(a.UnixMilli, b.UnixMilli) }
	if !slices.IsSortedFunc(samples, byTime) {
		slices.SortStableFunc(samples, byTime)
	}
	kept := samples[:0]
	for i, sample := range samples {
		if i+1 == len(samples) || samples[i+1].UnixMilli != sample.UnixMilli {
			kept = append(kept, sample)
		}
	}
	return kept
}

// search returns the index of the first sample at or after unixMilli.
func search(samples []series.Sample, unixMilli int64) int {
	i, _ := slices.BinarySearchFunc(samples, unixMilli, func(s series.Sample, t int64) int { return cmp.Compare(s.UnixMilli, t) })
	return i
}
