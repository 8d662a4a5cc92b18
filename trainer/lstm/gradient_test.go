package lstm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/foresail-dev/foresail/scorer/kernels"
	"github.com/foresail-dev/foresail/scorer/recurrent"
)

var must = gorgonia.Must

func randomValues(seed uint64, n int) []float32 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64() / 2)
	}
	return values
}

// plain is a network made of Gorgonia's own operations, a node for each.
type plain struct {
	recurrent.Layout
	nodes *gorgonia.ExprGraph
	rows  int
	flat  []float32
	// places[i] is where in flat each value of weights[i] is.
	weights gorgonia.Nodes
	places  [][]int
}

func (p *plain) matrix(rows, cols int, values []float32) *gorgonia.Node {
	value := tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(values))
	name := fmt.Sprint("input", len(p.nodes.AllNodes()))
	return gorgonia.NewMatrix(p.nodes, tensor.Float32, gorgonia.WithShape(rows, cols), gorgonia.WithName(name), gorgonia.WithValue(value))
}

// weight makes a node of the weights at indices.
func (p *plain) weight(indices kernels.Matrix) *gorgonia.Node {
	var values []float32
	var places []int
	for r := range indices.Rows {
		for _, at := range indices.Row(r) {
			values, places = append(values, p.flat[int(at)]), append(places, int(at))
		}
	}
	node := p.matrix(indices.Rows, indices.Cols, values)
	p.weights, p.places = append(p.weights, node), append(p.places, places)
	return node
}

// affine returns the function h ↦ bias + h·rest, for weights whose first row is the bias.
func (p *plain) affine(indices kernels.Matrix) func(h *gorgonia.Node) *gorgonia.Node {
	bias, rest := p.weight(indices.RowRange(0, 1)), p.weight(indices.RowRange(1, indices.Rows))
	return func(h *gorgonia.Node) *gorgonia.Node {
		ones := p.matrix(p.rows, 1, slices.Repeat([]float32{1}, p.rows))
		return must(gorgonia.Add(must(gorgonia.Mul(ones, bias)), must(gorgonia.Mul(h, rest))))
	}
}

func (p *plain) layer(indices kernels.Matrix, inputs gorgonia.Nodes) (outputs gorgonia.Nodes) {
	var gates []func(x, h *gorgonia.Node) *gorgonia.Node
	for g := range kernels.Gates {
		part, n := indices.ColRange(g*p.Units, (g+1)*p.Units), indices.Rows-1-p.Units
		fromInput, fromBefore := p.weight(part.RowRange(0, n)), p.affine(part.RowRange(n, part.Rows))
		gates = append(gates, func(x, h *gorgonia.Node) *gorgonia.Node {
			return must(gorgonia.Add(must(gorgonia.Mul(x, fromInput)), fromBefore(h)))
		})
	}
	squash := gorgonia.Tanh
	if p.ReLU {
		squash = gorgonia.Rectify
	}
	h, c := p.matrix(p.rows, p.Units, make([]float32, p.rows*p.Units)), p.matrix(p.rows, p.Units, make([]float32, p.rows*p.Units))
	for _, x := range inputs {
		gated := func(gate int, value *gorgonia.Node) *gorgonia.Node {
			return must(gorgonia.HadamardProd(must(gorgonia.Sigmoid(gates[gate](x, h))), value))
		}
		c = must(gorgonia.Add(gated(1, c), gated(0, must(squash(gates[3](x, h))))))
		h = gated(2, must(squash(c)))
		outputs = append(outputs, h)
	}
	return outputs
}

func (p *plain) outputs(batch []float32) (sum *gorgonia.Node) {
	indices := make([]float32, p.Size())
	for i := range indices {
		indices[i] = float32(i)
	}
	for direction := range p.Directions {
		var steps gorgonia.Nodes
		for t := range p.Steps {
			var values []float32
			for row := range slices.Chunk(batch, p.Width()) {
				values = append(append(values, row[t]), row[p.Steps:]...)
			}
			steps = append(steps, p.matrix(p.rows, 1+p.Extras, values))
		}
		if direction == 1 {
			slices.Reverse(steps)
		}
		for layer := range p.Layers {
			steps = p.layer(p.Layer(indices, direction, layer), steps)
		}
		if out := p.affine(p.Head(indices, direction))(steps[p.Steps-1]); sum == nil {
			sum = out
		} else {
			sum = must(gorgonia.Add(sum, out))
		}
	}
	return sum
}

