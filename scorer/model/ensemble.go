package model

import (
	"errors"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
)

// Ensemble is a weighted mean of other models (Bali, 2023, §4.7).
type Ensemble struct {
	Members []Any
	Weights []float64
	// Candidates is everything that was weighed, for people to read.
	Candidates []Candidate
}

// Candidate is how one model, or the mean of several, did when an ensemble was chosen.
type Candidate struct {
	Name    string        `json:"name"`
	Quality float64       `json:"quality"` // 1 - MAPE
	Cost    time.Duration `json:"costNanoseconds"`
	Weight  float64       `json:"weight"` // zero if it was left out
}

// Name implements Model.
func (*Ensemble) Name() string { return "ensemble" }

// Lookback implements Model.
func (e *Ensemble) Lookback() (steps int) {
	for _, m := range e.Members {
		steps = max(steps, m.Lookback())
	}
	return steps
}

// Validate implements Model.
func (e *Ensemble) Validate(shape Shape) error {
	if len(e.Weights) != len(e.Members) || !(math.Abs(floats.Sum(e.Weights)-1) < 1e-9) {
		return errors.New("its weights do not match its members, or do not add up to one")
	}
	for i, m := range e.Members {
		if err := m.Validate(shape); err != nil {
			return fmt.Errorf("member %d: %w", i, err)
		}
	}
	return nil
}

// NewPredictor implements Model.
func (e *Ensemble) NewPredictor(shape Shape) Predictor {
	p := &ensemblePredictor{Ensemble: e, one: make([]float64, shape.Horizon)}
	for _, m := range e.Members {
		p.predictors = append(p.predictors, m.NewPredictor(shape))
	}
	return p
}

type ensemblePredictor struct {
	*Ensemble
	predictors []Predictor
	one        []float64
}

func (p *ensemblePredictor) Observe(t time.Time, row []float64) {
	for _, member := range p.predictors {
		member.Observe(t, row)
	}
}

func (p *ensemblePredictor) Predict(means []float64) {
	clear(means)
	for i, member := range p.predictors {
		member.Predict(p.one)
		for h, mean := range p.one {
			means[h] += p.Weights[i] * max(0, mean)
		}
	}
}

// Explain gives each member's forecast and its weighted share.
func (p *ensemblePredictor) Explain(h int) (e Explanation) {
	for i, member := range p.predictors {
		member.Predict(p.one)
		mean := max(0, p.one[h])
		e.Contributions = append(e.Contributions, Contribution{p.Members[i].Name(), mean, p.Weights[i] * mean})
	}
	return e
}
