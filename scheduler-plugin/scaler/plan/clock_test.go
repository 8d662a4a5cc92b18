package plan

import (
	"testing"
	"time"
)

func TestClockWatch(t *testing.T) {
	for _, jump := range []time.Duration{-time.Hour, -time.Minute, time.Second, time.Minute, 50 * 365 * day} {
		var watch ClockWatch
		for minute := range time.Duration(20) {
			wall := monday.Add(minute * time.Minute)
			if minute >= 3 {
				wall = wall.Add(jump)
			}
			want := jump != time.Second && minute >= 3 && minute < 3+jumpSteps
			if got := watch.Jumped(wall, minute*time.Minute, time.Minute); got != want {
				t.Errorf("jump of %s, minute %d: got %t", jump, minute, got)
			}
		}
	}
}
