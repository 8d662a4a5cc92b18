package features

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/season"
)

// Context is the situation around a guess, mostly in units of Scale, for trees to split on.
type Context [len(ContextNames)]float32

// Risks are reasons, never negative and in the series' unit, to expect load above the mean.
type Risks [17]float64

// ContextNames says what each of Context is.
var ContextNames = [...]string{
	"steps ahead", "guess", "guess in usual changes", "hour of day", "minute of hour",
	"last value", "last change", "change over 3 steps",
	"shortest average", "short average", "long average", "longest average",
	"shortest unrest", "long unrest", "longest unrest",
	"shortest peak", "short peak", "longest peak", "recent largest rise", "lasting largest rise",
	"short cycle's level", "short cycle's deviation",
	"usual load", "earlier days' high", "earlier days' high around then",
	"earlier days' largest rise", "earlier days' second largest rise", "usual rise", "usual rise around then", "steepest usual rise around then",
}

// Ahead is the tracker's view of one coming step. It is valid until the next Observe.
type Ahead struct {
	*Tracker
	h                         int
	usual                     *usual
	near, wide                stretch
	cycleMean, cycleDeviation float64
}

// Ahead returns the view of the step h after the last one seen, from 1 to the horizon.
func (t *Tracker) Ahead(h int) Ahead {
	a := Ahead{Tracker: t, h: h, usual: t.days.ahead(h), near: t.days.around(h, t.days.reach/6), wide: t.days.around(h, t.days.reach)}
	a.cycleMean, a.cycleDeviation = t.cycle.ahead(h)
	return a
}

// Context fills c for the linear model's guess.
func (a *Ahead) Context(c *Context, guess float64) {
	per := 1 / a.Scale()
	off := func(v float64) float32 { return float32((v - guess) * per) }
	size := func(v float64) float32 { return float32(v * per) }
	most, second := a.days.change(a.h)
	wall := a.wall + time.Duration(a.h)*a.step
	*c = Context{
		float32(a.h), float32(guess), size(guess), float32((wall % season.Day).Hours()), float32((wall % season.Hour).Minutes()),
		off(a.recent[0]), size(a.recent[0] - a.recent[1]), size(a.recent[0] - a.recent[3]),
		off(a.levels[0]), off(a.levels[1]), off(a.levels[2]), off(a.levels[3]),
		size(a.changes[0]), size(a.changes[2]), size(a.changes[3]),
		off(a.peaks[0]), off(a.peaks[1]), off(a.peaks[3]), size(a.rises[1]), size(a.rises[2]),
		off(a.cycle.level + a.cycleMean), size(a.cycleDeviation),
		off(a.usual.middle), off(a.near.high), off(a.wide.high),
		size(most), size(second), size(a.near.rise), size(a.wide.rise), size(a.wide.steepest),
	}
}

// Risks fills r for a forecast of mean that is expected to miss by usualError, which comes first.
func (a *Ahead) Risks(r *Risks, mean, usualError float64) {
	above := func(v float64) float64 { return max(0, v-mean) }
	most, second := a.days.change(a.h)
	*r = Risks{
		usualError, a.changes[0], a.changes[2], a.changes[3], mean,
		above(a.peaks[0]), above(a.peaks[1]), above(a.peaks[2]), above(a.peaks[3]),
		above(a.near.high), above(a.wide.high), most, second, a.wide.rise, a.near.rise,
		a.cycleDeviation, math.Abs(mean - a.levels[0]),
	}
}

// Ceiling returns the most that the load is known to reach, and at least a tenth above mean.
func (a *Ahead) Ceiling(mean float64) float64 { return max(a.peaks[3], a.wide.high, 1.1*mean) }
