package tree

import (
	"errors"
	"math"
	"slices"
)

// Forest predicts several outputs at once, each as the mean over its trees.
type Forest struct {
	Outputs int
	Trees   []Tree      // their values are the first output's
	Others  [][]float32 // for each tree, node after node, the other outputs'
}

func (f *Forest) others(tree int, node int32) []float32 {
	return f.Others[tree][int(node)*(f.Outputs-1):][:f.Outputs-1]
}

// Predict fills outputs from row.
func (f *Forest) Predict(row []float32, outputs []float64) {
	clear(outputs)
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
			outputs[0] += float64(t[at[i]].Value)
			for o, v := range f.others(from+i, at[i]) {
				outputs[1+o] += float64(v)
			}
		}
	}
	for o := range outputs {
		outputs[o] /= float64(len(f.Trees))
	}
}

// Attribute is Sum.Attribute for one output times weight.
func (f *Forest) Attribute(output int, weight float64, row []float32, effects []float64) (bias float64) {
	weight /= float64(len(f.Trees))
	for i, t := range f.Trees {
		bias += t.attribute(row, effects, func(node int32) float64 {
			if output == 0 {
				return weight * float64(t[node].Value)
			}
			return weight * float64(f.others(i, node)[output-1])
		})
	}
	return bias
}

// Validate reports whether the forest is safe to walk with rows of that many features.
func (f *Forest) Validate(features int) error {
	whole := func(t Tree, others []float32) bool {
		return len(others) == len(t)*(f.Outputs-1) && !slices.ContainsFunc(others, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
	}
	if len(f.Trees) == 0 || !slices.EqualFunc(f.Trees, f.Others, whole) {
		return errors.New("the forest lacks trees, or a finite value for each output")
	}
	return (&Sum{Trees: f.Trees}).Validate(features)
}
