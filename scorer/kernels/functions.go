package kernels

import "math"

// A minimax rational form of tanh, good to a few units in the last place, with
// the coefficients that Eigen and XLA use: odd powers above, even powers below.
const (
	tanhLimit = 7.90531110763549805
	tanh1     = 4.89352455891786e-03
	tanh3     = 6.37261928875436e-04
	tanh5     = 1.48572235717979e-05
	tanh7     = 5.12229709037114e-08
	tanh9     = -8.60467152213735e-11
	tanh11    = 2.00018790482477e-13
	tanh13    = -2.76076847742355e-16
	tanh0     = 4.89352518554385e-03
	tanh2     = 2.26843463243900e-03
	tanh4     = 1.18534705686654e-04
	tanh6     = 1.19825839466702e-06
)

const (
	// huge takes every positive normal number to 1 or beyond.
	huge = 0x1p126
	// expLimit keeps an exponential among the normal numbers.
	expLimit = 87
)

func tanh(x float32) float32 {
	x = min(max(x, -tanhLimit), tanhLimit)
	s := x * x
	above := tanh1 + s*(tanh3+s*(tanh5+s*(tanh7+s*(tanh9+s*(tanh11+s*tanh13)))))
	return x * above / (tanh0 + s*(tanh2+s*(tanh4+s*tanh6)))
}

func sigmoid(x float32) float32 { return 0.5*tanh(0.5*x) + 0.5 }

// Exp replaces each value, held within ±87, by its exponential. values must be whole blocks.
func Exp(values []float32) {
	if len(values) == 0 || len(values)%Block != 0 {
		panic("kernels: Exp needs whole blocks")
	}
	active.exp(values)
}

func expGo(values []float32) {
	for i, v := range values {
		values[i] = float32(math.Exp(float64(min(max(v, -expLimit), expLimit))))
	}
}
