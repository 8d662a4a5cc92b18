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
	// surpriseFade is how long a departure from the usual is expected to last.
	surpriseFade = 2 * time.Hour
)

// Expected is the load expected in one stretch of time.
type Expected struct{ Mean, Deviation float64 }

// outlook looks hours ahead, where recent samples say little and the time of day says most.
type outlook struct {
	clock           season.Clock
	daily, recent   *season.Profile
	surprise, blend float64
}

func newOutlook(shape model.Shape) *outlook {
	return &outlook{
		clock:  season.NewClock(shape.Zone),
		daily:  season.NewProfile(season.Day, outlookSlot, shape.Step, 4),
		recent: season.NewProfile(season.Hour, season.Hour, shape.Step, 1),
		blend:  min(1, float64(shape.Step)/float64(outlookSlot)),
	}
}

func (o *outlook) observe(t time.Time, v float64) {
	wall := o.clock.Wall(t)
	if usual, _, known := o.daily.At(wall); known {
		o.surprise += o.blend * (v - usual - o.surprise)
	}
	o.daily.Add(wall, v)
	o.recent.Add(wall, v)
}

// Outlook returns the load expected in each of n stretches of width, starting at the last step seen.
func (f *Forecaster) Outlook(width time.Duration, n int) []Expected {
	o, all := f.outlook, make([]Expected, n)
	for i := range all {
		ahead := time.Duration(i)*width + width/2
		wall := o.clock.Wall(f.forecast.Origin.Add(ahead))
		mean, deviation, known := o.daily.At(wall)
		if known {
			mean += o.surprise * math.Exp(-float64(ahead)/float64(surpriseFade))
		} else {
			mean, deviation, _ = o.recent.At(wall)
		}
		all[i] = Expected{max(0, mean), deviation}
	}
	return all
}
