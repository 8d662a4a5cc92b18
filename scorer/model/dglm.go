package model

import (
	"errors"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// MaxDGLMLags is the most regressors that a DGLM has.
	MaxDGLMLags = 24
	dglmMemory  = 1000
	// dglmVariance is each coefficient's variance at the start. It is also the most:
	// discounting alone would raise it without end through gaps, zeros and flat stretches.
	dglmVariance = 1
)

// DGLM is a Poisson dynamic generalised linear model (West, Harrison and Migon,
// 1985). The logarithm of the rate is a level plus a regression on the series'
// last relative changes, and each sample updates both.
type DGLM struct {
	Unit               float64 // the load that counts as one event
	Lags               int
	TrendDiscount      float64
	RegressionDiscount float64
	RandomEffect       float64 // divides the variance of the log rate
}

// Name implements Model.
func (*DGLM) Name() string { return "dglm" }

// Lookback implements Model.
func (*DGLM) Lookback() int { return dglmMemory }

// Validate implements Model.
func (d *DGLM) Validate(Shape) error {
	shares := []float64{d.TrendDiscount, d.RegressionDiscount, d.RandomEffect}
	if !finite(append(shares, d.Unit)) || floats.Min(shares) <= 0 || floats.Max(shares) > 1 || d.Unit <= 0 || d.Lags < 0 || d.Lags > MaxDGLMLags {
		return errors.New("a setting is out of range")
	}
	return nil
}

// NewPredictor implements Model.
func (d *DGLM) NewPredictor(Shape) Predictor {
	vector := func() []float64 { return make([]float64, 1+d.Lags) }
	p := &dglmPredictor{DGLM: d, mean: vector(), regressors: vector(), ahead: vector(), gain: vector()}
	for i := range p.mean {
		p.covariance = append(p.covariance, vector())
		p.covariance[i][i] = dglmVariance
	}
	p.regressors[0] = 1
	return p
}

// dglmPredictor holds the prior for the next step. Index 0 is the level.
type dglmPredictor struct {
	*DGLM
	mean       []float64
	covariance [][]float64
	regressors []float64
	last, peak float64 // the last count, and the highest of late
	started    bool

	ahead, gain []float64
}

// logRate returns the mean and variance of the log rate, and leaves its covariance with the state in p.gain.
func (p *dglmPredictor) logRate(regressors []float64) (mean, variance float64) {
	for i, row := range p.covariance {
		p.gain[i] = floats.Dot(row, regressors)
	}
	return floats.Dot(p.mean, regressors), max(floats.Dot(p.gain, regressors)/p.RandomEffect, 1e-12)
}

func (p *dglmPredictor) Observe(_ time.Time, row []float64) {
	if !series.Present(row[0]) {
		pushFront(p.regressors[1:], 0)
		p.discount()
		return
	}
	count := max(0, row[0]) / p.Unit
	if !p.started {
		p.mean[0], p.last, p.started = math.Log(count+0.5), count, true
	}
	// The gamma distribution with the log rate's moments is conjugate to the count.
	f, q := p.logRate(p.regressors)
	shape := trigammaInverse(q)
	rate := math.Exp(mathext.Digamma(shape) - f)
	shift := mathext.Digamma(shape+count) - math.Log1p(rate) - f
	floats.AddScaled(p.mean, shift/q, p.gain)
	learnt := (1 - mathext.Zeta(2, shape+count)/q) / q
	for i, row := range p.covariance {
		for j := range row {
			row[j] -= learnt * (p.gain[i] * p.gain[j])
		}
	}
	p.discount()
	pushFront(p.regressors[1:], relativeChange(p.last, count))
	p.last, p.peak = count, max(count, p.peak*0.99)
}

func relativeChange(from, to float64) float64 { return math.Log((1 + to) / (1 + from)) }

// discount widens the level and the regression, each as a block.
func (p *dglmPredictor) discount() {
	widest := 0.0
	for i := 1; i <= p.Lags; i++ {
		widest = max(widest, p.covariance[i][i])
	}
	p.covariance[0][0] = min(p.covariance[0][0]/p.TrendDiscount, dglmVariance)
	for _, row := range p.covariance[1:] {
		floats.Scale(min(1/p.RegressionDiscount, dglmVariance/widest), row[1:])
	}
}

// expected returns the mean count. An exponential of a regression can run away,
// so it is held to a few times the recent peak.
func (p *dglmPredictor) expected(regressors []float64) float64 {
	const mostTimesPeak = 3
	f, q := p.logRate(regressors)
	shape := trigammaInverse(q)
	return min(shape*math.Exp(f-mathext.Digamma(shape)), mostTimesPeak*p.peak)
}

func (p *dglmPredictor) Predict(means []float64) {
	copy(p.ahead, p.regressors)
	for h := range means {
		means[h] = p.Unit * p.expected(p.ahead)
		pushFront(p.ahead[1:], 0)
	}
}

// Explain starts from the level, and brings in each change that still counts in turn.
func (p *dglmPredictor) Explain(h int) Explanation {
	clear(p.ahead[1:])
	p.ahead[0] = 1
	before := p.Unit * p.expected(p.ahead)
	e := Explanation{Contributions: []Contribution{{"level", before, before}}}
	for i := 1; i+h <= p.Lags; i++ {
		p.ahead[i+h] = p.regressors[i]
		after := p.Unit * p.expected(p.ahead)
		e.Contributions = append(e.Contributions, Contribution{lagName("log change", 1-i), p.regressors[i], after - before})
		before = after
	}
	return e
}

// trigammaInverse returns the x at which the trigamma function is y, by Newton's
// method on its reciprocal, which is nearly a straight line (Smyth, 2004).
func trigammaInverse(y float64) float64 {
	x := 0.5 + 1/y
	for step := x; y > 1e-4 && math.Abs(step) > 1e-4*x; x += step {
		trigamma := mathext.Zeta(2, x)
		step = trigamma * (1 - trigamma/y) / (-2 * mathext.Zeta(3, x))
	}
	return x
}
