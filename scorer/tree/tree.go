// Package tree predicts with fitted regression trees.
package tree

import (
	"errors"
	"fmt"
	"math"
)

// Node is a split, or a leaf if Left is zero. A row goes to Left+1 when its
// feature is above Threshold, else (a missing feature too) to Left.
type Node struct {
	_         struct{} `cbor:",toarray"`
	Feature   int32
	Left      int32
	Threshold float32
	Value     float32 // the prediction for rows that reach this node
}

// Tree is nodes with the root first and children after their parent.
type Tree []Node

// Leaf returns the index of the leaf that row falls in.
func (t Tree) Leaf(row []float32) int32 {
	at := int32(0)
	for t[at].Left != 0 {
		at = t[at].Child(row)
	}
	return at
}

// Child returns the index of the node that row goes to next.
func (n *Node) Child(row []float32) int32 {
	var above int32 // in this form it compiles to no branch
	if row[n.Feature] > n.Threshold {
		above = 1
	}
	return n.Left + above
}

// Validate reports whether the tree is safe to walk with rows of that many features.
func (t Tree) Validate(features int) error {
	if len(t) == 0 {
		return errors.New("a tree is empty")
	}
	for i, n := range t {
		if v := float64(n.Value); math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("node %d has no finite value", i)
		}
		if n.Left != 0 && (int(n.Left) <= i || int(n.Left)+1 >= len(t) || n.Feature < 0 || int(n.Feature) >= features) {
			return fmt.Errorf("node %d points outside its tree or row", i)
		}
	}
	return nil
}

// Sum is boosted trees: its prediction is Base plus that of every tree.
type Sum struct {
	Base  float64
	Trees []Tree
}

// Predict returns the prediction for row.
func (s *Sum) Predict(row []float32) float64 {
	total := s.Base
	for _, t := range s.Trees {
		total += float64(t[t.Leaf(row)].Value)
	}
	return total
}

// Attribute adds to effects what each feature's splits change on row's paths,
// and returns the rest of the prediction (Al Qassem et al., 2023, Eq. 2 and 3).
func (s *Sum) Attribute(row []float32, effects []float64) (bias float64) {
	bias = s.Base
	for _, t := range s.Trees {
		bias += t.attribute(row, effects, func(node int32) float64 { return float64(t[node].Value) })
	}
	return bias
}

func (t Tree) attribute(row []float32, effects []float64, value func(node int32) float64) (root float64) {
	for at := int32(0); t[at].Left != 0; at = t[at].Child(row) {
		effects[t[at].Feature] += value(t[at].Child(row)) - value(at)
	}
	return value(0)
}

// Validate reports whether every tree is safe to walk with rows of that many features.
func (s *Sum) Validate(features int) error {
	if math.IsNaN(s.Base) || math.IsInf(s.Base, 0) {
		return errors.New("the trees have no finite base")
	}
	for i, t := range s.Trees {
		if err := t.Validate(features); err != nil {
			return fmt.Errorf("tree %d: %w", i, err)
		}
	}
	return nil
}
