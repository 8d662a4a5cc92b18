package plan

import (
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// PeakWindow is how long a count is remembered as the recent peak.
	PeakWindow = 24 * time.Hour
	day        = 24 * time.Hour
	// comparedDays is how many days the comparison spans, the present one included.
	comparedDays = 7
	gibibyte     = 1 << 30
)

// Sizing is how a workload was sized in one step, really or by Foresail's decisions.
type Sizing struct {
	Asked, Ready int
	Memory       float64 // bytes requested, over all pods
	Kills        int
}

// Ledger keeps the rolling comparison and the recent peak. It ages by the steps
// that it is given, not by the clock.
type Ledger struct {
	Days  []Day
	Hours []Hour
}

// Day is up to a day of the comparison.
type Day struct {
	Start            time.Time
	Length           time.Duration
	Load             float64
	Foresail, Actual Totals
}

// Totals are sums over the steps of a Day.
type Totals struct {
	ReplicaHours, Unserved, MemoryGiBHours float64
	Kills                                  int
}

// Hour is the highest count of up to an hour.
type Hour struct {
	Length time.Duration
	Peak   int
}

// Add accounts for the step that ends at t. Load may be missing and capacity zero.
func (l *Ledger) Add(t time.Time, step time.Duration, load, capacity float64, foresail, actual Sizing) {
	if len(l.Days) == 0 || l.Days[len(l.Days)-1].Length >= day {
		l.Days = append(l.Days[max(0, len(l.Days)-comparedDays+1):], Day{Start: t.Add(-step)})
	}
	if !series.Present(load) || capacity <= 0 {
		load = 0
	}
	today := &l.Days[len(l.Days)-1]
	today.Length += step
	today.Load += load
	today.Foresail.add(step, load, capacity, foresail)
	today.Actual.add(step, load, capacity, actual)

	l.Saw(actual.Asked)
	l.Hours[len(l.Hours)-1].Length += step
}

func (t *Totals) add(step time.Duration, load, capacity float64, s Sizing) {
	t.ReplicaHours += float64(s.Asked) * step.Hours()
	t.Unserved += max(0, load-float64(s.Ready)*capacity)
	t.MemoryGiBHours += s.Memory / gibibyte * step.Hours()
	t.Kills += s.Kills
}

// Saw notes a count that the workload had.
func (l *Ledger) Saw(count int) {
	if len(l.Hours) == 0 || l.Hours[len(l.Hours)-1].Length >= time.Hour {
		l.Hours = append(l.Hours[max(0, len(l.Hours)-int(PeakWindow/time.Hour)):], Hour{})
	}
	hour := &l.Hours[len(l.Hours)-1]
	hour.Peak = max(hour.Peak, count)
}

// Peak returns the highest count within PeakWindow.
func (l *Ledger) Peak() int {
	peak := 0
	for _, hour := range l.Hours {
		peak = max(peak, hour.Peak)
	}
	return peak
}

// Comparison returns the totals of the last week, or nil before the first step.
func (l *Ledger) Comparison() *v1alpha1.Comparison {
	if len(l.Days) == 0 {
		return nil
	}
	return &v1alpha1.Comparison{
		Since:    metav1.NewTime(l.Days[0].Start),
		Foresail: l.outcome(func(d *Day) Totals { return d.Foresail }),
		Actual:   l.outcome(func(d *Day) Totals { return d.Actual }),
	}
}

func (l *Ledger) outcome(side func(*Day) Totals) v1alpha1.Outcome {
	var sum Totals
	load := math.SmallestNonzeroFloat64
	for i := range l.Days {
		totals := side(&l.Days[i])
		load += l.Days[i].Load
		sum.ReplicaHours += totals.ReplicaHours
		sum.Unserved += totals.Unserved
		sum.MemoryGiBHours += totals.MemoryGiBHours
		sum.Kills += totals.Kills
	}
	return v1alpha1.Outcome{
		ReplicaHours:     Round(sum.ReplicaHours),
		ShortfallPercent: Round(100 * sum.Unserved / load),
		MemoryGiBHours:   Round(sum.MemoryGiBHours),
		Kills:            int32(sum.Kills),
	}
}
