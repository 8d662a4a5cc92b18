package memory

import (
	"cmp"
	"flag"
	"math"
	"time"
)

// foresail sets the limit at which memory and the risk of a kill together cost
// least, under a forecast of the next peak's distribution.
type foresail struct {
	config  Config
	weights *Weights
	caution float64
	learn   time.Duration

	Past     Past
	Planned  int64 // the slot that Decision was made for
	Decision Decision
}

const (
	killPrice   = 1000 // slots of the container's typical peak that a kill is worth
	leastSpare  = 32 * mebibyte
	resizeShare = 0.1
)

var builtIn = BuiltIn()

func newForesail(config Config) rule {
	return &foresail{config: config, weights: &builtIn, caution: 1, learn: day}
}

func (f *foresail) declare(set *flag.FlagSet) {
	set.Float64Var(&f.caution, "caution", f.caution, "factor on the price of a kill: more gives higher limits")
	set.DurationVar(&f.learn, "learn", f.learn, "history needed before a limit is lowered")
}

func (f *foresail) check() error {
	return cmp.Or(within("caution", f.caution, 0.01, 1000), within("learn, in hours,", f.learn.Hours(), 0, 14*24),
		checkSizes(f.Decision.Request, f.Decision.Limit))
}

func (f *foresail) use(model *Model) {
	f.weights, f.Planned = &builtIn, 0
	if model == nil {
		return
	}
	f.weights = &model.Weights
	if past := model.Pasts[f.config.Name]; past != nil {
		f.Past.merge(*past)
	}
}

func (f *foresail) decide(now Observation, need float64) Decision {
	f.Past.Observe(now, f.config.Step)
	next := periodOf(now.Time.Add(f.config.Step), Slot)
	if next != f.Planned || now.Killed || need*Headroom > f.Decision.Limit || need > f.Decision.Request {
		f.Planned, f.Decision = next, f.plan()
	}
	decision := f.Decision
	if f.Past.known() < f.learn {
		decision.Limit, decision.Reason = max(decision.Limit, now.Limit), ReasonLearning
	}
	if now.Killed {
		decision.Reason = ReasonKilled
	}
	return decision
}

func (f *foresail) plan() Decision {
	view := f.Past.View(f.config.Step, f.config.Zone)
	tail := f.weights.Tail(&view)
	base := math.Exp(view.Base)
	price := f.caution * killPrice * base * math.Exp(view.Anchors[anchorTypical]) * float64(Slot) / float64(max(Slot, f.config.Step))
	cost := func(limit float64) float64 { return limit + price*tail.Above(math.Log(limit/base)) }

	floor := max(Headroom*base, base+leastSpare)
	best, least := floor, cost(floor)
	for limit := floor * 1.05; limit < least; limit *= 1.05 {
		if c := cost(limit); c < least {
			best, least = limit, c
		}
	}
	decision := Decision{f.Decision.Request, f.Decision.Limit, ReasonForecast}
	if decision.Limit < floor || cost(decision.Limit) > (1+resizeShare)*least {
		decision.Limit = roundUp(max(best, floor*1.05))
	}
	if decision.Request < base || decision.Request > 1.5*base {
		decision.Request = roundUp(1.1 * base)
	}
	return decision
}

func roundUp(bytes float64) float64 { return math.Ceil(bytes/mebibyte) * mebibyte }
