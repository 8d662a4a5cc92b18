package replicas

import (
	"errors"
	"flag"
	"math"

	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/series"
)

// defaultTarget is the CPU utilisation at which Zhu et al. run the HPA.
const defaultTarget = 0.8

// utilization is the autoscaler of Al Qassem et al. (2023), section III-C.
type utilization struct {
	target, band float64
	memory       memory.Utilization
}

func newUtilization(config Config) (Policy, error) {
	p := new(utilization)
	err := config.Settings.Apply("utilization", func(set *flag.FlagSet) {
		set.Float64Var(&p.target, "target", defaultTarget, "share of its CPU request that a pod should use")
		set.Float64Var(&p.band, "band", 0.1, "relative distance from the target within which nothing changes")
	})
	if err == nil && !(p.target > 0 && p.target <= 1 && p.band >= 0 && p.band < 1) {
		err = errors.New("utilization: target must be above 0 and at most 1, and band from 0 to below 1")
	}
	return p, err
}

func (*utilization) needs() []Need { return []Need{{rules.CPU, "the policy utilization"}} }

func (p *utilization) Decide(now Situation) (d Decision) {
	h := now.health()
	if !series.Present(h.CPUUsed / h.CPURequest) {
		return now.without(rules.CPU)
	}
	d.Demand, d.Reason = now.expected(now.Lead())
	// The forecast is of load, so CPU is taken to grow with it.
	busy, served := d.Demand/now.Capacity, now.Load
	if series.Present(h.ErrorRate) {
		served = max(served*(1-h.ErrorRate), min(served, float64(now.Ready)*now.Capacity))
	}
	if served > 0 && h.CPUUsed > 0 {
		busy = h.CPUUsed / h.CPURequest * d.Demand / served
	}
	wanted := busy / p.target
	if d.Replicas = wholeReplicas(wanted); math.Abs(wanted/float64(now.Current)-1) <= p.band {
		d.Replicas = now.Current
	}
	if series.Present(h.MemoryUsed / h.MemoryLimit) {
		d.MemoryLimit = p.memory.Limit(h.MemoryUsed, h.MemoryLimit)
		if d.MemoryLimit > h.MemoryLimit && d.Replicas < now.Current {
			d.Replicas, d.Reason, d.Why = now.Current, ReasonHolding, "as memory comes first, and is above 80% of its limit"
		}
	}
	return d
}

func wholeReplicas(count float64) int { return Limits{Capacity: 1}.Needed(count) }
