package replicas

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// DefaultPolicy decides when no policy is named.
const DefaultPolicy = "foresail"

// policies makes each policy by name. A new policy adds one line.
var policies = map[string]func(Config) (Policy, error){
	"foresail":    newForesail,
	"grid":        newGrid,
	"hpa":         newHPA,
	"hybrid":      newHybrid,
	Neural:        newLearned(Neural),
	QLearning:     newLearned(QLearning),
	"rrs":         newRRS,
	RulesPolicy:   newRules,
	"utilization": newUtilization,
	"static":      newStatic,
}

// Config is what a policy is made from.
type Config struct {
	Settings settings.Text
	Learned  []byte // what training published, for a policy that learns
}

// Names returns the names that New accepts.
func Names() []string { return slices.Sorted(maps.Keys(policies)) }

// New returns the named policy inside the guards that hold for every policy.
func New(name string, config Config) (Policy, error) {
	name = cmp.Or(name, DefaultPolicy)
	build, known := policies[name]
	if !known {
		return nil, fmt.Errorf("unknown policy %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	policy, err := build(config)
	if err != nil {
		return nil, err
	}
	return Guard(policy), nil
}

// Guard keeps policy within the bounds, and holds in its place while load is missing.
func Guard(policy Policy) Policy { return guarded{policy} }

type guarded struct{ policy Policy }

func (g guarded) Decide(now Situation) Decision {
	d := Decision{Replicas: now.Current, Reason: ReasonNoMetrics}
	if series.Present(now.Load) {
		d = g.policy.Decide(now)
	}
	switch {
	case d.Replicas > now.Max:
		d.Replicas, d.Reason, d.Why = now.Max, ReasonAtMaximum, ""
	case d.Replicas < now.Min && d.Reason == ReasonNoMetrics:
		d.Replicas = now.Min
	case d.Replicas < now.Min:
		d.Replicas, d.Reason, d.Why = now.Min, ReasonAtMinimum, ""
	}
	return d
}
