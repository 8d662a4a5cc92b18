package memory

import (
	"math"
	"math/rand/v2"

	"github.com/foresail-dev/foresail/scorer/memory"
)

const (
	batchSize    = 64
	maxBatches   = 1500
	maxEpochs    = 40
	learningRate = 0.02
)

// stiffness is how hard a weight is pulled towards its built-in value, in units
// of log-likelihood. With little history the model therefore stays near those.
func stiffness(weight int) float64 {
	switch {
	case weight == memory.WeightsOdds:
		return 0.5
	case weight < memory.WeightsSpread:
		return 5
	case weight == memory.WeightsSpread:
		return 10
	}
	return 50
}

// descend minimises the loss with Adam (Kingma and Ba, 2015), from the built-in weights.
func descend(examples []*example, random *rand.Rand) memory.Weights {
	prior := memory.BuiltIn()
	weights := prior
	var mean, square memory.Weights
	batches := min(maxBatches, maxEpochs*len(examples)/batchSize)
	for batch := range batches {
		var gradient memory.Weights
		for range batchSize {
			examples[random.IntN(len(examples))].loss(&weights, &gradient)
		}
		rate := learningRate * (1 - float64(batch)/float64(batches)) *
			math.Sqrt(1-math.Pow(0.99, float64(batch+1))) / (1 - math.Pow(0.9, float64(batch+1)))
		for a := range weights {
			for i, w := range weights[a] {
				g := gradient[a][i]/batchSize + stiffness(i)*(w-prior[a][i])/float64(len(examples))
				mean[a][i] += 0.1 * (g - mean[a][i])
				square[a][i] += 0.01 * (g*g - square[a][i])
				weights[a][i] -= rate * mean[a][i] / (math.Sqrt(square[a][i]) + 1e-8)
			}
		}
	}
	return weights
}

func meanLoss(weights *memory.Weights, examples []*example) float64 {
	sum, count := 0.0, 0.0
	for _, e := range examples {
		sum += e.loss(weights, nil)
		count += e.weight
	}
	return sum / max(1, count)
}

// On the log scale: how exactly a peak is taken to be known, and a size that none reaches.
const (
	peakWidth = 0.02
	unreached = 1e3
)

// loss returns the weighted negative log-likelihood of the range that the peak
// is known to lie in, and adds its derivatives to gradient unless that is nil.
func (e *example) loss(weights, gradient *memory.Weights) float64 {
	// The likelihood is constant + Above(from) - Above(to).
	constant, from, to := 0.0, e.peak, e.peak+peakWidth
	if e.killed {
		from, to = max(e.peak, e.view.Floor), unreached
	} else if e.peak < e.view.Floor {
		constant, from, to = 1, unreached, e.view.Floor
	}
	tail := weights.Tail(&e.view)
	var mass, byShift, bySpread [memory.Anchors]float64
	total := 0.0
	for a, part := range tail {
		zFrom, zTo := (from-part.Middle)/part.Spread, (to-part.Middle)/part.Spread
		sFrom, sTo := 1/(1+math.Exp(zFrom)), 1/(1+math.Exp(zTo))
		dFrom, dTo := sFrom*(1-sFrom)/part.Spread, sTo*(1-sTo)/part.Spread
		mass[a], byShift[a] = sFrom-sTo, dFrom-dTo
		bySpread[a] = (dFrom*zFrom - dTo*zTo) * (part.Spread - memory.LeastSpread)
		total += part.Share * mass[a]
	}
	likelihood := constant + total + 1e-12
	if gradient != nil {
		for a, part := range tail {
			scale := -e.weight * part.Share / likelihood
			for f, x := range &e.view.Features {
				gradient[a][memory.WeightsOdds+f] += scale * (mass[a] - total) * x
				gradient[a][memory.WeightsSpread+f] += scale * bySpread[a] * x
			}
			gradient[a][memory.WeightShift] += scale * byShift[a]
		}
	}
	return -e.weight * math.Log(likelihood)
}
