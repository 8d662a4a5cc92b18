package model

import "errors"

// Linear predicts each step ahead as a weighted sum of its row.
type Linear struct {
	Windowing
	Weights [][]float64 // for each step ahead: the row's, then a constant
}

// Name implements Model.
func (*Linear) Name() string { return "linear" }

// Validate implements Model.
func (l *Linear) Validate(shape Shape) error {
	if len(l.Weights) != shape.Horizon {
		return errors.New("its weights do not match its horizon")
	}
	for _, weights := range l.Weights {
		if len(weights) != l.Width()+1 || !finite(weights) {
			return errors.New("its weights do not match its window")
		}
	}
	return l.validate(shape)
}

// NewPredictor implements Model.
func (l *Linear) NewPredictor(Shape) Predictor { return newWindowPredictor(l) }

// NewFunction implements Windowed.
func (l *Linear) NewFunction() Function {
	row := make([]float32, l.Width())
	return func(window, means []float64) {
		l.Row(row, window)
		scale := l.Scale(window, 0)
		for h := range means {
			weights := l.Weights[h]
			sum := weights[len(row)]
			for i, v := range row {
				sum += weights[i] * float64(v)
			}
			means[h] = scale.Undo(sum)
		}
	}
}
