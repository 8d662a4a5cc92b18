package replicas

import (
	"errors"
	"flag"
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	defaultHold = 3 * time.Minute
	// keepRisk is the share of the allowed risk below which a replica is let go.
	// The gap between asking and letting go keeps noise from starting pods.
	keepRisk = 0.6

	// Without a forecast, the policy acts as a careful HPA would.
	reactiveUtilization = 0.7
	reactiveHold        = 5 * time.Minute
	reactiveSteps       = 5

	// Calibration takes days to follow a change. Meanwhile, each halvingDebt
	// short steps beyond the forgiven ones halve the risk that is taken.
	forgivenDebt = 25
	halvingDebt  = 15
	mostDebt     = forgivenDebt + 4*halvingDebt

	// An overload that lasts hides how much load there is, so it is answered with this much more.
	overloadSteps  = 3
	overloadMargin = 1.25
	// failingRate is the share of failed requests that counts as overload on nearly full replicas.
	failingRate = 0.05
)

// foresail provides for the forecast's quantile over the start-up time.
type foresail struct {
	hold       time.Duration
	wishes     recentPeak
	overloaded int     // steps in a row
	debt       float64 // steps that fell short beyond what the service level allows
}

func newForesail(config Config) (Policy, error) {
	p := &foresail{hold: defaultHold}
	err := config.Settings.Apply(DefaultPolicy, func(set *flag.FlagSet) {
		set.DurationVar(&p.hold, "hold", p.hold, "how long replicas are kept after they were last wanted")
	})
	if err == nil && p.hold < 0 {
		err = errors.New("foresail: hold cannot be negative")
	}
	return p, err
}

func (p *foresail) Decide(now Situation) Decision {
	d, hold := Decision{Demand: now.Load / reactiveUtilization, Reason: ReasonReactive}, max(p.hold, reactiveHold, reactiveSteps*now.Step)
	keep := d.Demand
	if now.Forecast != nil {
		risk := p.risk(now)
		d, hold = Decision{Demand: now.Forecast.Peak(now.Lead(), 1-risk), Reason: ReasonForecast}, p.hold
		keep = now.Forecast.Peak(now.Lead(), 1-keepRisk*risk)
	}
	if relief := p.relief(now); relief > d.Demand {
		d = Decision{Demand: relief, Reason: ReasonOverloaded}
	}
	d.Replicas = now.Needed(d.Demand)
	held := p.wishes.add(now.Time, d.Demand, hold)
	if kept := max(now.Needed(held), min(now.Current, now.Needed(keep))); kept > d.Replicas {
		return Decision{Replicas: kept, Demand: held, Reason: ReasonHolding}
	}
	return d
}

// risk returns the chance of falling short that this step's decision may take.
func (p *foresail) risk(now Situation) float64 {
	allowed := 1 - now.ServiceLevel
	if now.Load > float64(now.Ready)*now.Capacity && now.Current < now.Max {
		p.debt++
	}
	p.debt = min(max(p.debt-allowed, 0), mostDebt)
	return allowed * math.Exp2(-max(0, p.debt-forgivenDebt)/halvingDebt)
}

// relief returns the load to provide for while an overload lasts, whatever the forecast says.
func (p *foresail) relief(now Situation) float64 {
	load, room := now.Load, float64(now.Ready)*now.Capacity
	// Errors on replicas with room to spare are a fault that more replicas would not mend.
	if h := now.Health; h != nil && series.Present(h.ErrorRate) && h.ErrorRate > failingRate && load > reactiveUtilization*room {
		load = max(load, room*(1+min(h.ErrorRate, 1)))
	}
	if load <= room {
		p.overloaded = 0
		return 0
	}
	if p.overloaded++; p.overloaded < overloadSteps {
		return 0
	}
	return overloadMargin * load
}
