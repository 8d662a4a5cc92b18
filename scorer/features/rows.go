package features

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/season"
)

// Moves are guesses at the change from the last value, in the series' unit, for a linear model to weigh.
type Moves [len(MoveNames)]float64

// Context is the situation around a guess, mostly in units of Scale, for trees to split on.
type Context [len(ContextNames)]float32

// Risks are reasons, never negative and in the series' unit, to expect load above the mean.
type Risks [17]float64

// MoveNames says what each of Moves is a move towards.
var MoveNames = [...]string{
	"1 step ago", "2 steps ago", "3 steps ago", "4 steps ago", "5 steps ago", "6 steps ago", "7 steps ago", "8 steps ago", "9 steps ago",
	"shortest average", "short average", "long average", "longest average",
	"short cycle's level", "short cycle's change",
	"usual change", "usual change, scaled to today", "usual load", "usual load plus recent surprise", "usual load plus lasting surprise",
	"yesterday's change", "last week's change", "usual load around then",
}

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

// Moves fills m.
func (a *Ahead) Moves(m *Moves) {
	last := a.recent[0]
	for i, v := range a.recent[1:] {
		m[i] = v - last
	}
	rest := m[lags-1:]
	for i, level := range a.levels {
		rest[i] = level - last
	}
	rest[4] = a.cycle.level + a.cycleMean - last
	rest[5] = a.cycleMean - a.cycle.usualNow
	daily := (*[8]float64)(rest[6:])
	now := a.days.ahead(0)
	if !now.known || !a.usual.known {
		clear(daily[:])
		return
	}
	change := a.usual.middle - now.middle
	*daily = [...]float64{
		change,
		change * (a.levels[0] - now.middle) / (math.Abs(a.levels[0]) + math.Abs(now.middle) + tiny),
		a.usual.middle - last,
		a.near.middle + a.days.surprise[0] - last,
		a.wide.middle + a.days.surprise[1] - last,
		a.days.since(1, a.h, change),
		a.days.since(7, a.h, change),
		a.wide.middle - last,
	}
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
