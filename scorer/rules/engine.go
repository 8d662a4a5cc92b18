package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
)

// presets are rule sets from the papers.
var presets = map[string]map[string]string{
	"none": nil,
	// Sangpetch et al., Table 2. Their 1,200 and 2,500 requests a second are taken as 48% and 100% of a replica's capacity.
	"thoth": {
		"slow":        "up priority 4 if service.latency.state == 'high'",
		"fast":        "down priority 4 if service.latency.state == 'low'",
		"busy":        "up priority 3 if service.utilization > 1.0",
		"quiet":       "down priority 3 if service.utilization < 0.48",
		"memory-high": "up priority 2 if container.memory.state == 'high'",
		"memory-low":  "down priority 2 if container.memory.state == 'low'",
		"cpu-high":    "up priority 1 if container.cpu.state == 'high'",
		"cpu-low":     "down priority 1 if container.cpu.state == 'low'",
	},
	// Bali, Eq. 2.22 to 2.25.
	"states": {
		"slow":        "up if service.latency.state == 'high'",
		"fast":        "down if service.latency.state == 'low'",
		"memory-high": "up if container.memory.state == 'high'",
		"cpu-high":    "up if container.cpu.state == 'high'",
		"cpu-low":     "down if container.cpu.state == 'low'",
	},
}

// Engine evaluates a set of rules once a step.
type Engine struct {
	Rules []*Rule // by priority
	view  view
}

// New compiles a preset and the user's own rules, which replace the preset's of the same name.
func New(preset string, own map[string]string, levels Levels) (*Engine, error) {
	given, known := presets[preset]
	if !known {
		return nil, fmt.Errorf("there is no preset %.63q; choose from %s", preset, strings.Join(slices.Sorted(maps.Keys(presets)), ", "))
	}
	texts := map[string]string{}
	maps.Copy(texts, given)
	maps.Copy(texts, own)
	if len(texts) == 0 || len(texts) > MaxRules {
		return nil, fmt.Errorf("there must be 1 to %d rules, not %d", MaxRules, len(texts))
	}
	e := &Engine{view: view{Levels: levels}}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		r, err := Parse(name, texts[name])
		if err != nil {
			return nil, err
		}
		r.Optional = own[name] == "" && slices.Contains(r.Needs(), Memory) // a replay of load has none
		e.Rules = append(e.Rules, r)
	}
	// Among equals, up beats down, and the more cautious change wins.
	slices.SortStableFunc(e.Rules, func(a, b *Rule) int { return cmp.Or(b.Priority-a.Priority, b.Change-a.Change) })
	return e, nil
}

// Verdict is the rule that settles each element, or nil where none does.
type Verdict struct{ Service, Container *Rule }

// Evaluate takes one step's facts. While a rule that would go up cannot be
// judged, no rule that it outranks goes down.
func (e *Engine) Evaluate(now Facts) (verdict Verdict) {
	if e.view.before = e.view.now; e.view.before.Time.IsZero() {
		e.view.before = now
	}
	e.view.now = now
	var unsure []Element
	for _, r := range e.Rules {
		held, known := r.holds(&e.view)
		if !known && !r.Optional && r.Change > 0 {
			unsure = append(unsure, r.Element)
		}
		settled := &verdict.Service
		if r.Element == Container {
			settled = &verdict.Container
		}
		if r.period.add(now.Time, now.Step, held) && *settled == nil && (r.Change > 0 || !slices.Contains(unsure, r.Element)) {
			*settled = r
		}
	}
	return verdict
}

func (r *Rule) holds(v *view) (held, known bool) {
	result, _, err := r.program.Eval(v)
	return result == types.True, err == nil
}

// ResolveName implements interpreter.Activation.
func (v *view) ResolveName(name string) (any, bool) {
	if known := variables[name]; known != nil {
		if value := known.read(v); value != nil {
			return value, true
		}
	}
	return nil, false
}

// Parent implements interpreter.Activation.
func (*view) Parent() interpreter.Activation { return nil }
