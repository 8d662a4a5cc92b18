package forecast

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Validation is how a model did on samples that it was not fitted to, over all steps ahead.
type Validation struct {
	Samples       int     `json:"samples"`
	RMSE          float64 `json:"rmse"`
	LastValueRMSE float64 `json:"lastValueRmse"` // of repeating the last value
	Coverage      float64 `json:"p90Coverage"`
	// Loss is the mean pinball loss at the median and the 90th percentile. Models are compared by it.
	Loss float64 `json:"loss"`
}

// Calibrate runs m, which was fitted to the first fitted steps of history, over
// the rest, and returns it calibrated and ready to go on from history's end.
func Calibrate(m model.Model, shape model.Shape, history series.Frame, fitted int) *Trained {
	lookback := max(m.Lookback(), series.Steps(outlookHistory, shape.Step))
	from := max(0, fitted-lookback)
	f := newForecaster(m, shape, history.Slice(from, fitted), fitted-from)
	validation := f.score(history.Slice(fitted, history.Len()))
	return &Trained{
		Model: model.Any{Model: m}, Horizon: shape.Horizon, Zone: Zone{shape.Zone},
		Tail:        history.Slice(max(0, history.Len()-lookback), history.Len()),
		Calibration: f.forecast.errors, Validation: validation,
	}
}

// Score returns how t does on the samples of history that come after both after
// and t.Through. history must have t's step and signals.
func Score(t *Trained, history series.Frame, after time.Time) Validation {
	f := t.NewForecaster()
	stepAfter := func(at time.Time) int { return min(max(0, history.Index(at)+1), history.Len()) }
	i := stepAfter(t.Through())
	var row []float64
	for ; i < stepAfter(after); i++ {
		row = history.Row(i, row)
		f.Observe(history.Time(i), row...)
	}
	return f.score(history.Slice(i, history.Len()))
}

func (f *Forecaster) score(history series.Frame) (v Validation) {
	var pairs float64
	var row []float64
	values := history.Columns[0]
	for i, last := range values {
		if !series.Present(last) {
			continue
		}
		row = history.Row(i, row)
		f.Observe(history.Time(i), row...)
		v.Samples++
		for h, actual := range values[i+1 : min(i+1+len(f.issued), len(values))] {
			if !series.Present(actual) {
				continue
			}
			miss, high := actual-f.forecast.Mean[h], f.forecast.Quantile(h, 0.9)
			pairs++
			v.RMSE += miss * miss
			v.LastValueRMSE += (actual - last) * (actual - last)
			v.Loss += (Pinball(actual, f.forecast.Quantile(h, 0.5), 0.5) + Pinball(actual, high, 0.9)) / 2
			if actual <= high {
				v.Coverage++
			}
		}
	}
	pairs = max(pairs, 1)
	return Validation{v.Samples, math.Sqrt(v.RMSE / pairs), math.Sqrt(v.LastValueRMSE / pairs), v.Coverage / pairs, v.Loss / pairs}
}

// Pinball is the loss that the true q quantile makes least.
func Pinball(actual, quantile, q float64) float64 {
	return max(q*(actual-quantile), (1-q)*(quantile-actual))
}
