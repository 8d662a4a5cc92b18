package replicas

import (
	"cmp"
	"flag"
	"math"

	"github.com/foresail-dev/foresail/scorer/series"
)

// By default a pod's CPU stays within these factors of what it starts with.
const leastCPUFactor, mostCPUFactor = 0.25, 2

// cpuRange bounds the cores of one pod.
type cpuRange struct{ least, most float64 }

func (r *cpuRange) declare(set *flag.FlagSet) {
	set.Float64Var(&r.least, "min-cpu", 0, "fewest cores for a pod; 0 is a quarter of what it starts with")
	set.Float64Var(&r.most, "max-cpu", 0, "most cores for a pod; 0 is twice what it starts with")
}

func (r cpuRange) valid() bool {
	return r.least >= 0 && series.Present(r.least+r.most) && (r.most == 0 || r.most >= max(r.least, 0.01))
}

func (h *Health) cpuAtStart() float64 { return cmp.Or(h.CPUAtStart, h.CPURequest) }

// within returns the range for a workload as it stands.
func (r cpuRange) within(h *Health) cpuRange {
	most := cmp.Or(r.most, max(r.least, mostCPUFactor*h.cpuAtStart()))
	if h.CPUCeiling > 0 {
		most = min(most, h.CPUCeiling)
	}
	return cpuRange{min(cmp.Or(r.least, leastCPUFactor*h.cpuAtStart()), most), most}
}

// fit rounds cores up to a hundredth, and into the range.
func (r cpuRange) fit(cores float64) float64 {
	return min(max(math.Ceil(cores*100-1e-6)/100, r.least), r.most)
}
