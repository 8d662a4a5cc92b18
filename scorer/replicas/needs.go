package replicas

import (
	"fmt"
	"slices"

	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Need is something besides load without which a policy cannot decide.
type Need struct {
	Measure rules.Measure
	By      string // the policy or the rule
}

// needy is a policy with needs.
type needy interface{ needs() []Need }

// CheckNeeds names the first thing that a policy from New needs and that is not among those measured.
func CheckNeeds(policy Policy, measured ...rules.Measure) error {
	if g, ok := policy.(guarded); ok {
		policy = g.policy
	}
	if p, ok := policy.(needy); ok {
		for _, need := range p.needs() {
			if !slices.Contains(measured, need.Measure) {
				return fmt.Errorf("%s needs the signal %s", need.By, need.Measure)
			}
		}
	}
	return nil
}

// unknownHealth stands in where nothing but load is measured.
var unknownHealth = func() Health {
	unknown := series.Missing()
	return Health{CPUUsed: unknown, CPURequest: unknown, MemoryUsed: unknown, MemoryLimit: unknown, Latency: unknown, ErrorRate: unknown}
}()

// health never lacks. With no load there are no requests, so none is slow or fails.
func (now *Situation) health() Health {
	h := unknownHealth
	if now.Health != nil {
		h = *now.Health
	}
	if now.Load == 0 {
		h.Latency, h.ErrorRate = 0, 0
	}
	return h
}

// without is the decision for a step in which a signal is missing: it never goes down.
func (now *Situation) without(measure rules.Measure) Decision {
	demand := now.Load / reactiveUtilization
	return Decision{
		Replicas: max(now.Current, now.Needed(demand)), Demand: demand, Reason: ReasonNoSignal,
		Why: fmt.Sprintf("as the policy lacks the signal %s, so that the count only follows the load upwards", measure),
	}
}

// expected returns the highest mean forecast of the next steps, or without a forecast the present load.
func (now *Situation) expected(steps int) (float64, Reason) {
	if now.Forecast == nil {
		return now.Load, ReasonReactive
	}
	return max(0, slices.Max(now.Forecast.Mean[:min(steps, len(now.Forecast.Mean))])), ReasonForecast
}
