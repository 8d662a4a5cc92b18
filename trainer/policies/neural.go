package policies

import (
	"math"
	"math/rand/v2"

	"github.com/foresail-dev/foresail/scorer/replicas"
)

const (
	networkUpdates = 200_000
	firstRate      = 0.03
)

// learnNetwork teaches a network, by back-propagation, the action that did best
// in each state of the simulation. States that came up more often count more.
func learnNetwork(table []*cell, random *rand.Rand) *replicas.Network {
	n := new(replicas.Network)
	for j := range n.Hidden {
		for i := range n.Hidden[j] {
			n.Hidden[j][i] = random.NormFloat64() / 2
		}
	}
	var examples []*cell
	for _, c := range table {
		for range int(math.Sqrt(float64(c.visits))) {
			examples = append(examples, c)
		}
	}
	for update := 0; update < networkUpdates && len(examples) > 0; update++ {
		c := examples[random.IntN(len(examples))]
		state := c.state
		state.MemoryLow = random.IntN(2) == 0 // the simulator has no memory, so the network must not lean on it
		descend(n, n.Forward(state), replicas.Best(c.values), firstRate*(1-float64(update)/networkUpdates))
	}
	return n
}

// descend takes one step down the cross-entropy of the softmax of the scores.
func descend(n *replicas.Network, p replicas.Pass, right replicas.Action, rate float64) {
	top, total := max(p.Scores[0], p.Scores[1], p.Scores[2]), 0.0
	for k, score := range p.Scores {
		p.Scores[k] = math.Exp(score - top)
		total += p.Scores[k]
	}
	var back [replicas.NetworkHidden + 1]float64
	for k, weight := range p.Scores {
		gradient := weight / total
		if k == int(right)+1 {
			gradient--
		}
		for j, h := range p.Hidden {
			back[j] += gradient * n.Output[k][j]
			n.Output[k][j] -= rate * gradient * h
		}
	}
	for j := range n.Hidden {
		gradient := back[j] * (1 - p.Hidden[j]*p.Hidden[j])
		for i, x := range p.Inputs {
			n.Hidden[j][i] -= rate * gradient * x
		}
	}
}
