package replicas

import (
	"maps"
	"math"
	"slices"
)

// capacityModel is Zhu et al.'s Eq. 8: load = a · cores · b^pods + c, with the cores over all pods.
type capacityModel struct{ a, b, c float64 }

// cores returns what it takes over all pods to serve load.
func (m capacityModel) cores(load float64, pods int) float64 {
	return max(0, load-m.c) / (m.a * math.Pow(m.b, float64(pods)))
}

const (
	leastFitSamples = 10
	refitSamples    = 30
	fitHalfLife     = 1440 // samples
	// The candidates for b lose up to e^-mostLoss of a core's work at the highest count seen.
	mostLoss, lossSteps = 2.0, 100
	// A b below 1 must explain this much of what b = 1 leaves.
	leastGain = 0.2
)

// sums is enough of the samples at one count of pods to fit a line to them.
type sums struct{ n, x, y, xx, xy, yy float64 }

// add takes other in with x multiplied by scale.
func (s *sums) add(other sums, scale float64) {
	s.n, s.y, s.yy = s.n+other.n, s.y+other.y, s.yy+other.yy
	s.x, s.xx, s.xy = s.x+scale*other.x, s.xx+scale*scale*other.xx, s.xy+scale*other.xy
}

// line returns the least-squares line and its squared error. No load is served
// without CPU, so the intercept is at most zero; it is zero too if x barely varies.
func (s sums) line() (slope, intercept, residual float64) {
	slope = s.xy / s.xx
	if spread := s.xx - s.x*s.x/s.n; spread > 0.01*s.xx {
		free := (s.xy - s.x*s.y/s.n) / spread
		if c := (s.y - free*s.x) / s.n; c < 0 {
			slope, intercept = free, c
		}
	}
	return slope, intercept, s.yy - slope*s.xy - intercept*s.y
}

// capacityFit fits the model to the workload's own history, the recent part of which counts most.
type capacityFit struct {
	byPods  map[int]sums
	samples int
	model   capacityModel // zero until there are enough samples
}

func (f *capacityFit) observe(load, cores float64, pods int) {
	if f.byPods == nil {
		f.byPods = map[int]sums{}
	}
	s := f.byPods[pods]
	s.add(sums{1, cores, load, cores * cores, cores * load, load * load}, 1)
	f.byPods[pods] = s
	if f.samples++; f.samples%refitSamples == leastFitSamples {
		f.refit()
	}
}

func (f *capacityFit) refit() {
	counts := slices.Sorted(maps.Keys(f.byPods))
	toBeat := math.Inf(1)
	for i := range lossSteps + 1 {
		b := math.Exp(-mostLoss * float64(i) / lossSteps / float64(counts[len(counts)-1]))
		var all sums
		for _, pods := range counts {
			all.add(f.byPods[pods], math.Exp(math.Log(b)*float64(pods)))
		}
		a, c, residual := all.line()
		if a > 0 && residual < toBeat {
			f.model, toBeat = capacityModel{a, b, c}, residual
		}
		if i == 0 {
			if toBeat *= 1 - leastGain; len(counts) == 1 || residual <= 1e-9*all.yy {
				break
			}
		}
	}
	keep := math.Exp2(-float64(refitSamples) / fitHalfLife)
	for pods, s := range f.byPods {
		if f.byPods[pods] = (sums{keep * s.n, keep * s.x, keep * s.y, keep * s.xx, keep * s.xy, keep * s.yy}); s.n < 0.05 {
			delete(f.byPods, pods)
		}
	}
}
