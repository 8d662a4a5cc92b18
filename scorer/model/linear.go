package model

import (
	"errors"
	"time"

	"gonum.org/v1/gonum/floats"
)

// Linear predicts each step ahead as a weighted sum of the window.
type Linear struct {
	Weights [][]float64 // for each step ahead: the window's, oldest first, then a constant
}

// Name implements Model.
func (*Linear) Name() string { return "linear" }

// Lookback implements Model.
func (l *Linear) Lookback() int { return len(l.Weights[0]) - 1 }

// Validate implements Model.
func (l *Linear) Validate(shape Shape) error {
	if len(l.Weights) != shape.Horizon {
		return errors.New("its weights do not match its horizon")
	}
	for _, weights := range l.Weights {
		if len(weights) < 2 || len(weights) != len(l.Weights[0]) {
			return errors.New("its weights do not match its window")
		}
	}
	return nil
}

// NewPredictor implements Model.
func (l *Linear) NewPredictor(Shape) Predictor { return &linearPredictor{l, NewWindow(l.Lookback())} }

type linearPredictor struct {
	*Linear
	window *Window
}

func (p *linearPredictor) Observe(_ time.Time, row []float64) { p.window.Push(row[0]) }

func (p *linearPredictor) Predict(means []float64) {
	window := p.window.Values()
	for h, weights := range p.Weights {
		means[h] = floats.Dot(weights[:len(window)], window) + weights[len(window)]
	}
}
