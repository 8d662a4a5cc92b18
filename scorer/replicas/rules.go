package replicas

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// RulesPolicy is the one policy that looks at Health.Nodes.
const RulesPolicy = "rules"

// rulePrefix starts the name of a setting that is a rule.
const rulePrefix = "rule."

// ruled carries out what users' rules say, in the order of Bali (2023), section 2.5.5.
type ruled struct {
	engine    *rules.Engine
	cpu       cpuRange
	cooldown  time.Duration
	checkRoom bool

	resizes bool
	changed time.Time
}

func newRules(config Config) (Policy, error) {
	p, own, others, preset := new(ruled), map[string]string{}, settings.Text{}, "thoth"
	for key, text := range config.Settings {
		if name, isRule := strings.CutPrefix(key, rulePrefix); isRule {
			own[name], preset = text, "none"
		} else {
			others[key] = text
		}
	}
	var levels rules.Levels
	err := others.Apply(RulesPolicy, func(set *flag.FlagSet) {
		set.String(rulePrefix+"NAME", "", "a rule")
		set.StringVar(&preset, "preset", preset, "rules to start from")
		set.Float64Var(&levels.Required, "required", 0.5, "share of a limit up to which use is low")
		set.Float64Var(&levels.Preferred, "preferred", 0.75, "share of a limit above which use is high")
		set.DurationVar(&levels.MinLatency, "min-latency", 150*time.Millisecond, "latency up to which it is low")
		set.DurationVar(&levels.MaxLatency, "max-latency", latencyObjective, "latency above which it is high")
		set.DurationVar(&p.cooldown, "cooldown", 0, "least time from a change to the next one down")
		set.BoolVar(&p.checkRoom, "check-room", true, "go up only as far as the nodes have room")
		p.cpu.declare(set)
	})
	if err != nil {
		return nil, err
	}
	if !(levels.Required >= 0 && levels.Required <= levels.Preferred) || levels.MinLatency > levels.MaxLatency || !p.cpu.valid() || p.cooldown < 0 {
		return nil, errors.New("rules: required to preferred, min-latency to max-latency and min-cpu to max-cpu must be ranges, and cooldown cannot be negative")
	}
	if p.engine, err = rules.New(preset, own, levels); err != nil {
		return nil, fmt.Errorf("rules: %w", err)
	}
	for _, r := range p.engine.Rules {
		p.resizes = p.resizes || r.Element == rules.Container
	}
	return p, nil
}

func (p *ruled) needs() (needs []Need) {
	for _, r := range p.engine.Rules {
		measures := r.Needs()
		if r.Element == rules.Container {
			measures = append(measures, rules.CPU)
		}
		for _, measure := range measures {
			if !r.Optional {
				needs = append(needs, Need{measure, fmt.Sprintf("rule %.63q", r.Name)})
			}
		}
	}
	return needs
}

func (p *ruled) Decide(now Situation) Decision {
	h := now.health()
	verdict := p.engine.Evaluate(factsOf(&now, &h))
	if !series.Present(h.CPURequest) {
		verdict.Container = nil
	}
	plan := rulePlan{pods: now.Current, cores: h.CPURequest, sizes: p.cpu.within(&h), free: unknownResources, podMemory: h.MemoryRequest}
	if p.checkRoom && h.Nodes != nil {
		plan.free = h.Nodes.Cluster
	}
	// Downs go first, so that ups can have what they free.
	for _, r := range [...]*rules.Rule{verdict.Service, verdict.Container} {
		if r != nil && r.Change < 0 && now.Time.Sub(p.changed) >= p.cooldown {
			plan.apply(r, now.Limits)
		}
	}
	for _, r := range [...]*rules.Rule{verdict.Service, verdict.Container} {
		if r != nil && r.Change > 0 {
			plan.apply(r, now.Limits)
		}
	}
	d := Decision{Replicas: plan.pods, Demand: now.Load, Reason: ReasonRule, Why: cmp.Or(strings.Join(plan.why, " and "), "as no rule calls for a change")}
	if p.resizes && series.Present(plan.cores) {
		d.CPU = plan.sizes.fit(plan.cores)
	}
	if plan.pods != now.Current || d.CPU != 0 && d.CPU != h.CPURequest {
		p.changed = now.Time
	}
	return d
}

var (
	unknownAmount    = rules.Amount{Used: series.Missing(), Limit: series.Missing()}
	unknownResources = rules.Resources{CPU: unknownAmount, Memory: unknownAmount}
)

func factsOf(now *Situation, h *Health) rules.Facts {
	f := rules.Facts{
		Time: now.Time, Step: now.Step, Load: now.Load, Capacity: now.Capacity, Replicas: now.Current, Ready: now.Ready,
		Latency: h.Latency, Errors: h.ErrorRate, Node: unknownResources, Cluster: unknownResources,
		Container: rules.Resources{
			CPU:    rules.Amount{Used: h.CPUUsed / float64(now.Ready), Limit: h.CPURequest},
			Memory: rules.Amount{Used: h.MemoryUsed, Limit: h.MemoryLimit},
		},
	}
	if f.Forecast, _ = now.expected(now.Lead()); h.Nodes != nil {
		f.Node, f.Cluster = h.Nodes.Fullest, h.Nodes.Cluster
	}
	return f
}

// rulePlan is the workload, and the cluster's room, as the rules so far leave them.
type rulePlan struct {
	pods             int
	cores, podMemory float64
	sizes            cpuRange
	free             rules.Resources
	why              []string
}

// room returns how many times size fits in what is left of a, which has no bound if either is unknown.
func room(a rules.Amount, size float64) float64 {
	if times := (a.Limit - a.Used) / size; series.Present(times) {
		return max(0, times)
	}
	return math.Inf(1)
}

func (p *rulePlan) apply(r *rules.Rule, limits Limits) {
	pods, cores, short := p.pods, p.cores, false
	if r.Element == rules.Service {
		fits := min(room(p.free.CPU, p.cores), room(p.free.Memory, p.podMemory)) + 1e-9
		short = float64(r.Change) > fits
		pods = min(max(pods+int(min(float64(r.Change), fits)), limits.Min), limits.Max)
	} else {
		cores = p.sizes.fit(cores * (1 + float64(r.Change)/100))
		if short = cores-p.cores > room(p.free.CPU, float64(pods))+1e-9; short {
			cores = p.cores
		}
	}
	p.free.CPU.Used += float64(pods)*cores - float64(p.pods)*p.cores
	p.free.Memory.Used += float64(pods-p.pods) * p.podMemory
	p.pods, p.cores = pods, cores
	why := fmt.Sprintf("by the rule %.63q", r.Name)
	if short {
		why += ", as far as the nodes have room"
	}
	p.why = append(p.why, why)
}
