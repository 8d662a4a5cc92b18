package replicas

import "math"

// Thoth's network has 36 nodes in three layers.
const (
	NetworkInputs  = 5
	NetworkHidden  = 28
	NetworkOutputs = 3 // remove, keep, add
)

// Network classifies a state into an action. The last weight of each row is its bias.
type Network struct {
	Hidden [NetworkHidden][NetworkInputs + 1]float64
	Output [NetworkOutputs][NetworkHidden + 1]float64
}

// Pass is the value of every node for one state, each layer followed by the 1 that its biases multiply.
type Pass struct {
	Inputs [NetworkInputs + 1]float64
	Hidden [NetworkHidden + 1]float64
	Scores [NetworkOutputs]float64
}

// Forward evaluates the network. Replicas go in relative to the load, which is what the action turns on.
func (n *Network) Forward(s State) (p Pass) {
	sign := func(b bool) float64 {
		if b {
			return 0.5
		}
		return -0.5
	}
	fold := math.Log1p(float64(s.Fold))
	p.Inputs = [...]float64{sign(s.CPULow), sign(s.MemoryLow), sign(s.LatencyLow), fold/2 - 1, 4*(math.Log1p(float64(s.Replicas))-fold) - 1, 1}
	for j := range n.Hidden {
		for i, x := range p.Inputs {
			p.Hidden[j] += n.Hidden[j][i] * x
		}
		p.Hidden[j] = math.Tanh(p.Hidden[j])
	}
	p.Hidden[NetworkHidden] = 1
	for k := range n.Output {
		for j, h := range p.Hidden {
			p.Scores[k] += n.Output[k][j] * h
		}
	}
	return p
}

// Act returns the action with the highest score.
func (n *Network) Act(s State) Action { return Best(n.Forward(s).Scores) }

// Best returns the action with the highest of three values: to remove, to keep and to add. Keeping wins a tie.
func Best(values [NetworkOutputs]float64) (best Action) {
	for _, action := range [...]Action{1, -1} {
		if values[action+1] > values[best+1] {
			best = action
		}
	}
	return best
}