func plainGradient(t *testing.T, l recurrent.Layout, g *graph, absolute bool) []float32 {
	p := &plain{Layout: l, nodes: gorgonia.NewGraph(), rows: len(g.targets) / l.Outputs, flat: g.weights}
	loss := must(meanLoss(p.outputs(g.batch), p.matrix(p.rows, l.Outputs, slices.Clone(g.targets)), absolute))
	if _, err := gorgonia.Grad(loss, p.weights...); err != nil {
		t.Fatal(err)
	}
	if err := gorgonia.NewTapeMachine(p.nodes, gorgonia.BindDualValues(p.weights...)).RunAll(); err != nil {
		t.Fatal(err)
	}
	gradient := make([]float32, l.Size())
	for i, node := range p.weights {
		values, err := node.Grad()
		if err != nil {
			t.Fatal(err)
		}
		for j, v := range values.Data().([]float32) {
			gradient[p.places[i][j]] = v
		}
	}
	return gradient
}

func differentiated(t *testing.T, l recurrent.Layout, plan Plan, weights []float32) *graph {
	g, err := newGraph(l, plan, weights)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.close)
	copy(g.batch, randomValues(2, len(g.batch)))
	copy(g.targets, randomValues(3, len(g.targets)))
	if err := g.differentiate(); err != nil {
		t.Fatal(err)
	}
	return g
}

func TestFusedGradientMatchesAPlainGraph(t *testing.T) {
	for name, c := range map[string]struct {
		layout   recurrent.Layout
		absolute bool
	}{
		"both directions":     {layout: recurrent.Layout{Steps: 4, Extras: 1, Units: 5, Layers: 1, Directions: 2, Outputs: 3}},
		"ReLU, two blocks":    {layout: recurrent.Layout{Steps: 3, Extras: 1, Units: 33, Layers: 1, Directions: 1, Outputs: 2, ReLU: true}},
		"two layers, and MAE": {layout: recurrent.Layout{Steps: 3, Extras: 2, Units: 4, Layers: 2, Directions: 1, Outputs: 2}, absolute: true},
	} {
		t.Run(name, func(t *testing.T) {
			g := differentiated(t, c.layout, Plan{Batch: 7, Absolute: c.absolute, Workers: 2}, randomValues(1, c.layout.Size()))
			want := plainGradient(t, c.layout, g, c.absolute)
			tolerance := 1e-4 * float64(slices.Max(want))
			for i, got := range g.gradient {
				if !(math.Abs(float64(got-want[i])) < tolerance) {
					t.Fatalf("weight %d of %d: gradient %v, want %v", i, len(want), got, want[i])
				}
			}
		})
	}
}

func TestGradientUnderDropoutMatchesDifferences(t *testing.T) {
	l := recurrent.Layout{Steps: 3, Units: 4, Layers: 1, Directions: 2, Outputs: 2}
	plan, weights := Plan{Batch: 6, Dropout: 0.5}, randomValues(1, l.Size())
	lossAt := func(i int, by float32) (loss float64) {
		nudged := slices.Clone(weights)
		nudged[i] += by
		g := differentiated(t, l, plan, nudged) // the same seed drops the same units
		for j, target := range g.targets {
			loss += math.Pow(float64(g.outputs[j]-target), 2) / float64(len(g.targets))
		}
		return loss
	}
	const nudge = 0.01
	gradient := differentiated(t, l, plan, weights).gradient
	for i := 0; i < len(weights); i += 7 {
		if want := (lossAt(i, nudge) - lossAt(i, -nudge)) / (2 * nudge); math.Abs(float64(gradient[i])-want) > 1e-4 {
			t.Errorf("weight %d: gradient %v, want %v", i, gradient[i], want)
		}
	}
}
