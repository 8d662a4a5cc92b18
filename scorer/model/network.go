package model

import (
	"errors"

	"github.com/foresail-dev/foresail/scorer/recurrent"
)

// Network is an LSTM, in one direction or both, with an output for each step ahead.
type Network struct {
	Windowing
	Layout  recurrent.Layout
	Weights []float32
}

// Name implements Model.
func (n *Network) Name() string {
	if n.Layout.Directions == 2 {
		return "bilstm"
	}
	return "lstm"
}

// Validate implements Model.
func (n *Network) Validate(shape Shape) error {
	if err := errors.Join(n.validate(shape), n.Layout.Validate()); err != nil {
		return err
	}
	if n.Layout.Steps != n.Steps || n.Layout.Width() != n.Width() || n.Layout.Outputs != shape.Horizon {
		return errors.New("its layout does not match its window and horizon")
	}
	if len(n.Weights) != n.Layout.Size() || !finite(n.Weights) {
		return errors.New("its weights do not match its layout")
	}
	return nil
}

// NewPredictor implements Model.
func (n *Network) NewPredictor(Shape) Predictor { return newWindowPredictor(n) }

// NewFunction implements Windowed.
func (n *Network) NewFunction() Function {
	network := recurrent.NewNetwork(n.Layout, n.Weights)
	row, outputs := make([]float32, n.Width()), make([]float32, n.Layout.Outputs)
	return func(window, means []float64) {
		n.Row(row, window)
		network.Predict(row, outputs)
		scale := n.Scale(window, 0)
		for h := range means {
			means[h] = scale.Undo(float64(outputs[h]))
		}
	}
}
