package report

import (
	"fmt"
	"slices"

	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scorer/season"
)

// coarseStep is the longest step, in seconds, at which one decision a step is fair to the HPA.
const coarseStep = 60

// replicaCaveats are the assumptions that could change the verdict most.
func replicaCaveats(r *replay.Replicas) []string {
	capacity := fmt.Sprintf("One replica serves a load of %s.", number(r.Capacity))
	if r.CapacityNote != "" {
		capacity = fmt.Sprintf("One replica serves a load of %s, picked %s. Give yours with --replica-capacity.", number(r.Capacity), r.CapacityNote)
	}
	return slices.Concat([]string{describePeriod(r.Period), capacity}, shortNote(r.Period), coarseNote(r.StepSeconds), startupNote(r))
}

func coarseNote(step float64) []string {
	if step <= coarseStep {
		return nil
	}
	return []string{fmt.Sprintf("Samples come only every %s. A real HPA sees load every 15 s and would do better than shown: replay finer ones if you can.", seconds(step))}
}

func replicaAssumptions(r *replay.Replicas) []string {
	bounds := fmt.Sprintf("%d to %d replicas", r.Min, r.Max)
	if r.Max == replay.MaxReplicas {
		bounds = "at least " + plural(r.Min, "replica")
	}
	lines := append(replicaCaveats(r),
		fmt.Sprintf("A new replica is paid for at once and serves after %s; metrics lag by %s; %s.", seconds(r.StartupSeconds), seconds(r.MetricLagSeconds), bounds),
		fmt.Sprintf("The HPA aims at %s of capacity and scales down after %s. It sees all offered load, even when its pods are saturated.", percent(r.HPATarget), seconds(r.HPAWindowSeconds)),
	)
	if r.Model != "" {
		lines = append(lines, fmt.Sprintf("Model %s, trained %s on the past alone; service level %s.", r.Model, plural(r.Trainings, "time"), percent(r.ServiceLevel)))
	}
	return lines
}

func describePeriod(p replay.Period) string {
	text := fmt.Sprintf("Replayed %s to %s UTC (%s, one every %s", moment(p.Start), moment(p.End), plural(p.Samples, "sample"), seconds(p.StepSeconds))
	if p.Gaps > 0 {
		text += fmt.Sprintf("; %s missing", count(p.Gaps))
	}
	return fmt.Sprintf("%s), after %s of history.", text, seconds(p.Start.Sub(p.TrainedFrom).Seconds()))
}

func memoryAssumptions(m *replay.Memory) []string {
	whose := "one pod"
	if m.Container != "" {
		whose = "one pod's container " + m.Container
	}
	lines := append(memoryCaveats(m),
		fmt.Sprintf("Memory is that of %s, which used %s on average.", whose, size(m.MeanUsed)),
		"A sample above the limit is a kill, and the policy learns only that the limit was reached.",
		"The VPA's target is applied at once, as both request and limit.",
	)
	if m.Min > 0 {
		lines = append(lines, fmt.Sprintf("No size goes below %s.", size(m.Min)))
	}
	if m.Max > 0 {
		lines = append(lines, fmt.Sprintf("No size goes above %s.", size(m.Max)))
	}
	return lines
}

// memoryCaveats are replicaCaveats for memory.
func memoryCaveats(m *replay.Memory) []string {
	lines := append([]string{describePeriod(*m.Period)}, shortNote(*m.Period)...)
	if m.Start.Sub(m.TrainedFrom) < season.Day {
		lines = append(lines, "Foresail lowers no limit until it has a day of history.")
	}
	return lines
}

func shortNote(p replay.Period) []string {
	if p.End.Sub(p.Start) >= season.Day {
		return nil
	}
	return []string{"Less than a day was replayed, so the verdict may be chance. Two weeks of history or more give a fair one."}
}

func startupNote(r *replay.Replicas) []string {
	if asked := r.AskedStartup.Seconds(); r.StartupSeconds < asked/2 {
		return []string{fmt.Sprintf("The start-up time of %s is under half a step, and so counts as none.", seconds(asked))}
	}
	return nil
}

const (
	// hopeless is the unserved share beyond which no one would have run the baseline.
	hopeless = 0.25
	// slower is the ratio of estimated latencies that is worth a remark.
	slower = 1.5
)

// replicaRemarks say what a verdict on cost and unserved load would hide.
func replicaRemarks(r *replay.Replicas, subject string) (remarks []string) {
	ours, theirs := r.Run(subject), r.Run(r.Baseline)
	switch peak := r.Load.Peak(); {
	case theirs.Unserved > hopeless && peak > float64(r.Max)*r.Capacity:
		return []string{fmt.Sprintf("Check the capacity's unit: a load of up to %s is far beyond %s of %s each.", number(peak), plural(r.Max, "replica"), number(r.Capacity))}
	case peak > 0 && peak < r.Capacity/10:
		return []string{fmt.Sprintf("Check the capacity's unit: a load of up to %s never fills a tenth of one replica of %s.", number(peak), number(r.Capacity))}
	}
	if own, other := ours.Quality.LatencySeconds, theirs.Quality.LatencySeconds; own > slower*other {
		remarks = append(remarks, fmt.Sprintf("Replicas run fuller, so the estimated p95 latency is %s against %s. "+
			"To keep a latency objective, give the load that still meets it as --replica-capacity.", seconds(own), seconds(other)))
	}
	return remarks
}
