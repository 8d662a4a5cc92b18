package model

import (
	"errors"

	"github.com/foresail-dev/foresail/scorer/radial"
)

// SVR is support vector regression with a Gaussian kernel. It predicts the next
// step, and later steps from its own predictions.
type SVR struct {
	Windowing
	Gamma, Bias float64
	Vectors     []float32 // rows, one after another
	Weights     []float32 // for each vector
}

// Name implements Model.
func (*SVR) Name() string { return "svr" }

// Validate implements Model.
func (s *SVR) Validate(shape Shape) error {
	if len(s.Vectors) != len(s.Weights)*s.Width() || !finite(s.Vectors) || !finite(s.Weights) ||
		s.Gamma <= 0 || !finite([]float64{s.Gamma, s.Bias}) {
		return errors.New("its support vectors do not match its window")
	}
	return s.validate(shape)
}

// NewPredictor implements Model.
func (s *SVR) NewPredictor(Shape) Predictor { return newWindowPredictor(s) }

// NewFunction implements Windowed.
func (s *SVR) NewFunction() Function {
	basis := radial.NewBasis(s.Vectors, s.Width(), s.Gamma)
	row, scratch, moved := make([]float32, s.Width()), basis.NewRow(), make([]float64, s.Size())
	return func(window, means []float64) {
		copy(moved, window)
		for h := range means {
			s.Row(row, moved)
			means[h] = s.Scale(moved, 0).Undo(s.Bias + basis.Sum(scratch, row, s.Weights))
			copy(moved, moved[1:])
			moved[len(moved)-1] = max(0, means[h])
		}
	}
}
