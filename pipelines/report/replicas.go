package report

import (
	"fmt"
	"slices"

	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scorer/measure"
)

// judgeReplicas returns no verdict if the baseline alone was replayed.
func judgeReplicas(totals []replay.ReplicaTotal, choice replay.Choice, rival string) []Verdict {
	find := func(policy string) replay.ReplicaTotal {
		return totals[slices.IndexFunc(totals, func(t replay.ReplicaTotal) bool { return t.Policy == policy })]
	}
	ours, theirs := find(choice.Subject()), find(choice.Baseline)
	if ours.Policy == theirs.Policy {
		return nil
	}
	return []Verdict{contest{
		signal: "replicas", policy: ours.Policy, baseline: theirs.Policy, rival: rival, tuned: "hpa",
		cost: quantity{
			label: "replica-hours", less: "%s fewer replica-hours", same: "about as many replica-hours", more: "%s more replica-hours",
			ours: ours.ReplicaHours, theirs: theirs.ReplicaHours, format: number, tolerance: costTolerance,
		},
		harm: quantity{
			label: "unserved load", less: "%s less unserved load", same: "about as much unserved load", more: "%s more unserved load",
			ours: ours.Unserved, theirs: theirs.Unserved, format: percent, tolerance: harmTolerance, floor: replay.LeastUnserved,
		},
		others: []quantity{
			{label: "time short of capacity", ours: 1 - ours.Covered, theirs: 1 - theirs.Covered, format: percent, tolerance: harmTolerance},
			{label: "pod starts", ours: float64(ours.Starts), theirs: float64(theirs.Starts), format: number, tolerance: harmTolerance},
		},
		tunings: []tuning{
			{"An HPA with its target picked in hindsight", ours.AgainstHPA},
			{"An HPA with its target, scale-down window and minimum all picked in hindsight", ours.AgainstTunedHPA},
		},
	}.verdict()}
}

// betterLevel names a service level, if there is one, at which Foresail would have lost in neither cost nor shortfall.
func betterLevel(r *replay.Replicas) []string {
	if r.Curves == nil {
		return nil
	}
	theirs := r.Run(r.Baseline).Point()
	for _, p := range r.Curves.Foresail {
		if p.Cost < theirs.Cost && p.Shortfall < theirs.Shortfall {
			return []string{fmt.Sprintf("With --service-level %v, Foresail would have been ahead in both: %s replica-hours, and %s unserved.",
				p.ServiceLevel, number(p.Cost), percent(max(0, p.Shortfall-replay.LeastUnserved)))}
		}
	}
	return nil
}

func replicaTable(totals []replay.ReplicaTotal, subject string) table {
	t := table{
		Title: "Replica policies", Marked: subject,
		Columns: []string{"Policy", "Replica-hours", "Mean replicas", "Unserved", "Covered", "Pod starts"},
	}
	for _, run := range totals {
		cells := []string{run.Policy, number(run.ReplicaHours), number(run.MeanReplicas), percent(run.Unserved), percent(run.Covered), count(run.Starts)}
		t.add(append(cells, gainCells(run.AgainstTunedHPA)...)...)
	}
	if totals[0].AgainstTunedHPA != nil {
		t.Columns = append(t.Columns, "Cost gain", "Unserved gain")
		t.Notes = []string{"Best first. A gain is a hindsight-tuned HPA's figure over the policy's, with the other held equal: above 1× beats it."}
	}
	return t
}

func gainCells(g *replay.Gain) []string {
	if g == nil {
		return nil
	}
	return []string{times(g.Cost), times(measure.Figure(g.Shortfall))}
}

func elasticityTable(r *replay.Replicas, subject string) table {
	t := table{
		Title: "Elasticity (SPEC)", Marked: subject,
		Columns: []string{"Policy", "θU", "θO", "TU", "TO", "Speed-up on no scaling", "Speed-up on " + r.Baseline},
		Notes:   []string{"θU, θO: replicas missing and surplus, relative to those needed. TU, TO: share of time with too few and too many."},
	}
	cells := func(name string, e measure.Elasticity, more ...string) []string {
		return append([]string{name, percent(e.Under / 100), percent(e.Over / 100), percent(e.UnderTime / 100), percent(e.OverTime / 100)}, more...)
	}
	for _, run := range r.Runs {
		t.add(cells(run.Policy, run.Elasticity, times(run.SpeedupNoScaling), times(run.SpeedupBaseline))...)
	}
	t.add(cells("no scaling", r.NoScaling, "-", "-")...)
	return t
}

func qualityTable(r *replay.Replicas, subject string) table {
	t := table{
		Title: "Estimated latency and errors", Marked: subject,
		Columns: []string{"Policy", "Error rate", "p95 latency", "Core-hours used"},
		Notes: []string{fmt.Sprintf("A queueing estimate, not a measurement: each replica is one core and answers in %s when idle.",
			seconds(r.ServiceSeconds))},
	}
	for _, run := range r.Runs {
		t.add(run.Policy, percent(run.Quality.ErrorRate), seconds(run.Quality.LatencySeconds), number(run.Quality.CoreHoursUsed))
	}
	return t
}
