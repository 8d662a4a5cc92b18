package forecast

import (
	"math"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// longestGap bounds the work that one sample from far in the future can cause.
	longestGap = 100_000
	// typicalErrorRate is how quickly a model without spreads of its own follows its errors.
	typicalErrorRate = 0.05
	// trustRate is how quickly the comparison with the last value forgets.
	trustRate = 0.02
	// distrustAt is how many times the last value's error is too much.
	distrustAt = 2.5
)

// Forecaster follows one series with one model. It is not safe for concurrent use.
type Forecaster struct {
	predictor model.Predictor
	outlook   *outlook
	signals   []series.Signal
	row       []float64
	last      float64
	forecast  Forecast

	// issued holds the last Horizon forecasts, by step number, to be marked as their steps come.
	issued       []issue
	steps        int
	typicalError []float64
	// ownError and lastValueError are moving absolute errors at the far horizon.
	ownError, lastValueError float64
}

type issue struct {
	valid  bool
	last   float64
	mean   []float64
	spread []model.Spread
}

// NewForecaster returns a forecaster that has seen everything up to Through.
// It keeps no reference to the history in t.
func (t *Trained) NewForecaster() *Forecaster {
	f := newForecaster(t.Model, t.Shape(), t.Tail, t.Tail.Len())
	copy(f.forecast.errors, t.Calibration)
	return f
}

// newForecaster has seen the first steps of history, and forecast from the last of them only.
func newForecaster(m model.Model, shape model.Shape, history series.Frame, steps int) *Forecaster {
	f := &Forecaster{
		predictor:    m.NewPredictor(shape),
		outlook:      newOutlook(shape),
		signals:      history.Signals,
		row:          make([]float64, shape.Columns),
		forecast:     Forecast{Origin: history.Time(-1), Step: shape.Step, errors: make([]Errors, shape.Horizon)},
		issued:       make([]issue, shape.Horizon),
		typicalError: make([]float64, shape.Horizon),
	}
	for i := range f.issued {
		f.issued[i] = issue{mean: make([]float64, shape.Horizon), spread: make([]model.Spread, shape.Horizon)}
	}
	// A model without spreads of its own needs some errors to start from.
	warmUp := shape.Horizon + int(3/typicalErrorRate)
	for i := range steps {
		f.row = history.Row(i, f.row)
		if i < steps-warmUp {
			f.advance()
		} else {
			f.step()
		}
	}
	clear(f.forecast.errors)
	return f
}

// Signals returns what each value of an observed row is.
func (f *Forecaster) Signals() []series.Signal { return slices.Clone(f.signals) }

// Observe takes the sample at t: the signal to forecast, then any other
// Signals. Steps skipped since the last sample are gaps. A sample that is not
// after the last one is ignored.
func (f *Forecaster) Observe(t time.Time, row ...float64) {
	ahead := series.Grid{Start: f.forecast.Origin, Step: f.forecast.Step}.Index(t)
	if ahead < 1 {
		return
	}
	for c := range f.row {
		f.row[c] = series.Missing()
	}
	gap := min(ahead-1, longestGap)
	f.forecast.Origin = t.Add(-time.Duration(gap+1) * f.forecast.Step)
	for range gap {
		f.advance()
	}
	copy(f.row, row)
	f.step()
}

// Forecast returns the forecast from the last step seen. It is valid until the next Observe.
func (f *Forecaster) Forecast() *Forecast { return &f.forecast }

// Trusted is false while the model does much worse than repeating the last value.
func (f *Forecaster) Trusted() bool {
	return f.ownError <= distrustAt*f.lastValueError+0.05*math.Abs(f.last)
}

// advance shows f.row to the model as the next step, without forecasting.
func (f *Forecaster) advance() {
	f.forecast.Origin = f.forecast.Origin.Add(f.forecast.Step)
	f.steps++
	f.issued[f.steps%len(f.issued)].valid = false
	f.predictor.Observe(f.forecast.Origin, f.row)
	if v := f.row[0]; series.Present(v) {
		f.last, f.forecast.highest = v, max(f.forecast.highest, v)
		f.outlook.observe(f.forecast.Origin, v)
	}
}

func (f *Forecaster) step() {
	if series.Present(f.row[0]) {
		f.mark(f.row[0])
	}
	f.advance()
	next := &f.issued[f.steps%len(f.issued)]
	next.valid, next.last = series.Present(f.row[0]), f.last
	f.predictor.Predict(next.mean)
	if spreader, ok := f.predictor.(model.Spreader); ok {
		spreader.Spread(next.spread)
	} else {
		for h, width := range f.typicalError {
			next.spread[h].Width = width
		}
	}
	for h, mean := range next.mean {
		if !series.Present(mean + next.spread[h].Width + next.spread[h].Ceiling) {
			mean, next.spread[h] = f.last, model.Spread{Width: f.typicalError[h]}
		}
		next.mean[h] = max(0, mean)
	}
	f.forecast.Mean, f.forecast.spread = next.mean, next.spread
}

// mark scores the earlier forecasts of the step that has just come.
func (f *Forecaster) mark(actual float64) {
	horizon := len(f.issued)
	for h := range horizon {
		past := &f.issued[(f.steps-h+horizon)%horizon]
		if !past.valid {
			continue
		}
		miss := actual - past.mean[h]
		f.forecast.errors[h].add(past.spread[h].Widths(past.mean[h], actual))
		f.typicalError[h] += typicalErrorRate * (math.Abs(miss) - f.typicalError[h])
		if h == horizon-1 {
			f.ownError += trustRate * (math.Abs(miss) - f.ownError)
			f.lastValueError += trustRate * (math.Abs(actual-past.last) - f.lastValueError)
		}
	}
}
