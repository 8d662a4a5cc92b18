package memory

import (
	"cmp"
	"flag"
	"math"
	"time"
)

// foresail requests the peak that it expects. It sets the limit at which memory,
// the risk of a kill and resizing together cost least, under a forecast of how
// far a surprise may exceed that peak.
type foresail struct {
	config  Config
	weights *Weights
	caution float64
	calm    float64
	learn   time.Duration

	Past           Past
	Planned        int64 // the slot that Request and Limit were chosen for
	Request, Limit float64
	// LimitRegret is what each rung of a ladder around Limit would have saved
	// lately; RequestRegret, what the request that is wished for would have.
	LimitRegret   [2*rungs + 1]float64
	RequestRegret float64
}

// Prices are in slots for which a container's size is held: its typical daily
// peak plus smallSize, so that a kill of a small one is not taken to be free.
const (
	killPrice   = 450
	resizePrice = 1
	smallSize   = 256 * mebibyte
)

const (
	rungs      = 40 // on each side, which spans a factor of 16
	rungHeight = math.Ln2 / 10

	leastSpare    = 32 * mebibyte
	requestMargin = 1.1
)

var builtIn = BuiltIn()

func newForesail(config Config) rule {
	return &foresail{config: config, weights: &builtIn, caution: 1, calm: 1, learn: day}
}

func (f *foresail) declare(set *flag.FlagSet) {
	set.Float64Var(&f.caution, "caution", f.caution, "factor on the price of a kill: more gives higher limits")
	set.Float64Var(&f.calm, "calm", f.calm, "factor on the price of a resize: more gives fewer")
	set.DurationVar(&f.learn, "learn", f.learn, "history needed before a limit is lowered")
}

func (f *foresail) check() error {
	return cmp.Or(within("caution", f.caution, 0.01, 1000), within("calm", f.calm, 0, 1000),
		within("learn, in hours,", f.learn.Hours(), 0, 14*24),
		checkSizes(f.Request, f.Limit, f.RequestRegret), checkSizes(f.LimitRegret[:]...), f.Past.check())
}

func (f *foresail) use(model *Model) {
	f.weights = &builtIn
	if model == nil {
		return
	}
	f.weights = &model.Weights
	if past := model.Pasts[f.config.Name]; past != nil {
		f.Past.merge(*past)
		f.Planned = 0
	}
}

func (f *foresail) observe(now Observation) { f.Past.Observe(now, f.config.Step) }

func (f *foresail) decide(now Observation, need float64) Decision {
	f.observe(now)
	next := periodOf(now.Time.Add(f.config.Step), Slot)
	if next != f.Planned || now.Killed || need > f.Request || need*Headroom > f.Limit {
		f.Planned = next
		f.plan(now.guess())
	}
	decision := Decision{f.Request, f.Limit, ReasonForecast}
	if !f.Past.covers(f.learn) {
		decision.Limit, decision.Reason = max(decision.Limit, now.Limit), ReasonLearning
	}
	if now.Killed {
		decision.Reason = ReasonKilled
	}
	return decision
}

func (f *foresail) plan(need float64) {
	view := f.Past.View(f.config.Step, f.config.Zone)
	tail := f.weights.Tail(&view)
	slots := float64(max(Slot, f.config.Step)) / float64(Slot)
	size := math.Exp(view.Base+view.Anchors[anchorTypical]) + smallSize
	holding := func(bytes float64) float64 { return slots * bytes / size }
	risk := func(limit float64) float64 { return f.caution * killPrice * tail.Above(math.Log(limit)-view.Base) }

	expected := max(need, math.Exp(view.Base+view.Expected))
	floor := max(math.Exp(view.Base+view.Floor), expected*Headroom, expected+leastSpare)
	limit := f.nextLimit(floor, holding, risk)

	wish := roundUp(requestMargin * expected)
	f.RequestRegret = max(0, f.RequestRegret+holding(f.Request)-holding(wish))
	if limit != f.Limit || f.Request < expected || f.RequestRegret > f.calm*resizePrice {
		f.Request, f.RequestRegret = wish, 0
	}
	f.Limit = limit
}

// nextLimit moves to the rung whose savings have paid for a resize. A limit below
// the floor has to move, and takes the cheapest rung.
func (f *foresail) nextLimit(floor float64, holding, risk func(limit float64) float64) float64 {
	from, price := f.Limit, f.calm*resizePrice
	lowest := floor * math.Exp(rungHeight/2) // so that the floor's next rise does not force another move
	if from < floor {
		from, price = roundUp(lowest), 0
		clear(f.LimitRegret[:])
	}
	next, cost := from, holding(from)+risk(from)
	for k := range f.LimitRegret {
		rung, regret := from*math.Exp(float64(k-rungs)*rungHeight), &f.LimitRegret[k]
		if rung < lowest {
			*regret = 0
			continue
		}
		if *regret += cost - holding(rung); *regret > 0 {
			*regret -= risk(rung)
		}
		if *regret = max(0, *regret); *regret > price {
			next, price = roundUp(rung), *regret
		}
	}
	if next != f.Limit {
		clear(f.LimitRegret[:])
	}
	return next
}

func roundUp(bytes float64) float64 { return math.Ceil(bytes/mebibyte) * mebibyte }
