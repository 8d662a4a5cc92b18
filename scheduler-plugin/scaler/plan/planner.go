// Package plan is the deciding half of the live scaler: all that a cluster adds
// to a policy's decision. It has no client and no clock. Waits are counted in
// steps, so that a wrong clock cannot cut one short.
package plan

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// TakeoverSteps is how long a count that Foresail did not choose is not lowered.
	TakeoverSteps = 10
	// longestBackoff bounds how often that wait doubles while another writer keeps raising the count.
	longestBackoff = 5
	// rolloutSteps bounds the wait for a rollout, as one can be stuck for good.
	rolloutSteps = 30
	// fallbackSteps keeps one failed query from starting the fallback replicas.
	fallbackSteps = 3
	// surgeSteps is how long replicas added outside the policy are kept.
	surgeSteps = 5
	// surgeUtilisation is how busy a surge leaves the replicas.
	surgeUtilisation = 0.8
	// saturatedGrowth is the guess at how far demand is above a load that the pods cap.
	saturatedGrowth = 1.5
	// idleSteps is how long a workload must have had no load before it sleeps.
	idleSteps = 10
	// wakeShare is the share of one replica's capacity at which a forecast wakes a workload.
	wakeShare = 0.05
)

// The reasons that a cluster adds to those of package replicas.
const (
	ReasonSurge       replicas.Reason = "Surge"
	ReasonEvent       replicas.Reason = "Event"
	ReasonFallback    replicas.Reason = "Fallback"
	ReasonIdle        replicas.Reason = "Idle"
	ReasonTakingOver  replicas.Reason = "TakingOver"
	ReasonRollingOut  replicas.Reason = "RollingOut"
	ReasonPartial     replicas.Reason = "PartialMetrics"
	ReasonUpOnly      replicas.Reason = "UpOnly"
	ReasonSaturated   replicas.Reason = v1alpha1.ReasonSaturated
	ReasonSiteFull    replicas.Reason = v1alpha1.ReasonSiteFull
	ReasonNoCapacity  replicas.Reason = v1alpha1.ReasonNoCapacity
	ReasonClockJumped replicas.Reason = v1alpha1.ReasonClockJumped
	ReasonOtherWriter replicas.Reason = v1alpha1.ReasonOtherWriter
)

// Observation is all that is known of a workload in one period.
type Observation struct {
	// Situation holds the real counts. A Capacity of zero is unknown.
	replicas.Situation
	NewStep  bool          // a step has ended since the last observation
	Mode     v1alpha1.Mode // in force
	Fallback int
	Events   Calendar
	CPUNeed  int // replicas that CPU alone calls for; 0 if unknown
	Pods     Scheduling

	Partial     bool // the load leaves some pods out
	Saturated   bool // the load is capped by what the pods can serve
	RollingOut  bool
	ClockJumped bool
}

func (o *Observation) blind() bool { return !series.Present(o.Load) || o.Capacity <= 0 }

// Verdict is the count to have, and why.
type Verdict struct {
	Replicas int
	Reason   replicas.Reason
	Message  string
	// Policy is the policy's own decision in the last step, which is what replay shows.
	Policy replicas.Decision
}

func (v *Verdict) set(count int, reason replicas.Reason, format string, args ...any) {
	v.Replicas, v.Reason, v.Message = count, reason, fmt.Sprintf(format, args...)
}

func (v *Verdict) raise(count int, reason replicas.Reason, format string, args ...any) {
	if count > v.Replicas {
		v.set(count, reason, format, args...)
	}
}

// Planner decides one workload's replicas, period by period.
type Planner struct {
	policy  replicas.Policy
	stepped Verdict // what the last step called for
	surge   Verdict
	last    Verdict
	asked   []int // the count wanted through each of the last steps
	writing bool

	// Steps left.
	surgeLeft, holdLeft int
	holdReason          replicas.Reason
	// Steps in a row.
	blindFor, idleFor, rollingFor int
}

