package forecast

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/season"
)

const (
	outlookSlot = 10 * time.Minute
	// outlookHistory is how much history a Trained carries for the outlook.
	outlookHistory = 2 * season.Week
	// outlookHalfLife is after how many days a sample counts half.
	outlookHalfLife = 4
	// surpriseFade is how long a departure from the usual is expected to last.
	surpriseFade = 2 * time.Hour
	// anyTimeShare is how much of a slot's variance comes from the whole day's
	// misses: a few days show that a series has bursts, but not when the next is due.
	anyTimeShare = 0.3
)

// Expected is the load expected in one stretch of time.
type Expected struct{ Mean, Deviation float64 }

// outlook looks hours ahead, where recent samples say little and the time of day says most.
type outlook struct {
	clock           season.Clock
	daily, recent   *season.Profile
	misses, jumps   *season.Profile // of one slot: departures from daily, and from the sample before
	surprise, blend float64
	last            float64
}

func newOutlook(shape model.Shape) *outlook {
	return &outlook{
		clock:  season.NewClock(shape.Zone),
		daily:  season.NewProfile(season.Day, outlookSlot, shape.Step, outlookHalfLife),
		recent: season.NewProfile(season.Hour, season.Hour, shape.Step, 1),
		misses: season.NewProfile(season.Day, season.Day, shape.Step, outlookHalfLife),
		jumps:  season.NewProfile(season.Day, season.Day, shape.Step, outlookHalfLife),
		blend:  min(1, float64(shape.Step)/float64(outlookSlot)),
	}
}

func (o *outlook) observe(t time.Time, v float64) {
	wall := o.clock.Wall(t)
	if usual, _, known := o.daily.At(wall); known {
		o.surprise += o.blend * (v - usual - o.surprise)
		o.misses.Add(wall, v-usual)
		o.jumps.Add(wall, v-o.last)
	}
	o.last = v
	o.daily.Add(wall, v)
	o.recent.Add(wall, v)
}

// Outlook returns the load expected in each of n stretches of width from start.
// Where the model's own forecast reaches, a stretch's mean is at least that.
func (f *Forecaster) Outlook(start time.Time, width time.Duration, n int) []Expected {
	all := make([]Expected, n)
	for i := range all {
		all[i] = f.outlook.over(start.Add(time.Duration(i)*width), width, f.forecast.Origin)
	}
	for h, mean := range f.forecast.Mean {
		if since := f.forecast.Time(h).Sub(start); since >= 0 && int(since/width) < n {
			all[since/width].Mean = max(all[since/width].Mean, mean)
		}
	}
	return all
}

// Jitter returns the deviation of the change from one step to the next.
func (f *Forecaster) Jitter() float64 {
	_, deviation, _ := f.outlook.jumps.At(0)
	return deviation
}

// over pools the slots of a stretch, so that a short peak in it shows in the deviation.
func (o *outlook) over(from time.Time, width time.Duration, origin time.Time) Expected {
	_, miss, _ := o.misses.At(0)
	var sum, squares, slots float64
	for offset := min(width, outlookSlot) / 2; offset < width; offset += outlookSlot {
		at := from.Add(offset)
		wall := o.clock.Wall(at)
		mean, deviation, known := o.daily.At(wall)
		if known {
			ahead := max(0, at.Sub(origin))
			mean = max(0, mean+o.surprise*math.Exp(-float64(ahead)/float64(surpriseFade)))
		} else {
			mean, deviation, _ = o.recent.At(wall)
		}
		sum += mean
		squares += mean*mean + (1-anyTimeShare)*deviation*deviation + anyTimeShare*miss*miss
		slots++
	}
	mean := sum / slots
	return Expected{mean, math.Sqrt(max(0, squares/slots-mean*mean))}
}
