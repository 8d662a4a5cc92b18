package replicas

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"sort"
	"time"

	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// Counts whose total CPU is within this share of the least are as good as it.
	cpuTolerance = 0.01
	// The count stays while its pods are within this share of the size that they start with.
	sizeTolerance = 0.3
	// shrinkShare keeps noise from resizing every pod at every step.
	shrinkShare = 0.9
)

// hybrid chooses the count and the size of pods together, after Zhu et al., sections 5.2 and 5.3.
type hybrid struct {
	target      float64
	compensate  bool
	errorRate   float64
	overloadFor time.Duration
	cpu         cpuRange
	given       capacityModel // from a load test

	fit     capacityFit
	failing time.Duration
}

func newHybrid(config Config) (Policy, error) {
	p := new(hybrid)
	err := config.Settings.Apply("hybrid", func(set *flag.FlagSet) {
		set.Float64Var(&p.target, "target", defaultTarget, "share of its CPU request that a pod should use")
		set.BoolVar(&p.compensate, "compensate", true, "answer a lasting error rate with more CPU")
		set.Float64Var(&p.errorRate, "error-rate", 0.01, "share of failed requests that counts as overload")
		set.DurationVar(&p.overloadFor, "overload-for", time.Minute, "how long that must last")
		set.Float64Var(&p.given.a, "a", 0, "load that a core serves; 0 fits a, b and c to the history")
		set.Float64Var(&p.given.b, "b", 1, "share of that which is left with each further pod")
		set.Float64Var(&p.given.c, "c", 0, "the model's constant")
		p.cpu.declare(set)
	})
	switch m := p.given; {
	case err != nil:
	case !(p.target > 0 && p.target <= 1 && p.errorRate >= 0 && p.errorRate < 1) || p.overloadFor < 0:
		err = errors.New("hybrid: target and error-rate must be shares of 1, and overload-for cannot be negative")
	case !(m.a >= 0 && m.b >= 0.5 && m.b <= 1 && series.Present(m.a+m.c)) || m.a == 0 && (m.b != 1 || m.c != 0):
		err = errors.New("hybrid: a must be above 0 if b or c is given, and b from 0.5 to 1")
	case !p.cpu.valid():
		err = errors.New("hybrid: min-cpu and max-cpu must be a range of cores")
	}
	return p, err
}

func (p *hybrid) needs() []Need {
	needs := []Need{{rules.CPU, "the policy hybrid"}}
	if p.compensate {
		needs = append(needs, Need{rules.Errors, "the policy hybrid, unless compensate=false,"})
	}
	return needs
}

func (p *hybrid) Decide(now Situation) Decision {
	h := now.health()
	if !series.Present(h.CPUUsed / h.CPURequest) {
		return now.without(rules.CPU)
	}
	model, sizes := p.model(&now, &h), p.cpu.within(&h)
	demand, reason := now.expected(now.Lead())
	next, _ := now.expected(1)
	reactive := 0.0
	if p.overloaded(&now, &h) { // Eq. 7
		demand, next, reactive, reason = max(demand, now.Load), max(next, now.Load), h.CPUUsed/p.target, ReasonOverloaded
	}
	// each returns the cores for one of so many pods. The stated capacity is a floor under the model.
	each := func(load float64, pods int) float64 {
		return max(model.cores(load, pods)/p.target, load/now.Capacity*h.CPURequest, reactive) / float64(pods)
	}
	pods := p.count(&now, model, sizes, h.cpuAtStart(), func(pods int) float64 { return each(demand, pods) })
	// A resize is quick, so the pods that are ready carry the next step until the others start.
	cores := sizes.fit(max(each(demand, pods), each(next, max(1, min(pods, now.Ready)))))
	if cores < h.CPURequest && cores > shrinkShare*h.CPURequest {
		cores = sizes.fit(h.CPURequest)
	}
	d := Decision{Replicas: pods, CPU: cores, Demand: demand, Reason: reason, Why: fmt.Sprintf("of %.3g CPU each, for a load of %.4g", cores, demand)}
	if p.compensate && !series.Present(h.ErrorRate) {
		held := now.without(rules.Errors)
		held.Replicas, held.CPU = max(pods, now.Current), max(cores, sizes.fit(h.CPURequest))
		return held
	}
	return d
}

// model learns from the step, unless the pods could not serve all its load.
func (p *hybrid) model(now *Situation, h *Health) capacityModel {
	if p.given.a > 0 {
		return p.given
	}
	full := math.Abs(h.CPUUsed/(h.CPURequest*float64(now.Ready))-1) < 0.02
	if now.Load > 0 && h.CPUUsed > 0 && now.Ready > 0 && !full && !(h.ErrorRate > p.errorRate) {
		p.fit.observe(now.Load, h.CPUUsed, now.Ready)
	}
	if p.fit.model.a > 0 {
		return p.fit.model
	}
	return capacityModel{a: now.Capacity / h.CPURequest, b: 1}
}

func (p *hybrid) overloaded(now *Situation, h *Health) bool {
	if p.failing += now.Step; !p.compensate || !(h.ErrorRate > p.errorRate) {
		p.failing = 0
	}
	return p.failing > 0 && p.failing >= p.overloadFor
}

// count returns the pods that need the least CPU in all. Where that leaves a
// choice, they are kept near their starting size, with room to be resized either way.
func (p *hybrid) count(now *Situation, m capacityModel, sizes cpuRange, atStart float64, each func(pods int) float64) int {
	least, most, spare := max(1, now.Min), max(1, now.Max), now.Max
	if m.b < 1 {
		// Past this many, a further pod costs more than it brings.
		most = max(least, int(min(float64(most), -1/math.Log(m.b))))
		spare = int(min(float64(most), math.Log1p(cpuTolerance)/-math.Log(m.b)))
	}
	fewestOf := func(size float64) int {
		return least + sort.Search(most-least, func(i int) bool { return each(least+i) <= size+1e-9 })
	}
	fewest := fewestOf(sizes.most)
	usual := min(max(atStart, sizes.least), sizes.most)
	if c := now.Current; c >= fewest && c <= min(fewest+spare, most) && math.Abs(each(c)/usual-1) <= sizeTolerance {
		return c
	}
	return min(fewestOf(usual), fewest+spare)
}
