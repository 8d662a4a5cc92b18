package replicas

import "time"

// recentPeak is the highest of the values given within a stretch of time.
type recentPeak struct{ falling []timedValue }

type timedValue struct {
	time  time.Time
	value float64
}

// add takes value, and returns the highest of those given less than window ago.
func (r *recentPeak) add(now time.Time, value float64, window time.Duration) float64 {
	for n := len(r.falling); n > 0 && r.falling[n-1].value <= value; n-- {
		r.falling = r.falling[:n-1]
	}
	r.falling = append(r.falling, timedValue{now, value})
	for len(r.falling) > 1 && now.Sub(r.falling[0].time) >= window {
		r.falling = r.falling[1:]
	}
	return r.falling[0].value
}
