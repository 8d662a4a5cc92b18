package memory

import "math"

// Headroom is the least factor between the last hour's peak and the limit. The
// model describes only what lies above it.
const Headroom = 1.2

// Each anchor has three outputs.
const (
	OutputOdds   = iota // log odds that the next peak is drawn from around it
	OutputShift         // from the anchor to the middle of such peaks
	OutputSpread        // log of how widely they scatter
	outputsPerAnchor
)

// LeastSpread keeps a forecast from ever being certain.
const LeastSpread = 0.03

// Weights turn a View's features into a Tail.
type Weights [Anchors][outputsPerAnchor][Features]float64

// BuiltIn returns the weights used without a model, where training starts.
func BuiltIn() Weights {
	var w Weights
	for a, prior := range [Anchors]struct{ odds, spread float64 }{
		anchorHour:     {0.02, 0.12},
		anchorDay:      {0.002, 0.08},
		anchorTypical:  {0.002, 0.15},
		anchorRecord:   {0.0002, 0.12},
		anchorSameTime: {0.005, 0.08},
		anchorWeekAgo:  {0.005, 0.08},
	} {
		w[a][OutputOdds][0] = math.Log(prior.odds)
		w[a][OutputSpread][0] = math.Log(prior.spread - LeastSpread)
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
		var out [outputsPerAnchor]float64
		for o := range out {
			for f, x := range &v.Features {
				out[o] += w[a][o][f] * x
			}
		}
		tail[a].Share = math.Exp(min(out[OutputOdds], 20))
		tail[a].Middle = v.Anchors[a] + out[OutputShift]
		tail[a].Spread = LeastSpread + math.Exp(min(out[OutputSpread], 1))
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
