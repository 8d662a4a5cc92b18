package model

import (
	"errors"
	"slices"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// Forest predicts the next step of its first two inputs together (Al Qassem et
// al., 2023), and later steps from its own predictions.
type Forest struct {
	Windowing
	Trees tree.Forest
}

// Name implements Model.
func (*Forest) Name() string { return "forest" }

// Validate implements Model.
func (f *Forest) Validate(shape Shape) error {
	return errors.Join(f.validate(shape), f.Trees.Validate(f.Width()))
}

// NewPredictor implements Model.
func (f *Forest) NewPredictor(Shape) Predictor { return forestPredictor{newWindowPredictor(f), f} }

// NewFunction implements Windowed.
func (f *Forest) NewFunction() Function {
	row, moved := make([]float32, f.Width()), make([]float64, f.Size())
	return func(window, means []float64) {
		copy(moved, window)
		for h := range means {
			means[h], _ = f.Next(moved, row)
		}
	}
}

// Next returns both predictions for the step after window, and moves window on
// to end with them. A forest with one input gives that twice. row is scratch.
func (f *Forest) Next(window []float64, row []float32) (first, second float64) {
	f.Row(row, window)
	first, second = f.Trees.Predict(row)
	if first = f.Scale(window, 0).Undo(first); len(f.Inputs) == 1 {
		second = first
	} else {
		second = f.Scale(window, 1).Undo(second)
	}
	f.slide(window, first, second)
	return first, second
}

type forestPredictor struct {
	*windowPredictor
	forest *Forest
}

// Explain credits each split's change to its feature (Eq. 2 and 3 of the paper).
func (p forestPredictor) Explain(h int) Explanation {
	f, window := p.forest, slices.Clone(p.Values())
	row, effects := make([]float32, f.Width()), make([]float64, f.Width())
	for range h {
		f.Next(window, row)
	}
	f.Row(row, window)
	names, scales := f.Features(window, h)
	output := f.Scale(window, 0)
	e := Explanation{Base: output.Undo(f.Trees.Attribute(row, effects)), Path: PathOf(f.Trees.Trees[0], row, names)}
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
