package measure

import (
	"math"

	"github.com/foresail-dev/foresail/scorer/forecast"
)

// Accuracy is how near forecasts came to what happened (Dang-Quang and Yoo 2021, Eq. 6 to 9).
type Accuracy struct {
	Count int    `json:"count"`
	MSE   Figure `json:"mse"`
	RMSE  Figure `json:"rmse"`
	MAE   Figure `json:"mae"`
	MAPE  Figure `json:"mape"` // percent, over the actual values that are not zero
	R2    Figure `json:"r2"`
}

// Errors gathers forecasts of the mean. The zero value is empty.
type Errors struct {
	count, nonZero              float64
	squared, absolute, relative float64
	mean, spread                float64 // of the actual values, by Welford's method
}

// Add counts one forecast.
func (e *Errors) Add(actual, mean float64) {
	miss := math.Abs(actual - mean)
	e.count++
	e.squared += miss * miss
	e.absolute += miss
	if actual != 0 {
		e.nonZero++
		e.relative += miss / math.Abs(actual)
	}
	offset := actual - e.mean
	e.mean += offset / e.count
	e.spread += offset * (actual - e.mean)
}

// Accuracy returns the measures of all that was added.
func (e *Errors) Accuracy() Accuracy {
	return Accuracy{
		Count: int(e.count),
		MSE:   Figure(e.squared / e.count),
		RMSE:  Figure(math.Sqrt(e.squared / e.count)),
		MAE:   Figure(e.absolute / e.count),
		MAPE:  Figure(100 * e.relative / e.nonZero),
		R2:    Figure(1 - e.squared/e.spread),
	}
}

// Calibration is how well forecasts of one quantile did.
type Calibration struct {
	Level    float64 `json:"level"`
	Coverage Figure  `json:"coverage"` // share of actual values at or below the quantile
	Pinball  Figure  `json:"pinball"`
}

// Quantiles gathers forecasts of the quantile at Level.
type Quantiles struct {
	Level                float64
	count, covered, loss float64
}

// Add counts one forecast.
func (q *Quantiles) Add(actual, quantile float64) {
	q.count++
	q.loss += forecast.Pinball(actual, quantile, q.Level)
	if actual <= quantile {
		q.covered++
	}
}

// Calibration returns the measures of all that was added.
func (q *Quantiles) Calibration() Calibration {
	return Calibration{q.Level, Figure(q.covered / q.count), Figure(q.loss / q.count)}
}
