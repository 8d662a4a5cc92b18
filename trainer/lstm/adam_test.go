package lstm

import (
	"math"
	"math/rand/v2"
	"testing"

	"gorgonia.org/gorgonia"
)

type descent struct{ weights, gradient []float32 }

func (d descent) Value() gorgonia.Value         { return vectorOf(d.weights) }
func (d descent) Grad() (gorgonia.Value, error) { return vectorOf(d.gradient), nil }

func TestAdamStepsAsGorgoniasDoes(t *testing.T) {
	const size, rate = 50, 0.01
	descend := func(solver gorgonia.Solver) []float32 {
		random, d := rand.New(rand.NewPCG(1, 2)), descent{make([]float32, size), make([]float32, size)}
		for range 200 {
			for i := range d.gradient {
				d.gradient[i] = float32((1 + random.NormFloat64()) * math.Exp2(float64(-i)))
			}
			if err := solver.Step([]gorgonia.ValueGrad{d}); err != nil {
				t.Fatal(err)
			}
		}
		return d.weights
	}
	got := descend(newAdam(rate, size))
	for i, want := range descend(gorgonia.NewAdamSolver(gorgonia.WithLearnRate(rate))) {
		if math.Abs(float64(got[i]/want-1)) > 1e-5 {
			t.Errorf("weight %d is %v, want %v", i, got[i], want)
		}
	}
}
