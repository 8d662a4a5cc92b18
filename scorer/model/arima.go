package model

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// MaxARMATerms bounds p and q.
	MaxARMATerms = 24
	// MaxDifferences bounds d.
	MaxDifferences = 2
	// arimaMemory is long enough for the slowest moving average to forget where it began.
	arimaMemory = 2000
	// arimaGap is how many missing steps are bridged by forecasts. After more, the state starts afresh.
	arimaGap = 10
)

// ARIMA is an autoregressive moving average of the series differenced D times
// (Box and Jenkins, 1970). Its state advances with each sample, with no refit.
type ARIMA struct {
	AR, MA   []float64 // the weights of earlier differences and errors, latest first
	D        int
	Constant float64
	LogShift float64 // if positive, the series is log(v + LogShift)
}

// Name implements Model.
func (*ARIMA) Name() string { return "arima" }

// Lookback implements Model.
func (*ARIMA) Lookback() int { return arimaMemory }

// Validate implements Model.
func (a *ARIMA) Validate(Shape) error {
	if len(a.AR) > MaxARMATerms || len(a.MA) > MaxARMATerms || a.D < 0 || a.D > MaxDifferences {
		return errors.New("its order is out of range")
	}
	if !a.Stable() || !finite([]float64{a.Constant, a.LogShift}) {
		return errors.New("its forecasts or errors would grow without bound")
	}
	return nil
}

// Stable reports whether the AR part is stationary and the MA part invertible.
func (a *ARIMA) Stable() bool { return decays(a.AR, 1) && decays(a.MA, -1) }

// decays reports whether x[t] = sign·Σ weights[i]·x[t-1-i] dies away, by the
// Levinson recursion run backwards: every partial autocorrelation is within ±1.
func decays(weights []float64, sign float64) bool {
	w := slices.Clone(weights)
	for n := len(w) - 1; n >= 0; n-- {
		partial, before := sign*w[n], slices.Clone(w)
		if !(math.Abs(partial) < 1) {
			return false
		}
		for i := range n {
			w[i] = (before[i] + partial*before[n-1-i]) / (1 - partial*partial)
		}
	}
	return true
}

// Transform returns v as the model sees it.
func (a *ARIMA) Transform(v float64) float64 {
	if a.LogShift > 0 {
		return math.Log(max(0, v) + a.LogShift)
	}
	return v
}

func (a *ARIMA) restore(v float64) float64 {
	if a.LogShift > 0 {
		return math.Exp(v) - a.LogShift
	}
	return v
}

// NewPredictor implements Model.
func (a *ARIMA) NewPredictor(Shape) Predictor {
	// Multiplying the AR polynomial by (1 - B) for each difference gives weights for the values themselves.
	weights := slices.Clone(a.AR)
	for range a.D {
		weights = append(weights, 0)
		for i := len(weights) - 1; i > 0; i-- {
			weights[i] -= weights[i-1]
		}
		weights[0]++
	}
	size := len(weights) + len(a.MA)
	return &arimaPredictor{
		ARIMA: a, lags: len(weights), weights: append(weights, a.MA...),
		state: make([]float64, size), scratch: make([]float64, size), missing: arimaGap + 1,
	}
}

type arimaPredictor struct {
	*ARIMA
	lags    int
	weights []float64
	// state is the last lags values and then the last errors, each latest first.
	state, scratch []float64
	missing        int
}

func (p *arimaPredictor) expected(state []float64) float64 {
	sum := p.Constant
	for i, weight := range p.weights {
		sum += weight * state[i]
	}
	return sum
}

func (p *arimaPredictor) push(state []float64, value, miss float64) {
	pushFront(state[:p.lags], value)
	pushFront(state[p.lags:], miss)
}

func pushFront(values []float64, v float64) {
	if len(values) > 0 {
		copy(values[1:], values)
		values[0] = v
	}
}

func (p *arimaPredictor) Observe(_ time.Time, row []float64) {
	expected, v := p.expected(p.state), p.Transform(row[0])
	switch {
	case !series.Present(row[0]):
		if p.missing++; p.missing <= arimaGap {
			p.push(p.state, expected, 0)
		}
		return
	case p.missing > arimaGap:
		for range p.state {
			p.push(p.state, v, 0)
		}
	default:
		p.push(p.state, v, v-expected)
	}
	p.missing = 0
}

func (p *arimaPredictor) Predict(means []float64) { p.from(p.state, means) }

func (p *arimaPredictor) from(state, means []float64) {
	copy(p.scratch, state)
	for h := range means {
		expected := p.expected(p.scratch)
		means[h] = p.restore(expected)
		p.push(p.scratch, expected, 0)
	}
}

// Explain starts from a flat series at the last value, and brings in each earlier
// value and error in turn. Without the logarithm the order does not matter.
func (p *arimaPredictor) Explain(h int) Explanation {
	state, means := make([]float64, len(p.state)), make([]float64, h+1)
	for i := range p.lags {
		state[i] = p.state[0]
	}
	p.from(state, means)
	var e Explanation
	if e.Base = means[h]; p.lags > 0 {
		last := p.restore(p.state[0])
		e = Explanation{Base: means[h] - last, Contributions: []Contribution{{"last value", last, last}}}
	}
	for i := min(1, p.lags); i < len(state); i++ {
		c := Contribution{Name: lagName("error", p.lags-i), Value: p.state[i], Effect: -means[h]}
		if i < p.lags {
			c.Name, c.Value = lagName("value", -i), p.restore(p.state[i])
		}
		state[i] = p.state[i]
		p.from(state, means)
		c.Effect += means[h]
		e.Contributions = append(e.Contributions, c)
	}
	return e
}
