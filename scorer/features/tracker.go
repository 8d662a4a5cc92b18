// Package features sums up the past of a series for the boosted model. Training
// and prediction both read it from one Tracker, which sees each sample only once
// and in order, so no feature can hold the future.
package features

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	lags = 10
	// tiny keeps a series of zeros from being divided by.
	tiny = 1e-12
)

// Half-lives, in steps.
var (
	levelRates  = rates(3, 10, 40, 240)
	changeRates = rates(2, 10, 60, 1000)
	peakRates   = rates(5, 30, 240, 3000)
)

func rates(halfLives ...float64) (r [4]float64) {
	for i, h := range halfLives {
		r[i] = 1 - math.Exp2(-1/h)
	}
	return r
}

// Tracker follows one series.
type Tracker struct {
	step  time.Duration
	clock season.Clock
	wall  time.Duration
	seen  float64

	recent  [lags]float64 // newest first; a gap repeats the last value
	levels  [4]float64    // moving averages
	changes [4]float64    // moving averages of the absolute change in a step
	peaks   [4]float64    // highs that sink towards the load
	rises   [4]float64    // the largest rises over three steps, fading

	days  earlierDays
	cycle shortCycle
}

// NewTracker returns a tracker that has seen nothing. cycle is a period of the
// series other than a day or a week.
func NewTracker(step time.Duration, zone *time.Location, horizon int, cycle time.Duration) *Tracker {
	return &Tracker{step: step, clock: season.NewClock(zone), days: newEarlierDays(step, zone, horizon), cycle: newShortCycle(step, cycle)}
}

// Observe takes the next step, whose value may be missing.
func (t *Tracker) Observe(now time.Time, v float64) {
	t.wall = t.clock.Wall(now)
	t.days.advance(now, t.wall, v)
	t.cycle.advance(now, v)
	if !series.Present(v) {
		copy(t.recent[1:], t.recent[:])
		return
	}
	if t.seen++; t.seen == 1 {
		for i := range t.recent {
			t.recent[i] = v
		}
	}
	change, rise := math.Abs(v-t.recent[0]), max(0, v-t.recent[2])
	copy(t.recent[1:], t.recent[:])
	t.recent[0] = v
	// Until an average has seen its half-life, it is a plain mean.
	plain := 1 / t.seen
	for i := range t.levels {
		t.levels[i] += max(plain, levelRates[i]) * (v - t.levels[i])
		t.changes[i] += max(plain, changeRates[i]) * (change - t.changes[i])
		t.peaks[i] = max(v, t.peaks[i]+peakRates[i]*(v-t.peaks[i]))
		t.rises[i] = max(rise, t.rises[i]*(1-peakRates[i]))
	}
}

// Last returns the last value seen.
func (t *Tracker) Last() float64 { return t.recent[0] }

// Scale returns the size of a usual change just now. It is never zero, and is
// the unit in which trees see the series, so they carry over to any level.
func (t *Tracker) Scale() float64 {
	return 0.15*t.changes[0] + 0.4*t.changes[1] + 0.35*t.changes[2] + 0.1*t.changes[3] + 0.002*math.Abs(t.levels[0]) + tiny
}
