package arima

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/foresail-dev/foresail/scorer/model"
)

const (
	mostTries = 100
	// A step that lowers the squared error by less than this share is the last.
	tolerance = 1e-7
)

// problem is one order on one series. Its parameters are the AR weights and then the MA weights.
type problem struct {
	Order
	runs [][]float64
	mean float64
	// For one run at a time, each after Q zeros: the errors, and the values and
	// errors through the inverse MA filter, whose lags are the errors' derivatives.
	misses, byAR, byMA []float64
}

// point is some parameters, with their squared error and its normal equations.
type point struct {
	weights []float64
	squares float64
	gram    *mat.SymDense
	moments *mat.VecDense
}

func newProblem(runs [][]float64, lead int, o Order) *problem {
	p := &problem{Order: o}
	p.runs, p.mean = differenced(runs, lead, o)
	longest := len(slices.MaxFunc(p.runs, func(a, b []float64) int { return len(a) - len(b) })) + o.Q
	p.misses, p.byAR, p.byMA = make([]float64, longest), make([]float64, longest), make([]float64, longest)
	return p
}

func (p *problem) model(weights []float64) *model.ARIMA {
	ar := weights[:p.P]
	return &model.ARIMA{AR: ar, MA: weights[p.P:], D: p.D, Constant: p.mean * (1 - floats.Sum(ar))}
}

// solve starts from zero weights, and never leaves the stable ones.
func (p *problem) solve(ctx context.Context) (fitted *model.ARIMA, squares float64) {
	best, damping := p.at(make([]float64, p.P+p.Q)), 1e-2
	for try := 0; try < mostTries && best.gram != nil && best.squares > 0 && ctx.Err() == nil; try++ {
		weights, ok := best.step(damping)
		if !ok || !p.model(weights).Stable() {
			damping *= 4
			continue
		}
		next := p.at(weights)
		gain := (best.squares - next.squares) / best.squares
		if gain > 0 {
			best, damping = next, damping/8
		} else {
			damping *= 4
		}
		if gain > -tolerance && gain < tolerance {
			break
		}
	}
	return p.model(best.weights), best.squares
}

func (at point) step(damping float64) (weights []float64, ok bool) {
	n := len(at.weights)
	damped, step := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	damped.CopySym(at.gram)
	for i := range n {
		damped.SetSym(i, i, at.gram.At(i, i)*(1+damping))
	}
	var factors mat.Cholesky
	if !factors.Factorize(damped) || factors.SolveVecTo(step, at.moments) != nil {
		return nil, false
	}
	return floats.AddTo(make([]float64, n), at.weights, step.RawVector().Data), true
}

func (p *problem) at(weights []float64) point {
	at, n := point{weights: weights}, len(weights)
	if n > 0 {
		at.gram, at.moments = mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	}
	slopes := make([][]float64, n)
	for _, run := range p.runs {
		p.filter(run, weights)
		from, to := p.Q+p.P, p.Q+len(run)
		for i := range p.P {
			slopes[i] = p.byAR[from-1-i : to-1-i]
		}
		for j := range p.Q {
			slopes[p.P+j] = p.byMA[from-1-j : to-1-j]
		}
		misses := p.misses[from:to]
		at.squares += floats.Dot(misses, misses)
		for i, slope := range slopes {
			at.moments.SetVec(i, at.moments.AtVec(i)+floats.Dot(slope, misses))
			for j := i; j < n; j++ {
				at.gram.SetSym(i, j, at.gram.At(i, j)+floats.Dot(slope, slopes[j]))
			}
		}
	}
	return at
}

// filter fills the buffers for one run. The first P values have no errors.
func (p *problem) filter(run, weights []float64) {
	ma, end := weights[p.P:], p.Q+len(run)
	misses, byAR, byMA := p.misses[:end], p.byAR[:end], p.byMA[:end]
	copy(byAR[p.Q:], run)
	copy(misses[p.Q+p.P:], run[p.P:])
	for i, weight := range weights[:p.P] {
		floats.AddScaled(misses[p.Q+p.P:], -weight, run[p.P-1-i:len(run)-1-i])
	}
	for t := p.Q; t < end; t++ {
		miss, a, m := misses[t], byAR[t], 0.0
		for j := len(ma) - 1; j >= 0; j-- {
			miss, a, m = miss-ma[j]*misses[t-1-j], a-ma[j]*byAR[t-1-j], m-ma[j]*byMA[t-1-j]
		}
		misses[t], byAR[t], byMA[t] = flushed(miss), flushed(a), flushed(m+miss)
	}
}

// flushed cuts off a decay through a flat stretch before it reaches the subnormal numbers, which are slow.
func flushed(v float64) float64 {
	if v*v < 1e-200 {
		return 0
	}
	return v
}
