package memory

import (
	"cmp"
	"flag"
)

// Utilization is the vertical scaler of Al Qassem et al. (2023), Algorithm 2.
// Its forecast carries the last step's growth on for one more step.
type Utilization struct {
	Last float64 // bytes used in the step before
}

const (
	utilizationMargin = 0.15
	utilizationHigh   = 0.8
	utilizationLow    = 0.5
	utilizationFloor  = 20e6
)

// Limit takes one step's usage under a limit, and returns the next limit.
func (u *Utilization) Limit(used, limit float64) float64 {
	forecast := used + max(0, used-cmp.Or(u.Last, used))
	u.Last = used
	switch share := forecast / limit; {
	case share > utilizationHigh:
		limit *= 1 + utilizationMargin
	case share < utilizationLow:
		limit *= utilizationMargin + share
	}
	return max(limit, utilizationFloor)
}

func newUtilization(Config) rule { return new(Utilization) }

func (*Utilization) declare(*flag.FlagSet) {}

func (u *Utilization) check() error { return checkSizes(u.Last) }

func (u *Utilization) decide(now Observation, need float64) Decision {
	limit := u.Limit(need, cmp.Or(now.Limit, max(utilizationFloor, need/utilizationLow)))
	return Decision{limit, limit, ReasonUsage}
}
