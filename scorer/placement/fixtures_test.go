package placement

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

const gib = 1 << 30

var (
	noon      = time.Date(2026, time.March, 3, 12, 0, 0, 0, time.UTC)
	fourCores = Node{Allocatable: Resources{CPU: 4, Memory: 8 * gib}, Speed: 1}
	spread    = Profile{Strategy: Spread}
	pack      = Profile{Strategy: Pack, MaxRisk: DefaultMaxRisk}
)

// steady is a pod that is known only by its requests.
func steady(cores, memory float64) Pod {
	return Pod{CPU: Use{Level: Requested(cores)}, Memory: Use{Level: Requested(memory)}, Claim: memory}
}

// peaking is a pod that idles but for two hours, from that many hours ahead.
func peaking(cores float64, hoursAhead int) Pod {
	c := new(Curve)
	for slot := range Slots {
		if c.mean[slot] = 0.1; slot/2 == hoursAhead || slot/2 == hoursAhead+1 {
			c.mean[slot] = cores
		}
		c.variance[slot] = square(c.mean[slot] / 10)
	}
	return Pod{CPU: Use{Curve: c}}
}

func randomPods(random *rand.Rand, most int) []Pod {
	pods := make([]Pod, random.IntN(most+1))
	for i := range pods {
		switch {
		case i > 0 && random.IntN(3) == 0:
			pods[i] = pods[i-1]
		case random.IntN(2) == 0:
			pods[i] = peaking(3*random.Float64(), random.IntN(22))
		default:
			pods[i] = steady(random.Float64(), 2*gib*random.Float64())
		}
	}
	return pods
}

func on(node Node, pods ...Pod) *Load { return NewLoad(node, pods) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}
