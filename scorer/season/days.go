package season

import (
	"math"
	"slices"
	"time"
)

// Days is the last week of a series, by wall time. A gap leaves the week before showing.
type Days struct {
	step   time.Duration
	perDay int
	values []float32
}

// NewDays returns an empty week for a series of that step.
func NewDays(step time.Duration) *Days {
	perDay := int((Day + step - 1) / step)
	return &Days{step, perDay, slices.Repeat([]float32{float32(math.NaN())}, 7*perDay)}
}

func (d *Days) index(wall time.Duration) int { return int(wall/Day)*d.perDay + int(wall%Day/d.step) }

// Set takes the sample v at wall time.
func (d *Days) Set(wall time.Duration, v float64) { d.values[d.index(wall)] = float32(v) }

// Before returns the samples at wall time one to seven days earlier, NaN where there is none.
func (d *Days) Before(wall time.Duration) (earlier [7]float32) {
	i := d.index(wall)
	for day := range earlier {
		if i -= d.perDay; i < 0 {
			i += len(d.values)
		}
		earlier[day] = d.values[i]
	}
	return earlier
}
