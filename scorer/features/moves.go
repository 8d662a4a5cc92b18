package features

import "math"

// Moves are guesses at the change from the last value, in the series' unit, for a linear model to weigh.
type Moves [len(MoveNames)]float64

// MoveNames says what each of Moves is a move towards.
var MoveNames = [...]string{
	"1 step ago", "2 steps ago", "3 steps ago", "4 steps ago", "5 steps ago", "6 steps ago", "7 steps ago", "8 steps ago", "9 steps ago",
	"shortest average", "short average", "long average", "longest average",
	"short cycle's level", "short cycle's change",

	"1 step ago, when busy", "2 steps ago, when busy", "4 steps ago, when busy",
	"fall over 1 step, when busy", "fall over 2 steps, when busy", "fall over 4 steps, when busy",
	"shortest average, when busy", "short average, when busy", "long average, when busy", "shortest peak, when busy",

	"usual change", "usual change, scaled to today", "usual load", "usual load plus recent surprise",
	"usual load plus lasting surprise", "usual load around then", "yesterday's change", "last week's change",
}

// Moves fills m.
func (a *Ahead) Moves(m *Moves) {
	last := a.recent[0]
	for i, v := range a.recent[1:] {
		m[i] = v - last
	}
	averages := m[lags-1:]
	for i, level := range a.levels {
		averages[i] = level - last
	}
	averages[4], averages[5] = a.cycle.level+a.cycleMean-last, a.cycleMean-a.cycle.usualNow

	// Near its peak a load moves differently: a crowd has momentum, above all when it leaves.
	busy := a.levels[0] / (a.levels[0] + a.peaks[3] + tiny)
	whenBusy := averages[6:]
	for i, move := range [...]float64{
		m[0], m[1], m[3], max(0, m[0]), max(0, m[1]), max(0, m[3]),
		averages[0], averages[1], averages[2], a.peaks[0] - last,
	} {
		whenBusy[i] = busy * move
	}
	*(*[8]float64)(whenBusy[10:]) = a.dailyMoves()
}

func (a *Ahead) dailyMoves() [8]float64 {
	last, now := a.recent[0], a.days.ahead(0)
	if !now.known || !a.usual.known {
		return [8]float64{}
	}
	change, alike := a.usual.middle-now.middle, a.likeness(now.middle)
	onDay := func(daysAgo int) float64 {
		from := float64(now.days[daysAgo-1])
		if move := float64(a.usual.days[daysAgo-1]) - from; !math.IsNaN(move) {
			return move * a.likeness(from)
		}
		return change * alike
	}
	return [...]float64{
		alike * change,
		alike * change * (a.levels[0] - now.middle) / (math.Abs(a.levels[0]) + math.Abs(now.middle) + tiny),
		alike * (a.usual.middle - last),
		alike * (a.near.middle + a.days.surprise[0] - last),
		alike * (a.wide.middle + a.days.surprise[1] - last),
		alike * (a.wide.middle - last),
		onDay(1), onDay(7),
	}
}

// likeness is 1 for a day whose load was then as it is now, and falls towards 0
// as they differ: last night's match says nothing about a quiet evening.
func (a *Ahead) likeness(then float64) float64 {
	noise := 3 * a.Scale()
	now, then := math.Abs(a.levels[0])+noise, math.Abs(then)+noise
	ratio := min(now, then) / max(now, then)
	return ratio * ratio
}
