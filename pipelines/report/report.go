// Package report presents a replay or a backtest: as text, as JSON, and as one
// HTML file that needs no network.
package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/replicas"
)

// formatVersion rises when a field of the JSON form changes its meaning or goes.
const formatVersion = 1

const ownPolicy = replicas.DefaultPolicy

// Replay is the report on a replay. Its exported fields are its JSON form.
type Replay struct {
	Version   int        `json:"version"`
	Source    string     `json:"source,omitempty"` // a remark on where the history came from
	Verdicts  []Verdict  `json:"verdicts"`         // over all workloads
	Total     Total      `json:"total"`
	Workloads []Workload `json:"workloads"`

	options replay.Options
}

// Total sums the workloads.
type Total struct {
	Replicas []replay.ReplicaTotal `json:"replicas,omitempty"`
	Memory   *replay.Memory        `json:"memory,omitempty"`
}

// Workload is the report on one workload.
type Workload struct {
	replay.Result
	Verdicts []Verdict         `json:"verdicts,omitempty"`
	Proposal *convert.Proposal `json:"predictiveScaler,omitempty"`
}

// NewReplay judges the results of a replay that ran with o. Each proposal starts
// from known, which has what a metrics server was asked for: the kind and the load.
func NewReplay(results []replay.Result, o replay.Options, known v1alpha1.PredictiveScalerSpec) (*Replay, error) {
	r := &Replay{Version: formatVersion, options: o}
	r.Total, r.Verdicts = judge(results, o)
	for _, result := range results {
		w := Workload{Result: result}
		if result.Skipped == "" {
			_, w.Verdicts = judge([]replay.Result{result}, o)
			proposal, err := propose(result, o, known)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", result.Name, err)
			}
			w.Proposal = &proposal
		}
		r.Workloads = append(r.Workloads, w)
	}
	for i := range r.Verdicts {
		if v := &r.Verdicts[i]; len(results) > 1 {
			v.Details = append(v.Details, r.tally(v.Signal))
		}
	}
	return r, nil
}

func judge(results []replay.Result, o replay.Options) (total Total, verdicts []Verdict) {
	var scaled []*replay.Replicas
	var sized []*replay.Memory
	ownHPA, ownVPA := true, true
	for _, r := range results {
		if r.Replicas != nil {
			scaled, ownHPA = append(scaled, r.Replicas), ownHPA && r.Existing.HPA != nil
		}
		if r.Memory != nil {
			sized, ownVPA = append(sized, r.Memory), ownVPA && r.Existing.VPA != nil
		}
	}
	verdicts = []Verdict{}
	if scaled != nil {
		total.Replicas = replay.TotalReplicas(scaled)
		verdicts = append(verdicts, judgeReplicas(total.Replicas, o.Replicas.Choice, rival(o.Replicas.Baseline, ownHPA, "a fixed count"))...)
		if len(scaled) == 1 && len(verdicts) == 1 {
			v := &verdicts[0]
			if v.Details = append(v.Details, replicaRemarks(scaled[0], v.Policy)...); v.Grade != Better {
				v.Details = append(v.Details, betterLevel(scaled[0])...)
			}
		}
	}
	if sized != nil {
		total.Memory = replay.TotalMemory(sized)
		verdicts = append(verdicts, judgeMemory(total.Memory, o.Memory.Choice, rival(o.Memory.Baseline, ownVPA, "a fixed limit"))...)
	}
	return total, verdicts
}

// rival names the baseline in a sentence.
func rival(baseline string, fromManifest bool, static string) string {
	whose := "the "
	if fromManifest {
		whose = "your "
	}
	switch baseline {
	case "hpa":
		return whose + "HPA"
	case "vpa":
		return whose + "VPA"
	case "static":
		return static
	}
	return policyName(baseline)
}

// tally keeps a good total from hiding the workloads that lose.
func (r *Replay) tally(signal string) string {
	grades := map[Grade]int{}
	for _, w := range r.Workloads {
		for _, v := range w.Verdicts {
			if v.Signal == signal {
				grades[v.Grade]++
			}
		}
	}
	return fmt.Sprintf("Workload by workload: better on %d, a trade on %d, not better on %d.", grades[Better], grades[BetterTrade]+grades[Trade], grades[NotBetter])
}

// Words returns the grade for a reader.
func (g Grade) Words() string {
	return map[Grade]string{Better: "better", BetterTrade: "better trade", Trade: "trade", NotBetter: "not better"}[g]
}

