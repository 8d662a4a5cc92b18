package memory

import (
	"math"
	"math/rand/v2"

	"github.com/foresail-dev/foresail/scorer/memory"
)

const (
	batchSize    = 64
	maxBatches   = 1500
	maxEpochs    = 20
	learningRate = 0.02
	priorWeight  = 5 // pull towards the built-in weights, in units of log-likelihood
)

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
			for o := range weights[a] {
				for f, w := range weights[a][o] {
					g := gradient[a][o][f]/batchSize + priorWeight*(w-prior[a][o][f])/float64(len(examples))
					mean[a][o][f] += 0.1 * (g - mean[a][o][f])
					square[a][o][f] += 0.01 * (g*g - square[a][o][f])
					weights[a][o][f] -= rate * mean[a][o][f] / (math.Sqrt(square[a][o][f]) + 1e-8)
				}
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

// peakWidth is how exactly a peak is taken to be known, on the log scale.
const peakWidth = 0.02

// loss returns the weighted negative log-likelihood of the range that the peak
// is known to lie in, and adds its derivatives to gradient unless that is nil.
func (e *example) loss(weights, gradient *memory.Weights) float64 {
	// The likelihood is constant + Above(from) - Above(to).
	constant, from, to := 0.0, e.peak, e.peak+peakWidth
	if e.killed {
		to = 1e3
	} else if e.peak < threshold {
		constant, from, to = 1, 1e3, threshold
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
				gradient[a][memory.OutputOdds][f] += scale * (mass[a] - total) * x
				gradient[a][memory.OutputShift][f] += scale * byShift[a] * x
				gradient[a][memory.OutputSpread][f] += scale * bySpread[a] * x
			}
		}
	}
	return -e.weight * math.Log(likelihood)
}
