package lstm

import (
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/chewxy/hm"
	"gonum.org/v1/gonum/blas/blas32"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/foresail-dev/foresail/scorer/recurrent"
)

// fused runs a whole network over a batch, in two lanes: its two directions, or
// else the two halves of the batch. The split does not depend on the cores.
type fused struct {
	lanes    [2]*lane
	pair     *pair
	outputs  []float32
	gradient []float32
	spare    []float32 // the second lane's gradient, when both have the same weights
}

func newFused(l recurrent.Layout, plan Plan) *fused {
	f := &fused{pair: newPair(plan.Workers), outputs: make([]float32, plan.Batch*l.Outputs), gradient: make([]float32, l.Size())}
	lane := func(direction, from, to int) *lane {
		return newLane(l, direction, from, to-from, plan.Dropout, plan.Seed)
	}
	if l.Directions == 2 {
		f.lanes[0], f.lanes[1] = lane(0, 0, plan.Batch), lane(1, 0, plan.Batch)
	} else {
		f.lanes[0], f.lanes[1] = lane(0, 0, plan.Batch/2), lane(0, plan.Batch/2, plan.Batch)
		f.spare = make([]float32, l.Size())
	}
	return f
}

func (f *fused) forward(weights, batch []float32, training bool) {
	f.pair.run(func(i int) { f.lanes[i].forward(weights, batch, training) })
	clear(f.outputs)
	for _, n := range f.lanes {
		for r := range n.rows {
			to := f.outputs[(n.first+r)*n.Layout.Outputs:]
			for i, v := range n.Outputs.Row(r)[:n.Layout.Outputs] {
				to[i] += v
			}
		}
	}
}

func (f *fused) backward(byOutputs []float32) {
	f.pair.run(func(i int) {
		f.lanes[i].backward(byOutputs)
		if i == 1 && f.spare != nil {
			f.lanes[i].gather(f.spare)
		} else {
			f.lanes[i].gather(f.gradient)
		}
	})
	if f.spare != nil {
		blas32.Implementation().Saxpy(len(f.spare), 1, f.spare, 1, f.gradient, 1)
	}
}

// apply adds the network to a graph, as one node with one node for its gradient.
// weights is a vector, and batch and the result are rows one after another.
func (f *fused) apply(weights, batch *gorgonia.Node) (*gorgonia.Node, error) {
	backward := newOp("lstm gradient", f.gradient, func(_, byOutputs []float32) { f.backward(byOutputs) })
	forward := newOp("lstm", f.outputs, func(weights, batch []float32) { f.forward(weights, batch, true) })
	return gorgonia.ApplyOp(&differentiable{forward, backward}, weights, batch)
}

// op is a Gorgonia operation from two vectors to a vector that it owns.
type op struct {
	name   string
	result *tensor.Dense
	run    func(a, b []float32)
}

func newOp(name string, result []float32, run func(a, b []float32)) *op {
	return &op{name, vectorOf(result), run}
}

func vectorOf(values []float32) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(values)), tensor.WithBacking(values))
}

func (o *op) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	o.run(inputs[0].(*tensor.Dense).Float32s(), inputs[1].(*tensor.Dense).Float32s())
	return o.result, nil
}

func (o *op) Type() hm.Type {
	vector := gorgonia.TensorType{Dims: 1, Of: tensor.Float32}
	return hm.NewFnType(vector, vector, vector)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return o.result.Shape().Clone(), nil
}

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

func (o *op) Arity() int            { return 2 }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) WriteHash(h hash.Hash) { fmt.Fprint(h, o.name) }
func (o *op) String() string        { return o.name }

// differentiable is an op with a gradient by its first input.
type differentiable struct {
	*op
	backward *op
}

func (d *differentiable) DiffWRT(int) []bool { return []bool{true, false} }

// SymDiff takes the output as an input, so that the forward pass is run first.
func (d *differentiable) SymDiff(_ gorgonia.Nodes, output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	byWeights, err := gorgonia.ApplyOp(d.backward, output, grad)
	return gorgonia.Nodes{byWeights, nil}, err
}