// NewPlanner returns a planner that has seen nothing.
func NewPlanner(policy replicas.Policy) *Planner { return &Planner{policy: policy} }

// Overridden tells the planner that someone else has set the count, for the
// given time in a row. It is not lowered for a wait that doubles each time, so
// a writer that insists on more is not fought.
func (p *Planner) Overridden(times int) {
	p.holdLeft, p.holdReason = TakeoverSteps<<min(times-1, longestBackoff), ReasonOtherWriter
}

// Started reports whether the planner has decided anything yet.
func (p *Planner) Started() bool { return p.asked != nil }

// Yielding reports whether a count that someone else set is still being kept.
func (p *Planner) Yielding() bool { return p.holdLeft > 0 && p.holdReason == ReasonOtherWriter }

// Shadow returns the replicas that would have been asked for and ready in the
// last step, had every verdict been carried out.
func (p *Planner) Shadow() (asked, ready int) {
	return p.asked[len(p.asked)-1], slices.Min(p.asked)
}

// Decide returns the count to have now. The policy is asked once a step; between
// steps the count only rises.
func (p *Planner) Decide(o Observation) Verdict {
	o.Startup = time.Duration(series.Steps(o.Startup, o.Step)) * o.Step
	if !p.Started() {
		p.last.Replicas, o.NewStep = o.Current, true
	}
	if o.NewStep {
		p.count(&o)
	}
	if o.Mode.Writes() && !p.writing {
		p.holdLeft, p.holdReason = TakeoverSteps, ReasonTakingOver
	}
	p.writing = o.Mode.Writes()
	p.watchSaturation(&o)
	if !p.writing {
		_, o.Ready = p.Shadow()
		o.Current = p.last.Replicas
	}
	if o.NewStep {
		p.stepped = p.step(&o)
	} else {
		p.watchSurge(&o)
	}

	v := p.stepped
	p.applyFloors(&v, &o)
	applyBounds(&v, &o)
	p.applyHolds(&v, &o)
	if room, full := o.Pods.Room(o.Current, o.Step); full && p.writing && v.Replicas > max(room, o.Min) {
		v.set(max(room, o.Min), ReasonSiteFull, "%s would be right, but the site has no room for more pods.", plural(v.Replicas))
	}
	p.last = v
	return v
}

// count moves every wait on by one step.
func (p *Planner) count(o *Observation) {
	p.asked = append(p.asked, p.last.Replicas)
	p.asked = p.asked[max(0, len(p.asked)-o.Lead()):]
	p.surgeLeft = max(0, p.surgeLeft-1)
	if !o.blind() {
		p.holdLeft = max(0, p.holdLeft-1)
	}
	p.blindFor = streak(p.blindFor, o.blind())
	p.idleFor = streak(p.idleFor, o.Load == 0)
	p.rollingFor = streak(p.rollingFor, o.RollingOut)
}

func streak(steps int, continues bool) int {
	if continues {
		return steps + 1
	}
	return 0
}

func (p *Planner) step(o *Observation) Verdict {
	v := Verdict{Replicas: o.Current}
	switch {
	case o.ClockJumped:
		v.set(o.Current, ReasonClockJumped, "Holding %s, as the clock has jumped.", plural(o.Current))
		return v
	case o.Capacity <= 0 && series.Present(o.Load):
		v.set(o.Current, ReasonNoCapacity, "Holding %s until the capacity of one is known.", plural(o.Current))
		return v
	}
	v.Policy = p.policy.Decide(o.Situation)
	v.Replicas, v.Reason, v.Message = v.Policy.Replicas, v.Policy.Reason, explain(v.Policy, &o.Situation)
	switch {
	case o.Min > 0 || o.blind():
	case o.Load == 0 && (o.Current == 0 || p.idleFor >= idleSteps) && expected(o.Forecast, o.Lead()) < wakeShare*o.Capacity:
		v.set(0, ReasonIdle, "No replicas, as there is no load and none is expected.")
	default:
		v.raise(1, replicas.ReasonHolding, "Keeping 1 replica until there has been no load for %s.", idleSteps*o.Step)
	}
	return v
}

