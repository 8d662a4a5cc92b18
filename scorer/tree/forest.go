package tree

import (
	"errors"
	"math"
	"slices"
)

// Forest predicts two outputs at once: Base plus the mean over its trees.
type Forest struct {
	Base    [2]float64
	Trees   []Tree      // their values are the first output's
	Seconds [][]float32 // for each node of each tree, the second output's
}

// Predict returns both outputs for row.
func (f *Forest) Predict(row []float32) (first, second float64) {
	// A step down a deep tree waits for memory, so several trees take theirs together.
	const together = 8
	for from := 0; from < len(f.Trees); from += together {
		group := f.Trees[from:min(from+together, len(f.Trees))]
		var at [together]int32
		for moving := true; moving; {
			moving = false
			for i, t := range group {
				if n := &t[at[i]]; n.Left != 0 {
					at[i], moving = n.Child(row), true
				}
			}
		}
		for i, t := range group {
			first += float64(t[at[i]].Value)
			second += float64(f.Seconds[from+i][at[i]])
		}
	}
	count := float64(len(f.Trees))
	return f.Base[0] + first/count, f.Base[1] + second/count
}

// Attribute is Sum.Attribute for the first output.
func (f *Forest) Attribute(row []float32, effects []float64) (bias float64) {
	return f.Base[0] + attribute(f.Trees, 1/float64(len(f.Trees)), row, effects)
}

// Validate reports whether the forest is safe to walk with rows of that many features.
func (f *Forest) Validate(features int) error {
	if len(f.Trees) == 0 || !slices.EqualFunc(f.Trees, f.Seconds, func(t Tree, second []float32) bool { return len(t) == len(second) }) {
		return errors.New("the forest lacks trees or their second outputs")
	}
	total := f.Base[1]
	for _, second := range f.Seconds {
		for _, v := range second {
			total += float64(v)
		}
	}
	if math.IsNaN(total) || math.IsInf(total, 0) {
		return errors.New("a second output has no finite value")
	}
	return (&Sum{f.Base[0], f.Trees}).Validate(features)
}