// Title returns the workload's name, after its namespace if it has one.
func (w Workload) Title() string {
	if w.Namespace == "" {
		return w.Name
	}
	return w.Namespace + "/" + w.Name
}

func (w Workload) assumptions() (lines []string) {
	if w.Replicas != nil {
		lines = replicaAssumptions(w.Replicas)
	}
	if w.Memory != nil {
		lines = append(lines, slices.DeleteFunc(memoryAssumptions(w.Memory), func(line string) bool { return slices.Contains(lines, line) })...)
	}
	return lines
}

func (r *Replay) totalTables() (tables []table) {
	if r.Total.Replicas != nil {
		tables = append(tables, replicaTable(r.Total.Replicas, r.options.Replicas.Subject()))
	}
	if r.Total.Memory != nil {
		tables = append(tables, memoryTable(r.Total.Memory, r.options.Memory.Subject()))
	}
	return tables
}

// fleetTables set each workload's two main figures beside the baseline's.
func (r *Replay) fleetTables() (tables []table) {
	for _, overall := range r.Verdicts {
		cost, harm := capital(overall.Figures[0].Label), capital(overall.Figures[1].Label)
		t := table{
			Title:   fmt.Sprintf("%s by workload: %s against %s", capital(overall.Signal), overall.Policy, overall.Baseline),
			Columns: []string{"Workload", cost, "with " + overall.Baseline, harm, "with " + overall.Baseline, "Verdict"},
		}
		for _, w := range r.Workloads {
			for _, v := range w.Verdicts {
				if v.Signal == overall.Signal {
					t.add(w.Title(), v.Figures[0].Ours, v.Figures[0].Theirs, v.Figures[1].Ours, v.Figures[1].Theirs, v.Grade.Words())
				}
			}
		}
		tables = append(tables, t)
	}
	return tables
}

// fleetNotes say what was left out or assumed, where there is no room for each workload's assumptions.
func (r *Replay) fleetNotes() (notes []string) {
	picked, stock, longest := 0, 0, 0.0
	for _, w := range r.Workloads {
		if w.Skipped != "" {
			notes = append(notes, fmt.Sprintf("Skipped %s: %s.", w.Title(), w.Skipped))
		}
		if w.Replicas == nil {
			continue
		}
		if w.Existing.HPA == nil && len(r.options.Manifests.HPAs) > 0 {
			stock++
		}
		if longest = max(longest, w.Replicas.StepSeconds); w.Replicas.CapacityNote != "" {
			picked++
		}
	}
	notes = append(notes, coarseNote(longest)...)
	if stock > 0 {
		notes = append(notes, fmt.Sprintf("None of your HPAs targets %s, so the default one stands in there.", plural(stock, "workload")))
	}
	if picked > 0 {
		notes = append(notes, fmt.Sprintf("The load that one replica serves was picked from the history for %s. Give yours with --replica-capacity.", plural(picked, "workload")))
	}
	if r.Total.Memory != nil {
		notes = append(notes, "Memory totals count one pod of each workload.")
	}
	return notes
}

// WriteText writes the verdict and the main tables; with all, the other tables and the PredictiveScalers too.
func (r *Replay) WriteText(w io.Writer, all bool) error {
	out := bufio.NewWriter(w)
	for _, v := range r.Verdicts {
		writeLines(out, v.Headline)
		for _, detail := range v.Details {
			writeLines(out, "  "+detail)
		}
	}
	tables, notes := r.totalTables(), r.Workloads[0].assumptions()
	if len(r.Workloads) > 1 {
		tables, notes = append(tables, r.fleetTables()...), r.fleetNotes()
	}
	for _, t := range tables {
		t.write(out)
	}
	fmt.Fprintln(out)
	if r.Source != "" {
		writeLines(out, r.Source)
	}
	writeLines(out, notes...)
	for _, workload := range r.Workloads {
		if all && workload.Skipped == "" {
			workload.writeDetails(out, r.options)
		}
	}
	return out.Flush()
}

func (w Workload) writeDetails(out io.Writer, o replay.Options) {
	fmt.Fprintf(out, "\n== %s ==\n", printable(w.Title()))
	if w.Replicas != nil {
		elasticityTable(w.Replicas, o.Replicas.Subject()).write(out)
		qualityTable(w.Replicas, o.Replicas.Subject()).write(out)
	}
	fmt.Fprintf(out, "\n%s", w.Proposal.YAML)
	for _, note := range slices.Concat(w.Proposal.Notes, w.Proposal.Dropped) {
		writeLines(out, "# "+note)
	}
}
