package trainer

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// leastSquares gathers the normal equations of one weighted regression, row by row.
type leastSquares struct {
	gram    *mat.SymDense
	moments []float64
}

func newLeastSquares(features int) *leastSquares {
	return &leastSquares{mat.NewSymDense(features, nil), make([]float64, features)}
}

func (l *leastSquares) add(row []float64, target, weight float64) {
	gram := l.gram.RawSymmetric()
	for i, x := range row {
		floats.AddScaled(gram.Data[i*gram.Stride+i:][:len(row)-i], weight*x, row[i:])
	}
	floats.AddScaled(l.moments, weight*target, row)
}

// solve returns the weights. ridge is the share by which the diagonal is raised,
// which makes it independent of each feature's unit.
func (l *leastSquares) solve(ridge float64) []float64 {
	n := len(l.moments)
	weights := make([]float64, n)
	damped := mat.NewSymDense(n, nil)
	damped.CopySym(l.gram)
	for i := range n {
		damped.SetSym(i, i, l.gram.At(i, i)*(1+ridge)+1e-100)
	}
	var factors mat.Cholesky
	if factors.Factorize(damped) {
		// The only error is a warning about the condition number, which units alone can cause.
		_ = factors.SolveVecTo(mat.NewVecDense(n, weights), mat.NewVecDense(n, l.moments))
	}
	return weights
}
