package replicas

import (
	"errors"
	"flag"
	"time"
)

// rrs is the resource removal strategy of Dang-Quang and Yoo (2021), Algorithm 1.
type rrs struct {
	cooldown time.Duration
	removal  float64
	changed  time.Time
}

func newRRS(config Config) (Policy, error) {
	p := new(rrs)
	err := config.Settings.Apply("rrs", func(set *flag.FlagSet) {
		set.DurationVar(&p.cooldown, "cooldown", time.Minute, "least time between changes")
		set.Float64Var(&p.removal, "removal", 0.6, "share of the surplus replicas to remove")
	})
	if err == nil && (p.cooldown < 0 || !(p.removal > 0 && p.removal <= 1)) {
		err = errors.New("rrs: removal must be above 0 and at most 1, and cooldown cannot be negative")
	}
	return p, err
}

func (p *rrs) Decide(now Situation) (d Decision) {
	d.Demand, d.Reason = now.expected(now.Lead())
	if d.Replicas = now.Needed(d.Demand); d.Replicas < now.Current {
		surplus := now.Current - max(d.Replicas, now.Min)
		d.Replicas = now.Current - int(p.removal*float64(surplus)+1e-9)
	}
	switch {
	case d.Replicas == now.Current:
	case now.Time.Sub(p.changed) < p.cooldown:
		d.Replicas, d.Reason = now.Current, ReasonHolding
	default:
		p.changed = now.Time
	}
	return d
}