// expected returns the highest mean of the next steps.
func expected(f *forecast.Forecast, steps int) float64 {
	if f == nil {
		return 0
	}
	return slices.Max(f.Mean[:min(steps, len(f.Mean))])
}

func (p *Planner) watchSurge(o *Observation) {
	if o.Load > 0 {
		p.idleFor = 0
	}
	if !o.blind() && o.Load > float64(o.Current)*o.Capacity {
		count := o.Needed(o.Load / surgeUtilisation)
		p.startSurge(o, count, ReasonSurge, "%s, as the load rose to %s between steps.", plural(count), figure(o.Load))
	}
}

func (p *Planner) watchSaturation(o *Observation) {
	if o.Saturated {
		count := int(math.Ceil(saturatedGrowth * float64(o.Ready)))
		p.startSurge(o, count, ReasonSaturated, "%s, as the %d ready were saturated and the true demand is unknown.", plural(count), o.Ready)
	}
}

func (p *Planner) startSurge(o *Observation, count int, reason replicas.Reason, format string, args ...any) {
	if !o.ClockJumped && (p.surgeLeft == 0 || count >= p.surge.Replicas) {
		p.surge.set(count, reason, format, args...)
		p.surgeLeft = surgeSteps + o.Lead()
	}
}

func (p *Planner) applyFloors(v *Verdict, o *Observation) {
	if p.surgeLeft > 0 {
		v.raise(p.surge.Replicas, p.surge.Reason, "%s", p.surge.Message)
	}
	if o.ClockJumped {
		return
	}
	if name, count := o.Events.Floor(o.Time, o.Startup+o.Step); count > 0 {
		v.raise(count, ReasonEvent, "%s for the event %q.", plural(count), name)
	}
	if o.blind() {
		v.raise(o.CPUNeed, replicas.ReasonReactive, "%s for the CPU in use, as the load cannot be judged.", plural(o.CPUNeed))
	}
	if p.blindFor >= fallbackSteps {
		v.raise(o.Fallback, ReasonFallback, "The fallback of %s, as the load cannot be judged.", plural(o.Fallback))
	}
}

func applyBounds(v *Verdict, o *Observation) {
	v.raise(o.Min, replicas.ReasonAtMinimum, "The minimum of %s.", plural(o.Min))
	if v.Replicas > o.Max {
		v.set(o.Max, replicas.ReasonAtMaximum, "The maximum of %s, though %d are called for.", plural(o.Max), v.Replicas)
	}
}

// applyHolds keeps the present count where there is a ground not to lower it.
func (p *Planner) applyHolds(v *Verdict, o *Observation) {
	if v.Replicas >= o.Current {
		return
	}
	hold := func(reason replicas.Reason, why string) {
		v.set(o.Current, reason, "Holding %s, though %d would do, %s.", plural(o.Current), v.Replicas, why)
	}
	switch {
	case o.Mode == v1alpha1.ModeUpOnly:
		hold(ReasonUpOnly, "as the mode is UpOnly")
	case p.writing && p.Yielding():
		hold(ReasonOtherWriter, "as someone else has just set the count")
	case p.writing && p.holdLeft > 0:
		hold(ReasonTakingOver, "as Foresail has only just taken over")
	case o.ClockJumped:
		hold(ReasonClockJumped, "as the clock has jumped")
	case o.Partial:
		hold(ReasonPartial, "as some pods are missing from the metrics")
	case o.RollingOut && p.rollingFor <= rolloutSteps:
		hold(ReasonRollingOut, "until the rollout ends")
	case o.NewStep:
	case p.last.Replicas < v.Replicas:
	case p.last.Replicas <= o.Current: // below it while KEDA has yet to follow
		*v = p.last
	default:
		hold(replicas.ReasonHolding, "until the next step")
	}
}
