package placement

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	// leastComparableCPU is the use, in cores, below which a pod shows its idling and not its node's speed.
	leastComparableCPU = 0.01
	// speedMemory is how many comparisons of two classes are averaged.
	speedMemory = 500
	// leastComparisons is how many it takes before two classes are believed to differ.
	leastComparisons = 5
	// speedSweeps is ample for the least-squares fit over the few classes that a site has.
	speedSweeps = 100
)

// Speeds learns how fast classes of node are from what replicas of the same
// workload use on each: given equal shares of load, one that needs twice the
// CPU is on a node half as fast. The zero value has learned nothing.
type Speeds struct{ pairs map[classPair]comparison }

type classPair struct{ a, b string } // a sorts first

// comparison is the mean of log(speed of a / speed of b).
type comparison struct{ mean, count float64 }

// Observe takes what one workload's replicas use at one time, in cores, by class.
func (s *Speeds) Observe(use map[string][]float64) {
	typical := map[string]float64{}
	for class, cores := range use {
		if len(cores) > 0 && median(cores) >= leastComparableCPU {
			typical[class] = median(cores)
		}
	}
	if s.pairs == nil {
		s.pairs = map[classPair]comparison{}
	}
	for a := range typical {
		for b := range typical {
			if a < b {
				c := s.pairs[classPair{a, b}]
				c.count = min(c.count+1, speedMemory)
				c.mean += (math.Log(typical[b]/typical[a]) - c.mean) / c.count
				s.pairs[classPair{a, b}] = c
			}
		}
	}
}

// Estimate returns the speeds that best fit the comparisons, given those known
// for sure. A class that no chain of comparisons links to a known one is left out.
func (s *Speeds) Estimate(known map[string]float64) map[string]float64 {
	logs := map[string]float64{}
	for class, speed := range known {
		logs[class] = math.Log(speed)
	}
	links := s.links()
	classes := slices.Sorted(maps.Keys(links))
	for range speedSweeps {
		for _, class := range classes {
			var sum, weight float64
			for _, link := range links[class] {
				if other, placed := logs[link.to]; placed {
					sum, weight = sum+link.count*(other+link.mean), weight+link.count
				}
			}
			if _, fixed := known[class]; !fixed && weight > 0 {
				logs[class] = sum / weight
			}
		}
	}
	speeds := make(map[string]float64, len(logs))
	for class, log := range logs {
		speeds[class] = cmp.Or(known[class], min(max(math.Exp(log), minSpeed), maxSpeed))
	}
	return speeds
}

type link struct {
	to string
	comparison
}

// links returns each class's believed comparisons, in a fixed order.
func (s *Speeds) links() map[string][]link {
	links := map[string][]link{}
	for pair, c := range s.pairs {
		if c.count >= leastComparisons {
			links[pair.a] = append(links[pair.a], link{pair.b, c})
			links[pair.b] = append(links[pair.b], link{pair.a, comparison{-c.mean, c.count}})
		}
	}
	for _, list := range links {
		slices.SortFunc(list, func(a, b link) int { return cmp.Compare(a.to, b.to) })
	}
	return links
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// MeanSpeed returns the one speed at which replicas with equal shares of a load
// would use as much CPU as they do at these: the harmonic mean. It is zero for none.
func MeanSpeed(speeds []float64) float64 {
	if len(speeds) == 0 {
		return 0
	}
	slowness := 0.0
	for _, speed := range speeds {
		slowness += 1 / speed
	}
	return min(max(float64(len(speeds))/slowness, minSpeed), maxSpeed)
}
