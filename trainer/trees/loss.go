package trees

import "math"

// Squared is least squares: it predicts the mean of each row's target.
type Squared []float64

// Slope implements Loss.
func (targets Squared) Slope(row int, prediction float64) (residual, weight float64) {
	return targets[row] - prediction, 1
}

// Quantile is the pinball loss with its corner rounded over Smoothing, in the
// targets' unit, so that it has a curvature.
type Quantile struct {
	Targets   []float64
	Level     float64
	Smoothing float64
}

// Slope implements Loss. The curvature is the same for every row, and MinLeaf
// and Ridge therefore count rows.
func (q Quantile) Slope(row int, prediction float64) (residual, weight float64) {
	z := (prediction - q.Targets[row]) / q.Smoothing
	below := 0.5 + 0.5*z/math.Sqrt(1+z*z)
	return (q.Level - below) * q.Smoothing / (q.Level * (1 - q.Level)), 1
}
