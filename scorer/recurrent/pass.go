package recurrent

import "github.com/foresail-dev/foresail/scorer/kernels"

// Pass runs one direction of a network over a fixed number of rows at a time.
// It keeps every activation, for a backward pass to use. Units are padded to
// whole blocks; the padding has no weights, and stays zero.
type Pass struct {
	Layout    Layout
	Direction int
	Layers    []Layer
	Head      kernels.Matrix
	Outputs   kernels.Matrix
}

// Layer is one layer's weights and its activations. Index t is before step t.
type Layer struct {
	Weights kernels.Matrix
	Inputs  int
	Joined  []kernels.Matrix // the step's inputs, a one, and the output of the step before
	Hidden  []kernels.Matrix // that output alone, with its padding
	States  []kernels.Matrix
}

// NewPass returns a pass whose weights are all zero.
func NewPass(l Layout, direction, rows int) *Pass {
	p := &Pass{
		Layout: l, Direction: direction,
		Head:    kernels.NewMatrix(1+l.Units, kernels.Padded(l.Outputs)),
		Outputs: kernels.NewMatrix(rows, kernels.Padded(l.Outputs)),
	}
	for layer := range l.Layers {
		p.Layers = append(p.Layers, newLayer(l, l.Inputs(layer), rows))
	}
	return p
}

func newLayer(l Layout, inputs, rows int) Layer {
	width, hiddenAt := kernels.Padded(l.Units), kernels.Padded(inputs+1)
	layer := Layer{Weights: kernels.NewMatrix(inputs+1+l.Units, kernels.Gates*width), Inputs: inputs}
	for range l.Steps + 1 {
		all := kernels.NewMatrix(rows, hiddenAt+width)
		for r := range rows {
			all.Row(r)[hiddenAt-1] = 1
		}
		layer.Joined = append(layer.Joined, all.ColRange(hiddenAt-1-inputs, hiddenAt+l.Units))
		layer.Hidden = append(layer.Hidden, all.ColRange(hiddenAt, hiddenAt+width))
		layer.States = append(layer.States, kernels.NewMatrix(rows, kernels.StateParts*width))
	}
	return layer
}

// Load copies this direction's part of weights into the pass.
func (p *Pass) Load(weights []float32) {
	units, width := p.Layout.Units, kernels.Padded(p.Layout.Units)
	for i := range p.Layers {
		from, to := p.Layout.Layer(weights, p.Direction, i), p.Layers[i].Weights
		for gate := range kernels.Gates {
			kernels.Copy(to.ColRange(gate*width, gate*width+units), from.ColRange(gate*units, (gate+1)*units))
		}
	}
	kernels.Copy(p.Head, p.Layout.Head(weights, p.Direction))
}

// Recur runs the layers over rows, which are one after another.
func (p *Pass) Recur(rows []float32) {
	for t := range p.Layout.Steps {
		p.feed(rows, t)
		for i := range p.Layers {
			layer := &p.Layers[i]
			if i > 0 {
				kernels.Copy(layer.Joined[t], p.Layers[i-1].Hidden[t+1].ColRange(0, p.Layout.Units))
			}
			known := layer.Known(t)
			kernels.Mul(layer.Gates(t), known, layer.Weights.RowRange(0, known.Cols))
			kernels.CellForward(layer.States[t+1], layer.States[t], layer.Hidden[t+1], p.Layout.ReLU)
		}
	}
}

func (p *Pass) feed(rows []float32, t int) {
	steps, width, joined := p.Layout.Steps, p.Layout.Width(), &p.Layers[0].Joined[t]
	if p.Direction == 1 {
		t = steps - 1 - t
	}
	for r := range joined.Rows {
		joined.Data[r*joined.Stride] = rows[r*width+t]
		if width > steps {
			copy(joined.Row(r)[1:], rows[r*width+steps:(r+1)*width])
		}
	}
}

// Known returns what step t multiplies by the weights. The first step has no output before it.
func (l *Layer) Known(t int) kernels.Matrix {
	if t == 0 {
		return l.Joined[0].ColRange(0, l.Inputs+1)
	}
	return l.Joined[t]
}

// Gates returns the gates of step t.
func (l *Layer) Gates(t int) kernels.Matrix { return l.States[t+1].ColRange(0, l.Weights.Cols) }

// Last returns what the head sees: a one, then the top layer's last output.
func (p *Pass) Last() kernels.Matrix {
	top := &p.Layers[len(p.Layers)-1]
	return top.Joined[p.Layout.Steps].ColRange(top.Inputs, top.Weights.Rows)
}

// Project applies the head to Last, and leaves the result in Outputs.
func (p *Pass) Project() { kernels.Mul(p.Outputs, p.Last(), p.Head) }

// Network predicts from one row at a time.
type Network struct{ passes []*Pass }

// NewNetwork returns a network with its own copy of weights.
func NewNetwork(l Layout, weights []float32) *Network {
	n := &Network{}
	for direction := range l.Directions {
		pass := NewPass(l, direction, 1)
		pass.Load(weights)
		n.passes = append(n.passes, pass)
	}
	return n
}

// Predict fills outputs from row.
func (n *Network) Predict(row, outputs []float32) {
	clear(outputs)
	for _, pass := range n.passes {
		pass.Recur(row)
		pass.Project()
		for i := range outputs {
			outputs[i] += pass.Outputs.Data[i]
		}
	}
}
