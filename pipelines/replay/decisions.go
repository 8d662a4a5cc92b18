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
		if r.Replicas == nil {
			continue
		}
		times := timestamps(r.Replicas.Load)
		for _, run := range r.Replicas.Runs {
			for i, at := range times {
				if at != "" && slices.Contains(policies, run.Policy) {
					out.Row(sheet.Text(r.Name), run.Policy, at, strconv.Itoa(run.Asked[i]), sheet.Text(r.Namespace))
				}
			}
		}
	}
	return out.Flush()
}

// WriteMemory is WriteReplicas for memory.
func WriteMemory(w io.Writer, results []Result, policies []string) error {
	out := sheet.NewWriter(w, "workload", "policy", "timestamp", "memory_limit_bytes", "memory_request_bytes", "namespace")
	for _, r := range results {
		if r.Memory == nil {
			continue
		}
		times := timestamps(r.Memory.Used)
		for _, run := range r.Memory.Runs {
			for i, at := range times {
				if at != "" && slices.Contains(policies, run.Policy) {
					out.Row(sheet.Text(r.Name), run.Policy, at, sheet.Number(run.Limit[i]), sheet.Number(run.Request[i]), sheet.Text(r.Namespace))
				}
			}
		}
	}
	return out.Flush()
}

// timestamps returns a cell for each step, which is empty where there is no sample.
func timestamps(s series.Series) []string {
	cells := make([]string, len(s.Values))
	for i, v := range s.Values {
		if series.Present(v) {
			cells[i] = sheet.Time(s.Time(i))
		}
	}
	return cells
}
