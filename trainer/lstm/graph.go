package lstm

import (
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/foresail-dev/foresail/scorer/recurrent"
)

// graph is a network, its loss and its solver in Gorgonia. Its nodes share
// storage with weights, batch and targets.
type graph struct {
	*fused
	weights, batch, targets []float32

	machine             gorgonia.VM
	solver              gorgonia.Solver
	weightsNode, byLoss *gorgonia.Node
}

func newGraph(l recurrent.Layout, plan Plan, weights []float32) (_ *graph, err error) {
	g := &graph{
		fused: newFused(l, plan), weights: weights,
		batch: make([]float32, plan.Batch*l.Width()), targets: make([]float32, plan.Batch*l.Outputs),
		solver: newAdam(plan.Rate, len(weights)),
	}
	if err := g.build(plan.Absolute); err != nil {
		g.pair.close()
		return nil, fmt.Errorf("building the network: %w", err)
	}
	return g, nil
}

func (g *graph) build(absolute bool) error {
	nodes := gorgonia.NewGraph()
	input := func(name string, values []float32) *gorgonia.Node {
		return gorgonia.NewVector(nodes, tensor.Float32, gorgonia.WithName(name), gorgonia.WithShape(len(values)), gorgonia.WithValue(vectorOf(values)))
	}
	g.weightsNode = input("weights", g.weights)
	outputs, err := g.apply(g.weightsNode, input("batch", g.batch))
	if err != nil {
		return err
	}
	loss, err := meanLoss(outputs, input("targets", g.targets), absolute)
	if err != nil {
		return err
	}
	gradients, err := gorgonia.Grad(loss, g.weightsNode)
	if err != nil {
		return err
	}
	g.byLoss, g.machine = gradients[0], gorgonia.NewTapeMachine(nodes)
	return nil
}

func meanLoss(outputs, targets *gorgonia.Node, absolute bool) (*gorgonia.Node, error) {
	misses, err := gorgonia.Sub(outputs, targets)
	if err != nil {
		return nil, err
	}
	penalty := gorgonia.Square
	if absolute {
		penalty = gorgonia.Abs
	}
	penalties, err := penalty(misses)
	if err != nil {
		return nil, err
	}
	return gorgonia.Mean(penalties)
}

// differentiate leaves the loss's gradient on the batch in g.gradient.
func (g *graph) differentiate() error {
	g.machine.Reset()
	return g.machine.RunAll()
}

// step moves the weights once, against the gradient on the batch.
func (g *graph) step() error {
	if err := g.differentiate(); err != nil {
		return err
	}
	return g.solver.Step([]gorgonia.ValueGrad{g})
}

// Value implements gorgonia.ValueGrad.
func (g *graph) Value() gorgonia.Value { return g.weightsNode.Value() }

// Grad implements gorgonia.ValueGrad.
func (g *graph) Grad() (gorgonia.Value, error) { return g.byLoss.Value(), nil }

func (g *graph) close() {
	g.pair.close()
	_ = g.machine.Close() // a machine without a GPU has nothing to fail at
}
