package lstm

import (
	"math/rand/v2"

	"github.com/foresail-dev/foresail/scorer/kernels"
	"github.com/foresail-dev/foresail/scorer/recurrent"
)

// lane is one core's share of a batch: one direction, over a run of its rows.
type lane struct {
	*recurrent.Pass
	first, rows int
	dropout     float32
	random      *rand.Rand

	keep           kernels.Matrix // what dropout multiplied the head's inputs by
	outputGradient kernels.Matrix
	headGradient   kernels.Matrix
	headTransposed kernels.Matrix
	layers         []layerGradient
}

// layerGradient is what backpropagation through time needs of one layer.
type layerGradient struct {
	weights  kernels.Matrix
	carry    kernels.Matrix // by the step's output, then by its memory
	toBefore kernels.Matrix // the weights of the step before's output, transposed
	toBelow  kernels.Matrix // those of the layer below's, if there is one
}

func newLane(l recurrent.Layout, direction, first, rows int, dropout float64, seed uint64) *lane {
	width := kernels.Padded(l.Units)
	n := &lane{
		Pass: recurrent.NewPass(l, direction, rows), first: first, rows: rows,
		dropout: float32(dropout), random: rand.New(rand.NewPCG(seed, uint64(1+direction+first))),
		keep:           kernels.NewMatrix(rows, l.Units),
		outputGradient: kernels.NewMatrix(rows, kernels.Padded(l.Outputs)),
		headGradient:   kernels.NewMatrix(1+l.Units, kernels.Padded(l.Outputs)),
		headTransposed: kernels.NewMatrix(l.Outputs, width),
	}
	for _, layer := range n.Layers {
		n.layers = append(n.layers, layerGradient{
			weights:  kernels.NewMatrix(layer.Weights.Rows, layer.Weights.Cols),
			carry:    kernels.NewMatrix(rows, 2*width),
			toBefore: kernels.NewMatrix(layer.Weights.Cols, width),
			toBelow:  kernels.NewMatrix(layer.Weights.Cols, width),
		})
	}
	return n
}

func (n *lane) forward(weights, batch []float32, training bool) {
	n.Load(weights)
	n.Recur(batch[n.first*n.Layout.Width():])
	if training && n.dropout > 0 {
		n.drawDropout()
		n.applyDropout(n.Last().ColRange(1, 1+n.Layout.Units))
	}
	n.Project()
}

func (n *lane) drawDropout() {
	for i := range n.keep.Data {
		if n.keep.Data[i] = 0; n.random.Float32() >= n.dropout {
			n.keep.Data[i] = 1 / (1 - n.dropout)
		}
	}
}

func (n *lane) applyDropout(m kernels.Matrix) {
	for r := range n.rows {
		row := m.Row(r)
		for u, keep := range n.keep.Row(r) {
			row[u] *= keep
		}
	}
}

// backward turns the loss's gradient by the batch's outputs into that by this
// lane's weights. It uses up the activations of the last forward.
func (n *lane) backward(byOutputs []float32) {
	l, top := n.Layout, len(n.layers)-1
	n.prepareBackward()
	kernels.Copy(n.outputGradient, kernels.View(byOutputs[n.first*l.Outputs:], n.rows, l.Outputs))
	kernels.Mul(n.headGradient, n.Last().T(), n.outputGradient)
	kernels.Mul(n.layers[top].byOutput(), n.outputGradient.ColRange(0, l.Outputs), n.headTransposed)
	if n.dropout > 0 {
		n.applyDropout(n.layers[top].byOutput())
	}
	for t := l.Steps - 1; t >= 0; t-- {
		for i := top; i >= 0; i-- {
			layer, g := &n.Layers[i], &n.layers[i]
			kernels.CellBackward(layer.States[t+1], layer.States[t], g.carry, l.ReLU)
			known, byGates := layer.Known(t), layer.Gates(t)
			kernels.MulAdd(g.weights.RowRange(0, known.Cols), known.T(), byGates)
			if t > 0 {
				kernels.Mul(g.byOutput(), byGates, g.toBefore)
			}
			if i > 0 {
				kernels.MulAdd(n.layers[i-1].byOutput(), byGates, g.toBelow)
			}
		}
	}
}

func (g *layerGradient) byOutput() kernels.Matrix { return g.carry.ColRange(0, g.carry.Cols/2) }

func (n *lane) prepareBackward() {
	transpose(n.headTransposed, n.Head.RowRange(1, n.Head.Rows))
	for i, layer := range n.Layers {
		g := &n.layers[i]
		clear(g.weights.Data)
		clear(g.carry.Data)
		transpose(g.toBefore, layer.Weights.RowRange(layer.Inputs+1, layer.Weights.Rows))
		if i > 0 {
			transpose(g.toBelow, layer.Weights.RowRange(0, layer.Inputs))
		}
	}
}

// transpose fills each row of to with a column of from.
func transpose(to, from kernels.Matrix) {
	for r := range to.Rows {
		at, row := r, to.Row(r)[:from.Rows]
		for c := range row {
			row[c] = from.Data[at]
			at += from.Stride
		}
	}
}

// gather copies this lane's gradient to its direction's part of gradient.
func (n *lane) gather(gradient []float32) {
	units, width := n.Layout.Units, kernels.Padded(n.Layout.Units)
	for i, g := range n.layers {
		to := n.Layout.Layer(gradient, n.Direction, i)
		for gate := range kernels.Gates {
			kernels.Copy(to.ColRange(gate*units, (gate+1)*units), g.weights.ColRange(gate*width, gate*width+units))
		}
	}
	kernels.Copy(n.Layout.Head(gradient, n.Direction), n.headGradient.ColRange(0, n.Layout.Outputs))
}
