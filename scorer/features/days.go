package features

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

// usual is what happened at one time of day over the last week. Values are NaN when nothing is known.
type usual struct {
	days         [7]float32
	middle, high float64 // the mean without the extremes, and the highest
	rise         float64 // mean rise over the three steps before
	known        bool
}

// earlierDays holds what is usual for each step from reach before now to reach after the horizon.
type earlierDays struct {
	step           time.Duration
	clock          season.Clock
	week           *season.Days
	reach, horizon int
	ring           []usual
	at             int
	// surprise is how far above the usual the load has been, lately and for longer.
	surprise [2]float64
}

func newEarlierDays(step time.Duration, zone *time.Location, horizon int) earlierDays {
	reach := min(max(int(12*time.Minute/step), 1), 12)
	size := 8
	for size <= horizon+2*reach+3 {
		size *= 2
	}
	return earlierDays{step: step, clock: season.NewClock(zone), week: season.NewDays(step), reach: reach, horizon: horizon, ring: make([]usual, size)}
}

func (e *earlierDays) ahead(steps int) *usual { return &e.ring[(e.at+steps)&(len(e.ring)-1)] }

func (e *earlierDays) advance(now time.Time, wall time.Duration, v float64) {
	e.at++
	far := e.horizon + e.reach
	e.ahead(far).fill(e.week.Before(e.clock.Wall(now.Add(time.Duration(far)*e.step))), e.ahead(far-3))
	if !series.Present(v) {
		return
	}
	e.week.Set(wall, v)
	if u := e.ahead(0); u.known {
		e.surprise[0] += levelRates[0] * (v - u.middle - e.surprise[0])
		e.surprise[1] += levelRates[2] * (v - u.middle - e.surprise[1])
	}
}

func (u *usual) fill(days [7]float32, before *usual) {
	var sum, n, rise float64
	low, high := math.Inf(1), math.Inf(-1)
	for d, day := range days {
		v := float64(day)
		if math.IsNaN(v) {
			continue
		}
		sum, n = sum+v, n+1
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		if up := float64(day - before.days[d]); before.known && up > 0 {
			rise += up
		}
	}
	*u = usual{days: days, known: n > 0}
	if !u.known {
		return
	}
	u.high, u.rise = high, rise/n
	if n > 2 {
		sum, n = sum-low-high, n-2
	}
	u.middle = sum / n
}

// stretch is what is usual around one step.
type stretch struct{ middle, high, rise, steepest float64 }

func (e *earlierDays) around(h, reach int) (s stretch) {
	n := 0.0
	for k := h - reach; k <= h+reach; k++ {
		if u := e.ahead(k); u.known {
			n++
			s.middle += u.middle
			s.rise += u.rise
			if u.high > s.high {
				s.high = u.high
			}
			if u.rise > s.steepest {
				s.steepest = u.rise
			}
		}
	}
	n = max(n, 1)
	s.middle, s.rise = s.middle/n, s.rise/n
	return s
}

// change returns the most and the second most that the load rose from now to h on earlier days.
func (e *earlierDays) change(h int) (most, second float64) {
	from, to := e.ahead(0), e.ahead(h)
	if !from.known || !to.known {
		return 0, 0
	}
	for d := range to.days {
		if up := float64(to.days[d] - from.days[d]); up > most {
			most, second = up, most
		} else if up > second {
			second = up
		}
	}
	return most, second
}
