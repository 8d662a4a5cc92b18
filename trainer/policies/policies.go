// Package policies trains the replica policies that learn, against the simulator.
package policies

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/simulate"
	"github.com/foresail-dev/foresail/trainer"
)

const (
	// objectiveSeconds is the latency to stay under.
	objectiveSeconds = 0.5
	// missCost is the price of a step above the objective, in replicas for each replica's worth of load.
	missCost = 2
	// errorCost is the further price of a step in which every request fails.
	errorCost = 10
)

// Learn returns the named policy's replicas.Config.Learned. The same input and seed give the same bytes.
func Learn(ctx context.Context, name string, load series.Series, w simulate.Workload, seed uint64) ([]byte, error) {
	if !replicas.Learns(name) {
		return nil, fmt.Errorf("the policy %s learns nothing", name)
	}
	if !(w.Capacity > 0) {
		return nil, errors.New("the capacity of a replica must be known to train " + name)
	}
	var demand []float64
	for _, v := range load.Values {
		if series.Present(v) {
			demand = append(demand, v/w.Capacity)
		}
	}
	if least := max(trainer.MinSamples, 2*(episodeSteps+w.Seen().Lead())); len(demand) < least {
		return nil, fmt.Errorf("%w: %d samples, and %s needs %d", trainer.ErrTooShort, len(demand), name, least)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	table, err := learnTable(ctx, demand, w, random)
	if err != nil {
		return nil, err
	}
	if name == replicas.Neural {
		return replicas.Lesson{Network: learnNetwork(table, random)}.Encode()
	}
	var lesson replicas.Lesson
	for _, c := range table {
		lesson.Table = append(lesson.Table, replicas.Entry{State: c.state, Action: replicas.Best(c.values)})
	}
	return lesson.Encode()
}

// cost is the reward, negated: idle replicas, and a price for missing the
// objective. Thoth's own is in a figure that its text lacks.
func cost(h replicas.Health, demand float64, paid int) float64 {
	penalty := errorCost * h.ErrorRate
	if h.Latency > objectiveSeconds {
		penalty += missCost
	}
	return float64(paid) - demand + penalty*(1+demand)
}

// Cost plays a learned policy on load, and returns the mean cost of a step.
func Cost(name string, learned []byte, load series.Series, w simulate.Workload) (float64, error) {
	policy, err := replicas.New(name, replicas.Config{Learned: learned})
	if err != nil {
		return 0, err
	}
	if samples := load.Samples(); len(samples) > 0 {
		w.Initial = w.Needed(samples[0].Value)
	}
	asked, err := w.Play(load, nil, policy)
	if err != nil {
		return 0, err
	}
	total, steps := 0.0, 0.0
	for i, ready := range w.Served(load.Values, asked[0]) {
		demand := load.Values[i] / w.Capacity
		total, steps = total+cost(w.Queue.Health(demand, ready), demand, asked[0][i-1]), steps+1
	}
	if steps == 0 {
		return 0, fmt.Errorf("%w: none is left to try %s on", trainer.ErrTooShort, name)
	}
	return total / steps, nil
}
