package replay

import (
	"math"
	"slices"

	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/simulate"
)

// ReplicaTotal is what one policy did over several workloads.
type ReplicaTotal struct {
	Policy string `json:"policy"`
	// Shares are weighted: Unserved by the replicas that the load needed, Covered by steps.
	simulate.Outcome
	// The gains are geometric means.
	AgainstHPA      *Gain `json:"againstHPA,omitempty"`
	AgainstTunedHPA *Gain `json:"againstTunedHPA,omitempty"`
}

// TotalReplicas sums results that had the same policies.
func TotalReplicas(all []*Replicas) []ReplicaTotal {
	var totals []ReplicaTotal
	for _, first := range all[0].Runs {
		total := ReplicaTotal{Policy: first.Policy}
		var needed float64
		var plain, tuned []*Gain
		for _, r := range all {
			run := r.Run(first.Policy)
			need := r.Load.Mean() / r.Capacity * float64(run.Steps) * r.StepSeconds
			needed += need
			total.Steps += run.Steps
			total.ReplicaHours += run.ReplicaHours
			total.MeanReplicas += run.MeanReplicas
			total.MeanIdle += run.MeanIdle
			total.Starts += run.Starts
			total.Unserved += run.Unserved * need
			total.Covered += run.Covered * float64(run.Steps)
			plain, tuned = append(plain, run.AgainstHPA), append(tuned, run.AgainstTunedHPA)
		}
		total.Unserved /= max(needed, math.SmallestNonzeroFloat64)
		total.Covered /= float64(total.Steps)
		total.AgainstHPA, total.AgainstTunedHPA = meanGain(plain), meanGain(tuned)
		totals = append(totals, total)
	}
	if all[0].Curves != nil {
		slices.SortStableFunc(totals, func(a, b ReplicaTotal) int { return bestFirst(a.AgainstTunedHPA, b.AgainstTunedHPA) })
	}
	return totals
}

func meanGain(gains []*Gain) *Gain {
	if gains[0] == nil {
		return nil
	}
	mean := &Gain{1, 1}
	for _, g := range gains {
		mean.Shortfall *= math.Pow(g.Shortfall, 1/float64(len(gains)))
		mean.Cost *= measure.Figure(math.Pow(float64(g.Cost), 1/float64(len(gains))))
	}
	return mean
}

// TotalMemory sums results that had the same policies, as one pod of each workload.
func TotalMemory(all []*Memory) *Memory {
	total := &Memory{Baseline: all[0].Baseline}
	for _, run := range all[0].Runs {
		total.Runs = append(total.Runs, MemoryRun{Policy: run.Policy})
	}
	for _, m := range all {
		total.MeanUsed += m.MeanUsed
		total.atMargins, total.atCautions = addPoints(total.atMargins, m.atMargins), addPoints(total.atCautions, m.atCautions)
		for _, run := range m.Runs {
			sum := total.Run(run.Policy)
			sum.MeanLimit += run.MeanLimit
			sum.MeanRequest += run.MeanRequest
			sum.MeanSlack += run.MeanSlack
			sum.Kills += run.Kills
			sum.Resizes += run.Resizes
		}
	}
	if all[0].Curves != nil {
		total.compare()
	}
	return total
}

func addPoints(sums, points []measure.Point) []measure.Point {
	if sums == nil {
		return slices.Clone(points)
	}
	for i, p := range points {
		sums[i].Cost += p.Cost
		sums[i].Shortfall += p.Shortfall - LeastKills
	}
	return sums
}
