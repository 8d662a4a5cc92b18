package retrain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/simulate"
	"github.com/foresail-dev/foresail/trainer"
	"github.com/foresail-dev/foresail/trainer/policies"
)

// policyTrainShare is the part of the history that a policy learns from. It is tried on the rest.
const policyTrainShare = 0.85

// policySlots returns the slot of the workload's policy, if that is one that learns.
func (w *subject) policySlots() []slot {
	if w.Load == "" || !replicas.Learns(w.Policy.Name) {
		return nil
	}
	// A state counts load in capacities, so another capacity needs no other recipe.
	recipe := digest([]string{w.Policy.Name, time.Duration(w.Step).String(), time.Duration(w.Policy.Startup).String()})
	return []slot{{ref: registry.Policy(w.Key), recipe: recipe, fit: w.fitPolicy}}
}

// fitPolicy promotes a policy only if, in the simulator, it costs no more than the rival on the latest history.
func (w *subject) fitPolicy(ctx context.Context, rival []byte) ([]candidate, error) {
	p := w.Policy
	if p.Capacity <= 0 {
		return nil, fmt.Errorf("%w: %s needs the capacity of a replica, from the scaler or import --replica-capacity", trainer.ErrTooShort, p.Name)
	}
	frame, err := w.frame(w.Load)
	if err != nil {
		return nil, err
	}
	load, cut := frame.Target(), frame.Target().Split(policyTrainShare)
	simulated := simulate.Workload{Queue: simulate.DefaultQueue(), Limits: replicas.Limits{
		Step: load.Step, Startup: time.Duration(p.Startup), Capacity: p.Capacity, Min: max(1, p.Min), Max: cmp.Or(p.Max, math.MaxInt32),
	}}
	lesson, err := policies.Learn(ctx, p.Name, load.Slice(0, cut), simulated, w.options.Seed)
	if err != nil {
		return nil, err
	}
	heldOut := load.Slice(cut, len(load.Values))
	cost, err := policies.Cost(p.Name, lesson, heldOut, simulated)
	if err != nil {
		return nil, err
	}
	fresh := candidate{registry.Version{
		Model: p.Name, Through: load.End(), Samples: load.Count(), Scores: map[string]float64{"loss": cost}, Promoted: true, Reason: reasonNoRival,
	}, lesson}
	if rival == nil {
		return []candidate{fresh}, nil
	}
	// One that this release cannot load is of no use to its scaler either.
	if liveCost, err := policies.Cost(p.Name, rival, heldOut, simulated); err == nil {
		fresh.Promoted = cost <= liveCost
		fresh.Reason = verdict(fresh.Promoted, cost, liveCost, heldOut.Count())
	}
	return []candidate{fresh}, nil
}
