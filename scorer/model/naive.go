package model

import (
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Naive predicts the last value seen.
type Naive struct{}

// Name implements Model.
func (*Naive) Name() string { return "naive" }

// Lookback implements Model.
func (*Naive) Lookback() int { return 1 }

// Validate implements Model.
func (*Naive) Validate(Shape) error { return nil }

// NewPredictor implements Model.
func (*Naive) NewPredictor(Shape) Predictor { return new(lastValue) }

type lastValue float64

func (l *lastValue) Observe(_ time.Time, row []float64) {
	if series.Present(row[0]) {
		*l = lastValue(row[0])
	}
}

func (l *lastValue) Predict(means []float64) {
	for h := range means {
		means[h] = float64(*l)
	}
}
