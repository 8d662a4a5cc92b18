package model

import (
	"cmp"
	"math"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// How quickly the side of the latest misses, their size and their scatter are followed.
	leanRate, biasRate, scatterRate = 0.15, 0.2, 0.05
	// Chance seldom takes the lean, or the bias in scatters, beyond the first of
	// these. From the second on, all of the bias is made up.
	leastLean, fullLean = 0.7, 0.9
	leastBias, fullBias = 1, 2
)

// drift makes up for a model that keeps missing on the same side, as one that
// has learned earlier days does when the load moves to another level.
type drift struct {
	issued  [][]float64 // the last forecasts, by step number; missing where none was made
	steps   int
	lean    float64   // the moving mean of the signs of the misses one step ahead
	scatter float64   // the usual distance of such a miss from their mean
	bias    []float64 // the moving mean of the misses, for each step ahead
}

func newDrift(horizon int) *drift {
	d := &drift{bias: make([]float64, horizon)}
	for range horizon {
		d.issued = append(d.issued, series.Gaps(horizon))
	}
	return d
}

// observe takes the next step, whose value may be missing.
func (d *drift) observe(actual float64) {
	horizon := len(d.issued)
	for h := range d.bias {
		past := d.issued[(d.steps-h+horizon)%horizon]
		miss := actual - past[h]
		if past[h] = series.Missing(); !series.Present(miss) {
			continue
		}
		if h == 0 {
			d.lean += leanRate * (float64(cmp.Compare(miss, 0)) - d.lean)
			d.scatter += scatterRate * (math.Abs(miss-d.bias[0]) - d.scatter)
		}
		d.bias[h] += biasRate * (miss - d.bias[h])
	}
	d.steps++
}

// note takes what the model expects at index h from the last step seen.
func (d *drift) note(h int, mean float64) { d.issued[d.steps%len(d.issued)][h] = mean }

// at returns what to add to that.
func (d *drift) at(h int) float64 {
	if d.lean*d.bias[h] <= 0 {
		return 0
	}
	return d.bias[h] * ramp(math.Abs(d.lean), leastLean, fullLean) * ramp(math.Abs(d.bias[0])/(d.scatter+1e-300), leastBias, fullBias)
}

// ramp goes from 0 to 1 as v goes from low to high.
func ramp(v, low, high float64) float64 { return min(max((v-low)/(high-low), 0), 1) }
