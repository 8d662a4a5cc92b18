// Package replicas decides how many replicas a workload should have. Replay and
// the live scaler both decide through it.
package replicas

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/series"
)

// DefaultServiceLevel is the share of steps that should have enough ready capacity.
const DefaultServiceLevel = 0.99

// Policy decides once a step, in time order, and may keep state between steps.
type Policy interface {
	Decide(now Situation) Decision
}

// Limits is what holds for a workload whatever the policy. It may change from
// step to step, as start-up time and capacity are measured.
type Limits struct {
	Step         time.Duration
	Startup      time.Duration // from asking for a replica until it serves
	Capacity     float64       // load that one replica serves
	Min, Max     int
	ServiceLevel float64
}

// Lead returns how many steps ahead a decision must provide for: a replica
// asked for now first serves in the last of them.
func (l Limits) Lead() int { return series.Steps(l.Startup, l.Step) + 1 }

// Needed returns how many replicas it takes to serve load.
func (l Limits) Needed(load float64) int {
	// The allowance keeps rounding error from costing a replica.
	return int(min(max(0, math.Ceil(load/l.Capacity-1e-9)), math.MaxInt32))
}

// Situation is everything known after a step.
type Situation struct {
	Limits
	Time     time.Time
	Load     float64            // offered load, or missing
	Current  int                // replicas asked for
	Ready    int                // replicas that serve
	Forecast *forecast.Forecast // nil without a model that can be trusted
	Health   *Health            // nil when nothing but load is measured
}

// Health is how the workload fared in the step. Any field may be missing.
type Health struct {
	CPUUsed     float64 // cores, over all pods
	CPURequest  float64 // cores, one pod
	MemoryUsed  float64 // bytes, the fullest pod
	MemoryLimit float64 // bytes, one pod
	Latency     float64 // seconds, 95th percentile
	ErrorRate   float64 // share of requests that failed

	// These are zero where they are not known.
	MemoryRequest float64 // bytes, one pod
	CPUAtStart    float64 // cores that a pod requests before it is resized
	CPUCeiling    float64 // cores that a pod cannot be resized beyond at present
	Nodes         *Nodes
}

// Nodes is how much of the nodes' resources pods request.
type Nodes struct {
	Fullest rules.Resources // among the nodes that the workload runs on
	Cluster rules.Resources
}

// Reason says what settled a decision. The values appear in a resource's status.
type Reason string

// The reasons common to all policies.
const (
	ReasonForecast   Reason = "Forecast"
	ReasonReactive   Reason = "Reactive"
	ReasonOverloaded Reason = "Overloaded"
	ReasonHolding    Reason = "Holding"
	ReasonNoMetrics  Reason = "NoMetrics"
	ReasonNoSignal   Reason = "NoSignal"
	ReasonRule       Reason = "Rule"
	ReasonLearned    Reason = "Learned"
	ReasonAtMinimum  Reason = "AtMinimum"
	ReasonAtMaximum  Reason = "AtMaximum"
)

// Decision is what a policy wants after a step.
type Decision struct {
	Replicas int
	Demand   float64 // the load that Replicas provides for
	Reason   Reason
	Why      string // optional: words that follow the count, as in "3 replicas, by the rule ..."

	// These are zero to leave a pod as it is.
	CPU         float64 // cores
	MemoryLimit float64 // bytes; it is a floor under the memory policy
}
