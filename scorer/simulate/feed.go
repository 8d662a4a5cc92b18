package simulate

import (
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Train returns a model that has seen no more than the first steps of the
// history, or nil to keep the model in use.
type Train func(steps int) (*forecast.Trained, error)

// Feed shows a history to a model one sample at a time, as the scaler does, and
// swaps in a new model whenever the schedule says.
type Feed struct {
	history    series.Frame
	schedule   []int
	train      Train
	forecaster *forecast.Forecaster
	next       int // the first step that forecaster has not been shown
	row        []float64
}

// NewFeed returns a feed that calls train for each entry of schedule, in order.
// An entry is how many steps have passed at that training.
func NewFeed(history series.Frame, schedule []int, train Train) *Feed {
	return &Feed{history: history, schedule: schedule, train: train}
}

// Through returns the forecaster once it has seen step i, or nil before the
// first model. i must not go back.
func (f *Feed) Through(i int) (*forecast.Forecaster, error) {
	for len(f.schedule) > 0 && f.schedule[0] <= i+1 {
		trained, err := f.train(f.schedule[0])
		if err != nil {
			return nil, err
		}
		f.schedule = f.schedule[1:]
		if trained != nil {
			f.forecaster, f.next = trained.NewForecaster(), f.history.Index(trained.Through())+1
		}
	}
	for ; f.forecaster != nil && f.next <= i; f.next++ {
		if f.row = f.history.Row(f.next, f.row); series.Present(f.row[0]) {
			f.forecaster.Observe(f.history.Time(f.next), f.row...)
		}
	}
	return f.forecaster, nil
}
