package replicas

import (
	"cmp"
	"flag"
)

// static never scales. Without a count of its own it keeps the one that it finds.
type static struct{ count uint }

func newStatic(config Config) (Policy, error) {
	p := new(static)
	return p, config.Settings.Apply("static", func(set *flag.FlagSet) {
		set.UintVar(&p.count, "replicas", 0, "the fixed count")
	})
}

func (p *static) Decide(now Situation) Decision {
	count := cmp.Or(int(min(p.count, uint(now.Max))), now.Current)
	return Decision{Replicas: count, Demand: float64(count) * now.Capacity, Reason: ReasonHolding}
}
