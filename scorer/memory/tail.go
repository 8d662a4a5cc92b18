package memory

import "math"

// LeastSpread keeps a forecast from ever being certain.
const LeastSpread = 0.03

// Where an anchor's weights lie: a row of them for each of two sums over the
// features, and a constant.
const (
	WeightsOdds   = 0            // log odds that the next peak is drawn from around the anchor
	WeightsSpread = Features     // log of how widely such peaks scatter
	WeightShift   = 2 * Features // from the anchor to their middle
)

// Weights turn a View's features into a Tail.
type Weights [Anchors][WeightShift + 1]float64

// BuiltIn returns the weights used without a model, where training starts.
func BuiltIn() Weights {
	var w Weights
	for a, prior := range [Anchors]struct{ odds, spread float64 }{
		anchorHour:     {0.01, 0.12},
		anchorDay:      {0.001, 0.08},
		anchorTypical:  {0.001, 0.15},
		anchorRecord:   {0.0001, 0.12},
		anchorSameTime: {0.0025, 0.08},
	} {
		w[a][WeightsOdds] = math.Log(prior.odds)
		w[a][WeightsSpread] = math.Log(prior.spread - LeastSpread)
	}
	return w
}

// Tail is a forecast of the next peak, on the scale of its View: a mixture of
// logistic distributions, one near each anchor. The share that is left over is
// the chance that nothing happens.
type Tail [Anchors]struct{ Share, Middle, Spread float64 }

// Tail returns the forecast for a view.
func (w *Weights) Tail(v *View) Tail {
	var tail Tail
	total := 1.0
	for a := range tail {
		var odds, spread float64
		for f, x := range &v.Features {
			odds += w[a][WeightsOdds+f] * x
			spread += w[a][WeightsSpread+f] * x
		}
		tail[a].Share = math.Exp(min(odds, 20))
		tail[a].Middle = v.Anchors[a] + w[a][WeightShift]
		tail[a].Spread = LeastSpread + math.Exp(min(spread, 1))
		total += tail[a].Share
	}
	for a := range tail {
		tail[a].Share /= total
	}
	return tail
}

// Above returns the chance that the next peak is above size.
func (t *Tail) Above(size float64) float64 {
	chance := 0.0
	for _, part := range t {
		chance += part.Share / (1 + math.Exp((size-part.Middle)/part.Spread))
	}
	return chance
}
