// Package recurrent runs LSTM networks forwards (Hochreiter and Schmidhuber,
// 1997). Prediction and training share this code.
package recurrent

import (
	"fmt"

	"github.com/foresail-dev/foresail/scorer/kernels"
)

// The largest network that is trained or loaded.
const (
	MaxUnits  = 512
	MaxLayers = 2
)

// Layout is the architecture of a network. Its input is a row of Steps values,
// oldest first, and then Extras that every step sees.
//
// Its weights are one slice, with an equal part for each direction. A part has,
// for each layer, a row for each input, the bias and each unit, with a column for
// each gate of each unit; and then the dense head, a row for the bias and each
// unit, with a column for each output. The directions' outputs are summed, which
// is a dense layer on their joined last states.
type Layout struct {
	Steps, Extras int
	Units, Layers int
	Directions    int // 2 also reads the window backwards
	Outputs       int
	ReLU          bool
}

// Validate reports whether a network can have this layout.
func (l Layout) Validate() error {
	if l.Steps < 1 || l.Extras < 0 || l.Outputs < 1 || l.Units < 1 || l.Units > MaxUnits ||
		l.Layers < 1 || l.Layers > MaxLayers || l.Directions < 1 || l.Directions > 2 {
		return fmt.Errorf("no network has the layout %+v", l)
	}
	return nil
}

// Width returns how many values an input row has.
func (l Layout) Width() int { return l.Steps + l.Extras }

// Inputs returns how many values a layer takes at each step.
func (l Layout) Inputs(layer int) int {
	if layer == 0 {
		return 1 + l.Extras
	}
	return l.Units
}

// Size returns the number of weights.
func (l Layout) Size() int { return l.Directions * (l.offset(l.Layers) + (1+l.Units)*l.Outputs) }

func (l Layout) offset(layer int) (n int) {
	for below := range layer {
		n += (l.Inputs(below) + 1 + l.Units) * kernels.Gates * l.Units
	}
	return n
}

// Layer returns one layer's part of weights.
func (l Layout) Layer(weights []float32, direction, layer int) kernels.Matrix {
	from := direction*l.Size()/l.Directions + l.offset(layer)
	return kernels.View(weights[from:], l.Inputs(layer)+1+l.Units, kernels.Gates*l.Units)
}

// Head returns one direction's dense part of weights.
func (l Layout) Head(weights []float32, direction int) kernels.Matrix {
	from := direction*l.Size()/l.Directions + l.offset(l.Layers)
	return kernels.View(weights[from:], 1+l.Units, l.Outputs)
}
