// Package svr fits epsilon support vector regression with a Gaussian kernel, by
// sequential minimal optimisation with the second-order choice of pairs that
// LIBSVM makes (Fan, Chen and Lin, 2005).
package svr

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/foresail-dev/foresail/scorer/kernels"
	"github.com/foresail-dev/foresail/scorer/radial"
)

const (
	// tolerance is LIBSVM's: how far the optimality conditions may be from holding.
	tolerance = 1e-3
	// mostStepsPerRow bounds the work where the settings make convergence slow.
	mostStepsPerRow = 20
	// barred keeps a row from being chosen.
	barred = 1e15
)

// Plan holds the settings, in the usual notation.
type Plan struct{ C, Gamma, Epsilon float64 }

// Solution predicts Bias plus the weighted kernel of a row with each vector.
type Solution struct {
	Vectors, Weights []float32
	Bias             float64
}

// solver has one weight a row, within ±C. Raising a row's weight gains its
// residual plus its raise, and lowering it loses its residual plus its lower.
type solver struct {
	c, epsilon              float32
	rows                    kernels.Matrix
	basis                   *radial.Basis
	weights                 []float32
	residuals, raise, lower []float32
	first, second, scores   []float32
}

// Train fits rows, which lie one after another, to their targets. When ctx ends it returns the best so far.
func Train(ctx context.Context, rows, targets []float32, plan Plan) Solution {
	width := len(rows) / len(targets)
	b := radial.NewBasis(rows, width, plan.Gamma)
	s := &solver{
		c: float32(plan.C), epsilon: float32(plan.Epsilon), rows: kernels.View(rows, len(targets), width), basis: b,
		weights: make([]float32, len(targets)), residuals: b.NewRow(), first: b.NewRow(), second: b.NewRow(), scores: b.NewRow(),
	}
	s.raise, s.lower = slices.Repeat([]float32{-barred}, len(s.scores)), slices.Repeat([]float32{barred}, len(s.scores))
	copy(s.residuals, targets)
	for i := range targets {
		s.set(i, 0)
	}
	for step := 0; step < mostStepsPerRow*len(targets) && ctx.Err() == nil; step++ {
		if !s.improve() {
			break
		}
	}
	return s.solution()
}

func (s *solver) set(row int, weight float32) {
	s.weights[row], s.raise[row], s.lower[row] = weight, -s.epsilon, s.epsilon
	switch {
	case weight >= s.c:
		s.raise[row], s.lower[row] = -barred, -s.epsilon
	case weight > 0:
		s.lower[row] = -s.epsilon
	case weight <= -s.c:
		s.raise[row], s.lower[row] = s.epsilon, barred
	case weight < 0:
		s.raise[row] = s.epsilon
	}
}

// extremes returns the row that gains most from a higher weight, that gain, and the least loss from a lower one.
func (s *solver) extremes() (row int, gain, loss float32) {
	loss = -s.scores[kernels.MaxSum(s.scores, s.residuals, s.lower, -1)]
	row = kernels.MaxSum(s.scores, s.residuals, s.raise, 1)
	return row, s.scores[row], loss
}

// improve moves weight between the best pair of rows, and reports whether there was one.
func (s *solver) improve() bool {
	i, gain, loss := s.extremes()
	if !(gain-loss >= tolerance) {
		return false
	}
	s.basis.Fill(s.first, s.rows.Row(i))
	j := kernels.MaxGain(s.scores, s.residuals, s.lower, s.first, gain)
	s.basis.Fill(s.second, s.rows.Row(j))
	// A weight stops at zero, where its slope changes, and at its bound.
	top, bottom := s.c, -s.c
	if s.weights[i] < 0 {
		top = 0
	}
	if s.weights[j] > 0 {
		bottom = 0
	}
	roomAbove, roomBelow := top-s.weights[i], s.weights[j]-bottom
	step := min((gain-s.residuals[j]-s.lower[j])/(2*max(1-s.first[j], kernels.LeastDistance)), roomAbove, roomBelow)
	if step < roomAbove {
		top = s.weights[i] + step
	}
	if step < roomBelow {
		bottom = s.weights[j] - step
	}
	s.set(i, top)
	s.set(j, bottom)
	// The kernels' difference is small and exact, where each alone would round the residuals.
	blas32.Implementation().Saxpy(len(s.first), -1, s.second, 1, s.first, 1)
	blas32.Implementation().Saxpy(len(s.first), -step, s.first, 1, s.residuals, 1)
	return true
}

func (s *solver) solution() Solution {
	_, gain, loss := s.extremes()
	solution := Solution{Bias: float64(gain+loss) / 2}
	for i, weight := range s.weights {
		if weight != 0 {
			solution.Vectors, solution.Weights = append(solution.Vectors, s.rows.Row(i)...), append(solution.Weights, weight)
		}
	}
	return solution
}
