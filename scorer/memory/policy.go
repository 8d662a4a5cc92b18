// Package memory decides a container's memory request and limit. Replay and the
// live scaler both decide through it. All sizes are in bytes.
package memory

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// DefaultPolicy is the name of Foresail's own policy.
const DefaultPolicy = "foresail"

const (
	mebibyte = 1 << 20
	day      = 24 * time.Hour
	maxBytes = 1 << 50 // a larger reading is a broken one
)

// Policy sizes one container of a workload. It is not safe for concurrent use.
type Policy interface {
	// Decide takes one observation a step. One that is not later than the last
	// changes nothing, unless it reports a kill, or is earlier and near the limit.
	Decide(now Observation) Decision
	// Warm observes the part of a history that is later than Through.
	Warm(history History)
	// Through returns the time of the last observation, or the zero time.
	Through() time.Time
	// Use replaces the pooled model, and learns what it carries about
	// Config.Name. nil goes back to the built-in one. Baselines ignore it.
	Use(model *Model)
	// State returns what Restore needs to carry on after a restart: a few KB.
	State() ([]byte, error)
	// Restore resumes from the State of a policy of the same name. On an error
	// the policy is unchanged.
	Restore(state []byte) error
}

// Observation is what one step showed, over all of the container's pods.
type Observation struct {
	Time   time.Time
	Used   float64 // peak of the fullest pod, or missing
	Limit  float64 // the limit in force (on a kill, the one that was hit), or zero for none
	Killed bool    // out of memory: the need was at least Limit, and is otherwise unknown
}

// Known reports whether the observation says anything about the need.
func (o Observation) Known() bool { return o.need() >= 0 }

// need returns the least that the container is known to have needed, or -1.
func (o Observation) need() float64 {
	need := -1.0
	if o.Used >= 0 && o.Used <= maxBytes {
		need = o.Used
	}
	if o.Killed && o.Limit > 0 && o.Limit <= maxBytes {
		need = max(need, o.Limit)
	}
	return need
}

// killGuess is how far above the limit a killed container is taken to have needed.
const killGuess = 1.25

func (o Observation) guess() float64 {
	if o.Killed {
		return killGuess * o.need()
	}
	return o.need()
}

// Reason says what settled a decision. The values appear in a resource's status.
type Reason string

// The reasons for a decision.
const (
	ReasonForecast  Reason = "Forecast"  // the forecast's tail
	ReasonUsage     Reason = "Usage"     // headroom over what was used
	ReasonKilled    Reason = "OOMKilled" // raised after a kill
	ReasonLearning  Reason = "Learning"  // too little history to go down
	ReasonNoMetrics Reason = "NoMetrics" // nothing measured, so nothing changed
)

// Decision is what a policy wants, in whole bytes, with Request at most Limit.
// Both are zero until something has been measured: change nothing.
type Decision struct {
	Request, Limit float64
	Reason         Reason
}

// Config sets a policy up. Only Step is required.
type Config struct {
	Step     time.Duration
	Zone     *time.Location // of daily and weekly patterns; nil is UTC
	Settings settings.Text
	Name     string // the container's History.Name, by which a model carries its past
	Model    *Model

	future series.Series // set by a Simulation alone
}

// History is one container's record.
type History struct {
	Name  string        // unique in a namespace: see Name
	Used  series.Series // peak of the fullest pod; at a kill, as much as is known
	Kills series.Series // above zero in steps with a kill; may be empty or on another grid
}

// Name returns what a workload's container is called in a History and a Config.
func Name(workload, container string) string { return workload + "/" + container }

// At returns step i as an observation.
func (h History) At(i int) Observation {
	now := Observation{Time: h.Used.Time(i), Used: h.Used.Values[i]}
	if len(h.Kills.Values) > 0 {
		k := h.Kills.Index(now.Time)
		now.Killed = k >= 0 && k < len(h.Kills.Values) && h.Kills.Values[k] > 0
	}
	return now
}

// rule is what sets one policy apart. Its exported fields are its stored state.
type rule interface {
	declare(set *flag.FlagSet)
	// check refuses settings, or a restored state, that make no sense.
	check() error
	// decide is called in time order, and only when the need is known.
	decide(now Observation, need float64) Decision
}

var rules = map[string]func(Config) rule{
	DefaultPolicy: newForesail,
	"utilization": newUtilization,
	"vpa":         newVPA,
	"krr":         newKRR,
	"showar":      newSHOWAR,
	"static":      newStatic,
	"oracle":      newOracle,
}

// Policies returns the names that New accepts, in order.
func Policies() []string { return slices.Sorted(maps.Keys(rules)) }

// New returns the named policy, or Foresail's own for an empty name.
func New(name string, config Config) (Policy, error) {
	if name == "" {
		name = DefaultPolicy
	}
	if rules[name] == nil {
		return nil, fmt.Errorf("there is no memory policy %q; choose from %s", name, strings.Join(Policies(), ", "))
	}
	if config.Step <= 0 {
		return nil, fmt.Errorf("memory policy %s: the step must be above zero, not %s", name, config.Step)
	}
	s := &sizer{name: name, config: config}
	var err error
	if s.rule, err = s.newRule(); err != nil {
		return nil, err
	}
	s.Use(config.Model)
	return s, nil
}

// within refuses a setting outside [least, most].
func within(name string, value, least, most float64) error {
	if math.IsNaN(value) || value < least || value > most {
		return fmt.Errorf("%s must be from %g to %g, not %g", name, least, most, value)
	}
	return nil
}
