package report

import (
	"fmt"

	"github.com/foresail-dev/foresail/pipelines/replay"
)

// fewKills is how many it takes, over both sides, before their difference says much.
const fewKills = 10

// judgeMemory returns no verdict if the baseline alone was replayed.
func judgeMemory(m *replay.Memory, choice replay.Choice, rival string) []Verdict {
	ours, theirs := m.Run(choice.Subject()), m.Run(choice.Baseline)
	if ours == theirs {
		return nil
	}
	reserved := quantity{
		label: "memory reserved (request)", less: "%s less", more: "%s more",
		ours: ours.MeanRequest, theirs: theirs.MeanRequest, format: size, tolerance: costTolerance,
	}
	var remarks []string
	if reserved.lean() != level {
		remarks = []string{fmt.Sprintf("The verdict is on limits. By requests, which the scheduler goes by, %s reserves %s memory.", policyName(ours.Policy), reserved.phrase())}
	}
	if ours.Kills != theirs.Kills && ours.Kills+theirs.Kills < fewKills {
		remarks = append(remarks, fmt.Sprintf("%s against %d may be chance: replay more history or more workloads.", plural(ours.Kills, "kill"), theirs.Kills))
	}
	return []Verdict{contest{
		signal: "memory", policy: ours.Policy, baseline: theirs.Policy, rival: rival, tuned: "vpa",
		cost: quantity{
			label: "memory limit", less: "%s lower memory limits", same: "about the same memory limits", more: "%s higher memory limits",
			ours: ours.MeanLimit, theirs: theirs.MeanLimit, format: size, tolerance: costTolerance,
		},
		harm: quantity{
			label: "kills", less: "%s fewer kills", same: "about as many kills", more: "%s more kills",
			ours: float64(ours.Kills), theirs: float64(theirs.Kills), format: number, tolerance: harmTolerance,
		},
		others: []quantity{
			reserved,
			{label: "resizes", ours: float64(ours.Resizes), theirs: float64(theirs.Resizes), format: number, tolerance: harmTolerance},
		},
		tunings: []tuning{{"A VPA with its margin picked in hindsight", ours.AgainstVPA}},
		remarks: remarks,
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
