package retrain

import (
	"errors"
	"fmt"
	"slices"
)

// ErrOutOfTime means that the budget ended before all workloads had their turn.
var ErrOutOfTime = errors.New("the time budget ran out")

// Outcome is what became of a workload, or of one of its models.
type Outcome string

// The outcomes, from the least to the most in need of attention.
const (
	Retired   Outcome = "retired"   // the workload is gone
	Unchanged Outcome = "unchanged" // nothing new since the last run
	Kept      Outcome = "kept"      // the new model was worse, or a pin or a newer one came first
	Promoted  Outcome = "promoted"  // a new model is live
	Waiting   Outcome = "waiting"   // too little history as yet
	Deferred  Outcome = "deferred"  // left for the next run
	Failed    Outcome = "failed"
)

// Outcomes lists them in that order.
var Outcomes = []Outcome{Retired, Unchanged, Kept, Promoted, Waiting, Deferred, Failed}

// Summary is what a run did.
type Summary struct {
	Workloads   int      `json:"workloads"`             // at the site, over all shards
	Results     []Result `json:"results"`               // of this shard, by name
	Relayed     int      `json:"relayedSamples"`        // moved from NATS to the bucket
	Undelivered string   `json:"undelivered,omitempty"` // the first thing that went wrong with NATS
	Seconds     float64  `json:"seconds"`
}

// Result is what became of a workload, or of a namespace's pool: "namespace/-".
// Outcome and Detail are those of its main model, unless another failed.
type Result struct {
	Workload string       `json:"workload"`
	Outcome  Outcome      `json:"outcome"`
	Detail   string       `json:"detail,omitempty"`
	Slots    []SlotResult `json:"slots,omitempty"`
	Warnings []string     `json:"warnings,omitempty"` // damaged objects that were left out
	Seconds  float64      `json:"seconds"`
}

// SlotResult is what became of one model.
type SlotResult struct {
	Slot    string  `json:"slot"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
	Live    string  `json:"live,omitempty"`  // the ID of the version that is live now
	Model   string  `json:"model,omitempty"` // and its kind
}

// Count returns how many results have one of the outcomes.
func (s Summary) Count(outcomes ...Outcome) (n int) {
	for _, result := range s.Results {
		if slices.Contains(outcomes, result.Outcome) {
			n++
		}
	}
	return n
}

// First returns the first result with an outcome.
func (s Summary) First(outcome Outcome) (Result, bool) {
	if i := slices.IndexFunc(s.Results, func(r Result) bool { return r.Outcome == outcome }); i >= 0 {
		return s.Results[i], true
	}
	return Result{}, false
}

// Err says in one line what the run left undone, if anything.
func (s Summary) Err() error {
	if first, failed := s.First(Failed); failed {
		return fmt.Errorf("%d of %d failed; %s: %s", s.Count(Failed), len(s.Results), first.Workload, first.Detail)
	}
	if s.Undelivered != "" {
		return fmt.Errorf("the models are in the bucket, but NATS is not up to date: %s", s.Undelivered)
	}
	if deferred := s.Count(Deferred); deferred > 0 {
		return fmt.Errorf("%w: %d of %d are left for the next run", ErrOutOfTime, deferred, len(s.Results))
	}
	return nil
}
