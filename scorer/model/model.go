// Package model holds fitted forecasting models and their predictions. Fitting
// is in package trainer; quantiles and their calibration are in package forecast.
package model

import "time"

// Model is the fitted, immutable part of a forecaster. Its exported fields are
// what is stored.
type Model interface {
	// Name is the name that users choose it by, and its key in the table of kinds.
	Name() string
	// Lookback is how many steps a new Predictor must observe to be up to date.
	Lookback() int
	// Validate reports whether decoded fields are safe to predict with in shape.
	Validate(shape Shape) error
	// NewPredictor returns a predictor that has seen nothing.
	NewPredictor(shape Shape) Predictor
}

// Shape is what a model was fitted for.
type Shape struct {
	Step    time.Duration
	Horizon int            // steps ahead
	Columns int            // values in each observed row
	Zone    *time.Location // where days and weeks are counted
}

// Predictor follows one series. Neither method allocates in the steady state.
type Predictor interface {
	// Observe takes the next step. It is called for every step, in order;
	// row[0] is the signal to forecast, and any value may be missing.
	Observe(t time.Time, row []float64)
	// Predict fills means with the expected values of the next Shape.Horizon steps.
	Predict(means []float64)
}
