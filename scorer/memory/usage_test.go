package memory

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

const gibibyte = 1024 * mebibyte

var monday = time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC)

// generate returns usage from a Monday on; shape is in MiB.
func generate(length, step time.Duration, shape func(t time.Time) float64) series.Series {
	used := series.Series{Grid: series.Grid{Start: monday, Step: step}, Values: make([]float64, length/step)}
	for i := range used.Values {
		used.Values[i] = math.Round(shape(used.Time(i)) * mebibyte)
	}
	return used
}

func steady(mebibytes float64) func(time.Time) float64 {
	return func(time.Time) float64 { return mebibytes }
}

// erratic is a shape of any size, with shifts, bursts, zeros and gaps.
func erratic(seed uint64) func(time.Time) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	level := math.Exp(12 * random.Float64())
	return func(time.Time) float64 {
		switch luck := random.Float64(); {
		case luck < 0.003:
			level *= math.Exp(random.NormFloat64())
		case luck < 0.02:
			return level * (1 + 3*random.Float64())
		case luck < 0.03:
			return 0
		case luck < 0.06:
			return series.Missing()
		}
		return level * (1 + 0.2*random.Float64())
	}
}

func newPolicy(tb testing.TB, name string, config Config) Policy {
	tb.Helper()
	policy, err := New(name, config)
	if err != nil {
		tb.Fatal(err)
	}
	return policy
}

// warmed returns a policy that has seen used, and the time of the next step.
func warmed(tb testing.TB, name string, used series.Series) (Policy, time.Time) {
	tb.Helper()
	policy := newPolicy(tb, name, Config{Step: used.Step})
	policy.Warm(History{Used: used})
	return policy, used.Time(len(used.Values))
}

func simulate(t *testing.T, s Simulation, w Workload) Outcome {
	t.Helper()
	outcomes, err := s.Run(t.Context(), []Workload{w})
	if err != nil {
		t.Fatal(err)
	}
	return outcomes[0]
}

func requireMebibytes(t *testing.T, what string, bytes, least, most float64) {
	t.Helper()
	if got := bytes / mebibyte; !(got >= least && got <= most) {
		t.Errorf("%s is %.1f MiB, want %g to %g", what, got, least, most)
	}
}

// livePolicies are all but the oracle.
var livePolicies = []string{DefaultPolicy, "vpa", "krr", "showar", "static"}
