package model

import (
	"math/rand/v2"
	"slices"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// Explainer is a Predictor that can say why it predicts what it does.
type Explainer interface {
	// Explain accounts for means[h] of Predict, before any floor at zero. It may allocate.
	Explain(h int) Explanation
}

// Explanation is a prediction taken apart: Base and the effects add up to it.
type Explanation struct {
	Base          float64        `json:"base"`
	Contributions []Contribution `json:"contributions"`
	Path          []Decision     `json:"path,omitempty"` // through a model's first tree
}

// Contribution is the part of a prediction that one input accounts for.
type Contribution struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Effect float64 `json:"effect"`
}

// Decision is one split on the way through a tree.
type Decision struct {
	Name      string  `json:"name"`
	Value     float64 `json:"value"`
	Threshold float64 `json:"threshold"`
	Above     bool    `json:"above"`
}

// Total returns the prediction that e accounts for.
func (e Explanation) Total() float64 {
	total := e.Base
	for _, c := range e.Contributions {
		total += c.Effect
	}
	return total
}

// PathOf returns the splits that row meets in t. names has one for each value of row.
func PathOf(t tree.Tree, row []float32, names []string) (path []Decision) {
	for n := &t[0]; n.Left != 0; n = &t[n.Child(row)] {
		path = append(path, Decision{names[n.Feature], float64(row[n.Feature]), float64(n.Threshold), n.Child(row) != n.Left})
	}
	return path
}

func (l *lastValue) Explain(int) Explanation {
	return Explanation{Contributions: []Contribution{{"last value", float64(*l), float64(*l)}}}
}

func (s *sameTime) Explain(h int) Explanation {
	means := make([]float64, h+1)
	s.Predict(means)
	return Explanation{Contributions: []Contribution{{"last value at this time", means[h], means[h]}}}
}

// shapleyOrders is how many orders of a window's values are tried, each also reversed.
const shapleyOrders = 32

// Explain gives each value of the window its Shapley value against a window at
// the training mean, by sampling orders (Štrumbelj and Kononenko, 2014). The
// effects of each order add up exactly, and so does their mean.
func (p *windowPredictor) Explain(h int) Explanation {
	w, means := p.windowing, make([]float64, h+1)
	at := func(window []float64) float64 {
		p.function(window, means)
		return means[h]
	}
	actual, usual := p.Values(), w.NewFollower().Values()
	names := w.Names()
	e := Explanation{Base: at(usual)}
	for i, v := range actual {
		e.Contributions = append(e.Contributions, Contribution{Name: names[i], Value: v})
	}
	random := rand.New(rand.NewPCG(0, 0))
	for range shapleyOrders {
		order := random.Perm(len(actual))
		for range 2 {
			window, before := slices.Clone(usual), e.Base
			for _, i := range order {
				window[i] = actual[i]
				after := at(window)
				e.Contributions[i].Effect += (after - before) / (2 * shapleyOrders)
				before = after
			}
			slices.Reverse(order)
		}
	}
	return e
}
