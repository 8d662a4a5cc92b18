package features

import (
	"time"

	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

// cycleHalfLife is in cycles.
const cycleHalfLife = 24

// shortCycle follows what recurs within the day, such as a job on the hour, as
// a departure from the level around it.
type shortCycle struct {
	step, period, phase time.Duration
	profile             *season.Profile
	level, rate         float64
	started             bool
	usualNow            float64
}

func newShortCycle(step, period time.Duration) shortCycle {
	return shortCycle{
		step: step, period: period,
		profile: season.NewProfile(period, step, step, cycleHalfLife),
		rate:    min(1, max(0.1, float64(step)/float64(period))),
	}
}

func (c *shortCycle) advance(now time.Time, v float64) {
	c.phase = (time.Duration(now.UnixNano())%c.period + c.period) % c.period
	c.usualNow, _, _ = c.profile.At(c.phase)
	if !series.Present(v) {
		return
	}
	if !c.started {
		c.started, c.level = true, v
	}
	c.profile.Add(c.phase, v-c.level)
	c.level += c.rate * (v - c.level)
}

func (c *shortCycle) ahead(h int) (mean, deviation float64) {
	mean, deviation, _ = c.profile.At((c.phase + time.Duration(h)*c.step) % c.period)
	return mean, deviation
}
