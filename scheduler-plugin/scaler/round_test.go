package scaler

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func TestMoments(t *testing.T) {
	var c Controller
	c.Step = time.Minute
	const year = 365 * 24 * time.Hour
	for _, period := range []struct {
		title           string
		uptime, offset  time.Duration // the wall clock is noon, plus both
		newStep, jumped bool
		missed          int
	}{
		{"the first period takes the step before it", 20 * time.Second, 0, true, false, 0},
		{"within the step", 45 * time.Second, 0, false, false, 0},
		{"the next step", 61 * time.Second, 0, true, false, 0},
		{"late by three steps", 5 * time.Minute, 0, true, false, 3},
		{"late by a day", 24 * time.Hour, 0, true, false, mostMissedSteps},
		{"a jump ahead misses nothing", 24*time.Hour + time.Minute, year, true, true, 0},
		{"a jump back starts a step", 24*time.Hour + 2*time.Minute, -year, true, true, 0},
		{"steady again", 24*time.Hour + 7*time.Minute, -year, true, false, 4},
	} {
		wall := noon.Add(period.uptime + period.offset)
		m := c.moment(wall, period.uptime)
		if m.newStep {
			wall = wall.Truncate(c.Step)
		}
		if m.newStep != period.newStep || m.clockJumped != period.jumped || len(m.missed) != period.missed || !m.at.Equal(wall) {
			t.Errorf("%s: got %+v", period.title, m)
		}
	}
}

func TestSlowChoresEndWithTheirTimeAndAllGetATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const perPeriod = parallelTurns * int(choreLimit/time.Second)
		turns := make([]*turn, 2*perPeriod)
		for i := range turns {
			turns[i] = new(turn)
		}
		var served sync.Map
		for range 40 {
			began := time.Now()
			whileTimeLasts(slices.Clone(turns), func(one *turn) {
				served.Store(one, true)
				time.Sleep(time.Second)
			})
			if took := time.Since(began); took != choreLimit {
				t.Fatalf("chores took %s of the fake clock", took)
			}
		}
		for i, one := range turns {
			if _, found := served.Load(one); !found {
				t.Errorf("turn %d was always left out", i)
			}
		}
	})
}
