// Package season follows what a series usually does at each time of the hour,
// day and week, in the workload's own time zone.
package season

import "time"

// The cycles that workloads follow.
const (
	Hour = time.Hour
	Day  = 24 * Hour
	Week = 7 * Day
)

// Clock reads wall time in one zone, so that a 09:00 peak stays at 09:00 across
// a clock change. It looks the zone up only when its offset may have changed.
type Clock struct {
	zone                *time.Location
	from, until, offset int64
}

// NewClock returns a clock for zone.
func NewClock(zone *time.Location) Clock { return Clock{zone: zone} }

// Wall returns how long after the last Monday's local midnight t is.
func (c *Clock) Wall(t time.Time) time.Duration {
	unix := t.Unix()
	if unix < c.from || unix >= c.until {
		local := t.In(c.zone)
		_, offset := local.Zone()
		c.from, c.until, c.offset = unix, 1<<62, int64(offset)
		if _, end := local.ZoneBounds(); !end.IsZero() {
			c.until = end.Unix()
		}
	}
	const week, firstMonday = int64(Week / time.Second), 4 * int64(Day/time.Second)
	seconds := ((unix+c.offset-firstMonday)%week + week) % week
	return time.Duration(seconds)*time.Second + time.Duration(t.Nanosecond())
}
