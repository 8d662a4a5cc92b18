package model

import (
	"errors"
	"slices"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// Forest is a random forest that predicts its first two inputs together (Al Qassem
// et al., 2023), and the first of them for later steps too.
type Forest struct {
	Windowing
	// Ahead is the steps ahead, rising from 1, that are the trees' first outputs.
	// Those between are interpolated. The second input's next step, if any, is the last output.
	Ahead []int
	Trees tree.Forest
}

// Name implements Model.
func (*Forest) Name() string { return "forest" }

// Validate implements Model.
func (f *Forest) Validate(shape Shape) error {
	if len(f.Ahead) == 0 || f.Ahead[0] != 1 || f.Ahead[len(f.Ahead)-1] != shape.Horizon || !slices.IsSorted(f.Ahead) ||
		f.Trees.Outputs != len(f.Ahead)+min(1, len(f.Inputs)-1) {
		return errors.New("its outputs do not match its horizon")
	}
	return errors.Join(f.validate(shape), f.Trees.Validate(f.Width()))
}

// around returns the outputs on either side of index h, and the later one's share.
func (f *Forest) around(h int) (before, after int, share float64) {
	after, exact := slices.BinarySearch(f.Ahead, h+1)
	if exact {
		return after, after, 0
	}
	return after - 1, after, float64(h+1-f.Ahead[after-1]) / float64(f.Ahead[after]-f.Ahead[after-1])
}

// NewPredictor implements Model.
func (f *Forest) NewPredictor(Shape) Predictor { return forestPredictor{newWindowPredictor(f), f} }

// NewFunction implements Windowed.
func (f *Forest) NewFunction() Function {
	row, outputs := make([]float32, f.Width()), make([]float64, f.Trees.Outputs)
	return func(window, means []float64) {
		f.Row(row, window)
		f.Trees.Predict(row, outputs)
		for h := range means {
			before, after, share := f.around(h)
			means[h] = f.Scale(window, 0).Undo((1-share)*outputs[before] + share*outputs[after])
		}
	}
}

// Second returns the next step of the second input, which the forest must have.
func (f *Forest) Second(window []float64) float64 {
	row, outputs := make([]float32, f.Width()), make([]float64, f.Trees.Outputs)
	f.Row(row, window)
	f.Trees.Predict(row, outputs)
	return f.Scale(window, 1).Undo(outputs[len(f.Ahead)])
}

type forestPredictor struct {
	*windowPredictor
	forest *Forest
}

// Explain credits each split's change to its feature (Eq. 2 and 3 of the paper).
func (p forestPredictor) Explain(h int) Explanation {
	f, window := p.forest, p.Values()
	row, effects := make([]float32, f.Width()), make([]float64, f.Width())
	f.Row(row, window)
	before, after, share := f.around(h)
	bias := f.Trees.Attribute(before, 1-share, row, effects) + f.Trees.Attribute(after, share, row, effects)
	names, scales, output := f.Names(), f.scales(window), f.Scale(window, 0)
	e := Explanation{Base: output.Undo(bias), Path: PathOf(f.Trees.Trees[0], row, names)}
	for i, name := range names {
		e.Contributions = append(e.Contributions, Contribution{name, scales[i].Undo(float64(row[i])), output.Span * effects[i]})
	}
	for i := range e.Path {
		d := &e.Path[i]
		scale := scales[slices.Index(names, d.Name)]
		d.Value, d.Threshold = scale.Undo(d.Value), scale.Undo(d.Threshold)
	}
	return e
}
