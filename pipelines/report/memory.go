package report

import (
	"fmt"

	"github.com/foresail-dev/foresail/pipelines/replay"
)

// judgeMemory returns no verdict if the baseline alone was replayed.
func judgeMemory(m *replay.Memory, choice replay.Choice, rival string) []Verdict {
	ours, theirs := m.Run(choice.Subject()), m.Run(choice.Baseline)
	if ours == theirs {
		return nil
	}
	return []Verdict{contest{
		signal: "memory", policy: ours.Policy, baseline: theirs.Policy, rival: rival,
		cost: quantity{
			label: "memory reserved (limit)", less: "%s less memory reserved", same: "about as much memory reserved", more: "%s more memory reserved",
			ours: ours.MeanLimit, theirs: theirs.MeanLimit, format: size, tolerance: costTolerance,
		},
		harm: quantity{
			label: "kills", less: "%s fewer kills", same: "about as many kills", more: "%s more kills",
			ours: float64(ours.Kills), theirs: float64(theirs.Kills), format: number, tolerance: harmTolerance,
		},
		others: []quantity{
			{label: "memory requested", ours: ours.MeanRequest, theirs: theirs.MeanRequest, format: size, tolerance: costTolerance},
			{label: "resizes", ours: float64(ours.Resizes), theirs: float64(theirs.Resizes), format: number, tolerance: harmTolerance},
		},
		tunings: []tuning{{"A VPA with its margin picked in hindsight", ours.AgainstVPA}},
	}.verdict()}
}

func memoryTable(m *replay.Memory, subject string) table {
	t := table{
		Title: "Memory policies", Marked: subject,
		Columns: []string{"Policy", "Mean limit", "Mean request", "Mean slack", "Kills", "Resizes"},
	}
	for _, run := range m.Runs {
		cells := []string{run.Policy, size(run.MeanLimit), size(run.MeanRequest), size(run.MeanSlack), count(run.Kills), count(run.Resizes)}
		t.add(append(cells, gainCells(run.AgainstVPA)...)...)
	}
	if m.Curves != nil {
		t.Columns = append(t.Columns, "Memory gain", "Kills gain")
		t.Notes = []string{"Best first. A gain is a hindsight-tuned VPA's figure over the policy's, with the other held equal: above 1× beats it."}
	}
	return t
}

func memoryAssumptions(m *replay.Memory) []string {
	lines := []string{
		describePeriod(m.Period),
		fmt.Sprintf("Memory is that of one pod, which used %s on average. A sample above the limit is a kill, and the policy learns only that the limit was reached.", size(m.MeanUsed)),
		"The VPA's target is applied at once, as both request and limit.",
	}
	if m.Min > 0 {
		lines = append(lines, fmt.Sprintf("No size goes below %s.", size(m.Min)))
	}
	if m.Max > 0 {
		lines = append(lines, fmt.Sprintf("No size goes above %s.", size(m.Max)))
	}
	return lines
}
