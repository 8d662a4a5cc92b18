package svr

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The conditions of Karush, Kuhn and Tucker hold only at the optimum. They are checked in float64.
func TestASolutionIsOptimal(t *testing.T) {
	for seed, plan := range []Plan{{C: 10, Gamma: 0.01, Epsilon: 0.01}, {C: 1, Gamma: 5, Epsilon: 0.1}, {C: 0.05, Gamma: 1}} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var rows, targets []float32
		for range 203 {
			x, y := random.Float32(), random.Float32()
			rows, targets = append(rows, x, y), append(targets, x*y+float32(random.NormFloat64()/10))
		}
		s := Train(t.Context(), rows, targets, plan)
		balance := 0.0
		for i, target := range targets {
			miss, own := float64(target)-s.Bias, 0.0
			for v, weight := range s.Weights {
				distance := math.Hypot(float64(rows[2*i]-s.Vectors[2*v]), float64(rows[2*i+1]-s.Vectors[2*v+1]))
				if miss -= float64(weight) * math.Exp(-plan.Gamma*distance*distance); distance == 0 {
					own = float64(weight)
				}
			}
			balance += own
			bound := float64(float32(plan.C))
			shouldRise := own < bound && miss > plan.Epsilon+tolerance || own < 0 && miss > -plan.Epsilon+tolerance
			shouldFall := own > -bound && miss < -plan.Epsilon-tolerance || own > 0 && miss < plan.Epsilon-tolerance
			if shouldRise || shouldFall || math.Abs(own) > bound {
				t.Fatalf("%+v: row %d misses by %.4f with a weight of %.4f", plan, i, miss, own)
			}
		}
		if math.Abs(balance) > 1e-4 {
			t.Errorf("%+v: the weights add up to %v", plan, balance)
		}
	}
}
