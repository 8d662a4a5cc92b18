package lstm

import (
	"math"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

const meanDecay, squareDecay, epsilon = 0.9, 0.999, 1e-8

// adam is a gorgonia.Solver for one float32 vector. It takes the steps of
// gorgonia.AdamSolver in one pass, where that one makes four copies of the
// weights and so takes a third of a small network's time.
type adam struct {
	rate           float32
	steps          float64
	means, squares []float32
}

func newAdam(rate float64, weights int) *adam {
	return &adam{rate: float32(rate), means: make([]float32, weights), squares: make([]float32, weights)}
}

// Step implements gorgonia.Solver (Kingma and Ba, 2015, Algorithm 1).
func (a *adam) Step(model []gorgonia.ValueGrad) error {
	grad, err := model[0].Grad()
	if err != nil {
		return err
	}
	gradient := grad.(*tensor.Dense).Float32s()
	n := len(gradient)
	weights, means, squares := model[0].Value().(*tensor.Dense).Float32s()[:n], a.means[:n], a.squares[:n]
	a.steps++
	meanGain, squareGain := 1/float32(1-math.Pow(meanDecay, a.steps)), 1/float32(1-math.Pow(squareDecay, a.steps))
	for i, g := range gradient {
		mean, square := meanDecay*means[i]+(1-meanDecay)*g, squareDecay*squares[i]+(1-squareDecay)*(g*g)
		means[i], squares[i] = mean, square
		weights[i] -= mean * meanGain * a.rate / (float32(math.Sqrt(float64(square*squareGain))) + epsilon)
	}
	return nil
}
