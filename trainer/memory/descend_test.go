package memory

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/foresail-dev/foresail/scorer/memory"
)

// randomCases returns an example of each kind: quiet, seen above the floor, and killed.
func randomCases(seed uint64) (memory.Weights, []example) {
	random := rand.New(rand.NewPCG(seed, 0))
	weights, view := memory.BuiltIn(), memory.View{Floor: 0.2}
	for a := range weights {
		view.Anchors[a] = random.Float64()
		for i := range weights[a] {
			weights[a][i] += 0.1 * random.NormFloat64()
		}
	}
	for f := range view.Features {
		view.Features[f] = random.NormFloat64()
	}
	view.Features[0] = 1
	return weights, []example{
		{view: view, peak: -1, weight: 16}, {view: view, peak: 0.6, weight: 1}, {view: view, peak: 0.6, killed: true, weight: 1},
	}
}

func TestLossIsTheLikelihoodOfWhatIsKnown(t *testing.T) {
	for seed := range uint64(10) {
		weights, examples := randomCases(seed)
		above := func(size float64) (chance float64) {
			for _, part := range weights.Tail(&examples[0].view) {
				chance += part.Share * distuv.Logistic{Mu: part.Middle, S: part.Spread}.Survival(size)
			}
			return chance
		}
		for i, chance := range []float64{1 - above(0.2), above(0.6) - above(0.6+peakWidth), above(0.6)} {
			if got, want := examples[i].loss(&weights, nil), -examples[i].weight*math.Log(chance); !(math.Abs(got-want) < 1e-5) {
				t.Errorf("seed %d, kind %d: %g, want %g", seed, i, got, want)
			}
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for seed := range uint64(5) {
		weights, examples := randomCases(seed)
		for kind, e := range examples {
			var gradient memory.Weights
			e.loss(&weights, &gradient)
			for a := range weights {
				for i, weight := range weights[a] {
					want := fd.Derivative(func(x float64) float64 {
						moved := weights
						moved[a][i] = x
						return e.loss(&moved, nil)
					}, weight, &fd.Settings{Formula: fd.Central})
					if !(math.Abs(gradient[a][i]-want) < 1e-5) {
						t.Fatalf("seed %d, kind %d, weight %d of anchor %d: %g, want %g", seed, kind, i, a, gradient[a][i], want)
					}
				}
			}
		}
	}
}

// Dropping the kills, or taking them for the peak, would put the chance far lower.
func TestKillsCountAsAtLeastThatMuch(t *testing.T) {
	const share, limit, beyond = 0.2, 1.0, 1.1
	random := rand.New(rand.NewPCG(1, 0))
	truth := distuv.Logistic{Mu: 1, S: 0.12}
	view := memory.View{Floor: 0.2, Anchors: [memory.Anchors]float64{1, 1, 1, 1, 1}, Features: [memory.Features]float64{1}}
	examples := make([]*example, 10000)
	for i := range examples {
		examples[i] = &example{view: view, weight: 1}
		if random.Float64() < share {
			peak := truth.Quantile(random.Float64())
			examples[i].peak, examples[i].killed = min(peak, limit), peak > limit
		}
	}
	weights := descend(examples, random)
	tail := weights.Tail(&view)
	if got, want := tail.Above(beyond), share*truth.Survival(beyond); !(math.Abs(got/want-1) < 0.15) {
		t.Errorf("the chance of a peak that was never seen is %g, want %g", got, want)
	}
}
