package plan

import "time"

const (
	// jumpTolerance is more than time synchronisation ever corrects on a healthy node.
	jumpTolerance = 10 * time.Second
	// jumpSteps is how long after a jump the metric windows may still straddle it.
	jumpSteps = 5
)

// ClockWatch notices when the wall clock parts from the time that has really passed.
type ClockWatch struct {
	wall           time.Time
	uptime, steady time.Duration
}

// Jumped takes the wall clock and a monotonic one, and reports whether the
// former has jumped within the last few steps.
func (c *ClockWatch) Jumped(wall time.Time, uptime, step time.Duration) bool {
	wall = wall.Round(0) // or Sub would use the monotonic reading that it carries
	if !c.wall.IsZero() && (wall.Sub(c.wall)-(uptime-c.uptime)).Abs() > jumpTolerance {
		c.steady = uptime + jumpSteps*step
	}
	c.wall, c.uptime = wall, uptime
	return uptime < c.steady
}
