package replicas

import (
	"errors"
	"flag"
	"slices"
	"time"
)

const mostGridSteps = 1440

// grid is the oscillation mitigation of Bali (2023), Algorithm 3.2, as its prose has it.
type grid struct {
	steps    int
	cooldown time.Duration
	window   []float64
	wishes   recentPeak
}

func newGrid(config Config) (Policy, error) {
	p := new(grid)
	err := config.Settings.Apply("grid", func(set *flag.FlagSet) {
		set.IntVar(&p.steps, "window", 15, "samples that the lines are taken from")
		set.DurationVar(&p.cooldown, "cooldown", 0, "how long a wish for fewer replicas must last")
	})
	if err == nil && (p.cooldown < 0 || p.steps < 1 || p.steps > mostGridSteps) {
		err = errors.New("grid: window must be 1 to 1440, and cooldown cannot be negative")
	}
	return p, err
}

func (p *grid) Decide(now Situation) (d Decision) {
	p.window = append(p.window[max(0, len(p.window)+1-p.steps):], now.Load)
	if d.Demand, d.Reason = now.expected(now.Lead()); d.Demand < now.Load {
		roof := now.Load
		for _, line := range [...]float64{p.window[0], slices.Min(p.window), slices.Max(p.window)} {
			if line >= d.Demand {
				roof = min(roof, line)
			}
		}
		d.Demand = roof
	}
	d.Replicas = now.Needed(d.Demand)
	// A wish made exactly one cool-down ago still counts.
	if held := min(now.Current, now.Needed(p.wishes.add(now.Time, d.Demand, p.cooldown+1))); held > d.Replicas {
		d.Replicas, d.Reason = held, ReasonHolding
	}
	return d
}
