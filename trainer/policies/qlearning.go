package policies

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/simulate"
)

const (
	episodes     = 8000
	episodeSteps = 32
	discount     = 0.8
	exploration  = 0.3
	// leastVisits keeps states that were seen by chance out of the table.
	leastVisits = 8
	// mostDemand keeps an absurd sample from overflowing a count.
	mostDemand = 1e6
)

// cell is one row of the sparse Q matrix.
type cell struct {
	state  replicas.State
	values [replicas.NetworkOutputs]float64
	visits int
}

type learner struct {
	simulate.Workload
	lead   int
	random *rand.Rand
	cells  []*cell // in order of discovery
	index  map[replicas.State]*cell
}

// learnTable runs Q-learning on short episodes from all over the history.
// demand is load in replica capacities.
func learnTable(ctx context.Context, demand []float64, w simulate.Workload, random *rand.Rand) ([]*cell, error) {
	l := &learner{Workload: w, lead: w.Seen().Lead(), random: random, index: map[replicas.State]*cell{}}
	episode := make([]float64, episodeSteps+l.lead)
	for range episodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// Half are scaled, so that the table reaches loads that the workload has yet to see.
		scale, from := 1.0, random.IntN(len(demand)-len(episode)+1)
		if random.IntN(2) == 0 {
			scale = math.Exp2(2*random.Float64() - 1)
		}
		for i := range episode {
			episode[i] = min(scale*demand[from+i], mostDemand)
		}
		l.play(episode)
	}
	return slices.DeleteFunc(l.cells, func(c *cell) bool { return c.visits < leastVisits }), nil
}

func (l *learner) bound(count int) int { return min(max(count, l.Min, 1), l.Max) }

// play rewards each action by how its count fares once a new replica would
// serve. Load does not depend on the action, so all three learn from each step.
func (l *learner) play(demand []float64) {
	count := l.bound(int(demand[0]*(0.8+1.4*l.random.Float64())) + l.random.IntN(4))
	health := l.Queue.Health(demand[0], count)
	// The average may be anything from that of idle replicas to that after an overload.
	observer := replicas.Observer{AverageLatency: objectiveSeconds * math.Exp2(5*l.random.Float64()-3)}
	state := observer.State(&health, demand[0], count, count)
	for i := range episodeSteps {
		c := l.index[state]
		if c == nil {
			c = &cell{state: state}
			l.index[state], l.cells = c, append(l.cells, c)
		}
		c.visits++
		taken := replicas.Best(c.values)
		if l.random.Float64() < exploration {
			taken = replicas.Action(l.random.IntN(3) - 1)
		}
		rate, from, before := math.Pow(float64(c.visits), -0.7), count, observer
		var rewards, futures [replicas.NetworkOutputs]float64
		known := true
		for a := range rewards {
			next, seen := l.bound(from+a-1), before
			ready := next
			if l.lead > 1 {
				ready = min(from, next)
			}
			health = l.Queue.Health(demand[i+1], ready)
			following := seen.State(&health, demand[i+1], ready, next)
			rewards[a] = -cost(l.Queue.Health(demand[i+l.lead], next), demand[i+l.lead], next)
			if later := l.index[following]; later != nil && later.visits >= leastVisits {
				futures[a] = slices.Max(later.values[:])
			} else {
				known = false
			}
			if a == int(taken)+1 {
				count, state, observer = next, following, seen
			}
		}
		for a, reward := range rewards {
			// Unless all three futures are known, each reward is taken to go on, so that none wins by being unexplored.
			target := reward / (1 - discount)
			if known {
				target = reward + discount*futures[a]
			}
			c.values[a] += rate * (target - c.values[a])
		}
	}
}
