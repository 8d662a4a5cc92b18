// Package radial evaluates the Gaussian kernel exp(-gamma·|x - p|²) between a row
// and many points at once. Training and prediction share this code.
package radial

import (
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/foresail-dev/foresail/scorer/kernels"
)

// Basis is a fixed set of points. It is not safe for concurrent use.
type Basis struct {
	gamma  float32
	centre []float32 // taken from every point, so that little cancels in a distance
	// A column of points is a point, then -gamma·|p|² and a one. The query is
	// 2·gamma·x, a one and -gamma·|x|², so their product is the exponent.
	points, query kernels.Matrix
}

// NewBasis returns the basis of points, which are rows of width values one after another.
func NewBasis(points []float32, width int, gamma float64) *Basis {
	count := len(points) / width
	b := &Basis{
		gamma: float32(gamma), centre: make([]float32, width),
		points: kernels.NewMatrix(width+2, kernels.Padded(max(1, count))), query: kernels.NewMatrix(1, width+2),
	}
	for i, v := range points {
		b.centre[i%width] += v / float32(count)
	}
	for p := range count {
		var squares float32
		for i, v := range points[p*width:][:width] {
			v -= b.centre[i]
			b.points.Row(i)[p], squares = v, squares+v*v
		}
		b.points.Row(width)[p], b.points.Row(width + 1)[p] = -b.gamma*squares, 1
	}
	return b
}

// NewRow returns storage for Fill: a value for each point, then padding.
func (b *Basis) NewRow() []float32 { return make([]float32, b.points.Cols) }

// Fill sets row to the kernel between x and each point.
func (b *Basis) Fill(row, x []float32) {
	query := b.query.Row(0)
	var squares float32
	for i, centre := range b.centre {
		v := x[i] - centre
		query[i], squares = 2*b.gamma*v, squares+v*v
	}
	query[len(x)], query[len(x)+1] = 1, -b.gamma*squares
	kernels.Mul(kernels.View(row, 1, len(row)), b.query, b.points)
	kernels.Exp(row)
}

// Sum returns the kernels of x, each times its point's weight. row is scratch.
func (b *Basis) Sum(row, x, weights []float32) float64 {
	b.Fill(row, x)
	return blas32.Implementation().Dsdot(len(weights), weights, 1, row, 1)
}
