package replay

import (
	"io"
	"slices"
	"strconv"

	"github.com/foresail-dev/foresail/pipelines/sheet"
	"github.com/foresail-dev/foresail/scorer/series"
)

// WriteReplicas writes, as CSV, the count that each of policies decided after each test sample.
func WriteReplicas(w io.Writer, results []Result, policies []string) error {
	out := sheet.NewWriter(w, "workload", "policy", "timestamp", "replicas", "namespace")
	for _, r := range results {
		for _, policy := range policies {
			if r.Replicas != nil {
				run := r.Replicas.Run(policy)
				r.writeRows(out, policy, r.Replicas.Load, func(i int) []string { return []string{strconv.Itoa(run.Asked[i])} })
			}
		}
	}
	return out.Flush()
}

// WriteMemory is WriteReplicas for memory.
func WriteMemory(w io.Writer, results []Result, policies []string) error {
	out := sheet.NewWriter(w, "workload", "policy", "timestamp", "memory_limit_bytes", "memory_request_bytes", "namespace")
	for _, r := range results {
		for _, policy := range policies {
			if r.Memory != nil {
				run := r.Memory.Run(policy)
				r.writeRows(out, policy, r.Memory.Used, func(i int) []string { return []string{sheet.Number(run.Limit[i]), sheet.Number(run.Request[i])} })
			}
		}
	}
	return out.Flush()
}

func (r Result) writeRows(out sheet.Writer, policy string, samples series.Series, decided func(step int) []string) {
	for i, v := range samples.Values {
		if series.Present(v) {
			out.Row(slices.Concat([]string{sheet.Text(r.Name), policy, sheet.Time(samples.Time(i))}, decided(i), []string{sheet.Text(r.Namespace)})...)
		}
	}
}
