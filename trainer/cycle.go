package trainer

import (
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	cycleHistory                = 6000 // steps
	shortestCycle, longestCycle = 4, 720
	// clearlyBetter is the gain in autocorrelation for which the hour is given up.
	clearlyBetter = 0.15
)

// shortCycle returns the period within a day at which the changes of s repeat.
// Most timers divide the hour, so that is the answer unless another is clearly better.
func shortCycle(s series.Series) time.Duration {
	values := s.Values[max(0, len(s.Values)-cycleHistory):]
	changes := make([]float64, len(values))
	for i := 1; i < len(values); i++ {
		if change := values[i] - values[i-1]; series.Present(change) {
			changes[i] = change
		}
	}
	power := floats.Dot(changes, changes)
	correlation := func(lag int) float64 {
		if lag >= len(changes) {
			return 0
		}
		return floats.Dot(changes[lag:], changes[:len(changes)-lag]) / power
	}
	// A true cycle shows again after two periods; momentum and chance do not.
	strength := func(lag int) float64 { return min(correlation(lag), correlation(2*lag)) }

	best := max(season.Hour, s.Step)
	toBeat := max(0, strength(series.Steps(best, s.Step))) + clearlyBetter
	for lag := shortestCycle; lag <= min(longestCycle, len(changes)/4) && time.Duration(lag)*s.Step < season.Day; lag++ {
		if correlation(lag) > toBeat && strength(lag) > toBeat {
			best, toBeat = time.Duration(lag)*s.Step, strength(lag)
		}
	}
	return best
}
