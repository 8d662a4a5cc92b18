package memory

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// test/upstream/vpa compares whole traces with the real recommender.
func TestVPA(t *testing.T) {
	// 1e7 × (1.05^n − 1) / 0.05 is where bucket n starts.
	const endOfBucketWith1GiB, endOfBucketWith2GiB = 1_077_095_458.0, 2_208_153_955.0
	policy, next := warmed(t, "vpa", generate(8*day, time.Hour, steady(1024)))
	expect := func(what string, now Observation, want float64) {
		t.Helper()
		if d := policy.Decide(now); math.Abs(d.Limit-want) > 2 || d.Request != d.Limit {
			t.Errorf("%s: %+v, want %.0f", what, d, want)
		}
	}
	expect("steady", Observation{Time: next, Used: gibibyte}, 1.15*endOfBucketWith1GiB)
	expect("a kill counts as 1.2 times the limit",
		Observation{Time: next.Add(time.Hour), Used: gibibyte, Limit: 2 * gibibyte / 1.2, Killed: true}, 1.15*endOfBucketWith2GiB)
	for _, days := range []time.Duration{1, 2} {
		expect("a peak that weighs over a tenth", Observation{Time: next.Add(days * day), Used: gibibyte}, 1.15*endOfBucketWith2GiB)
	}
	expect("a faded peak", Observation{Time: next.Add(3 * day), Used: gibibyte}, 1.15*endOfBucketWith1GiB)

	policy = newPolicy(t, "vpa", Config{Step: time.Hour})
	expect("the floor", Observation{Time: monday, Used: 5 * mebibyte}, 250*mebibyte)
}

func TestKRRIsThePeakOfFourteenDays(t *testing.T) {
	forAll(t, 10, func(seed uint64) bool {
		used := generate(40*day, time.Hour, erratic(seed))
		policy := newPolicy(t, "krr", Config{Step: used.Step})
		for i, bytes := range used.Values {
			d := policy.Decide(History{Used: used}.At(i))
			if series.Present(bytes) && d.Limit != math.Ceil(max(100*mebibyte, 1.15*slices.Max(window(used, i, 14*24)))) {
				return false
			}
		}
		return true
	})
}

func TestSHOWARIsMeanAndThreeDeviationsOnceMovedBy15Percent(t *testing.T) {
	forAll(t, 10, func(seed uint64) bool {
		used := generate(20*day, time.Hour, erratic(seed))
		policy, limit := newPolicy(t, "showar", Config{Step: used.Step}), 0.0
		for i, bytes := range used.Values {
			if !series.Present(bytes) {
				continue
			}
			mean, deviation := stat.PopMeanStdDev(window(used, i, 24), nil)
			if wish := max(mebibyte, mean+3*deviation); math.Abs(wish-limit) > 0.15*limit {
				limit = wish
			}
			if d := policy.Decide(History{Used: used}.At(i)); !(math.Abs(d.Limit/limit-1) < 1e-5) {
				t.Logf("step %d: %g, want %g", i, d.Limit, limit)
				return false
			}
		}
		return true
	})
}

// window returns the samples present from back steps before step i through it.
func window(used series.Series, i, back int) []float64 {
	return slices.DeleteFunc(slices.Clone(used.Values[max(0, i-back):i+1]), math.IsNaN)
}

func TestStaticNeverMoves(t *testing.T) {
	used := generate(day, time.Hour, steady(500))
	used.Values[3], used.Values[20] = 1000*mebibyte, 5000*mebibyte
	for _, c := range []struct{ inForce, want float64 }{{0, 1150}, {700, 700}} {
		o := simulate(t, Simulation{Policy: "static"}, Workload{Used: used, Split: 10, Limit: c.inForce * mebibyte})
		requireMebibytes(t, "the limit", o.MeanLimit, c.want, c.want+0.001)
		if o.Changes != 0 || !slices.Equal(o.Kills, []int{10}) {
			t.Errorf("%d resizes, kills at %v", o.Changes, o.Kills)
		}
	}
}

func TestOracleHasNeitherSlackNorKills(t *testing.T) {
	o := simulate(t, Simulation{Policy: "oracle"}, Workload{Used: generate(3*day, Slot, erratic(1)), Split: 100})
	if len(o.Kills) > 0 || o.MeanSlack > 1 || o.MeanLimit < mebibyte {
		t.Errorf("%d kills, slack %g, limit %g", len(o.Kills), o.MeanSlack, o.MeanLimit)
	}
}

func TestMarginScalesTheLimit(t *testing.T) {
	w := Workload{Used: generate(day, time.Hour, steady(1000)), Split: 5}
	for _, name := range []string{"vpa", "krr", "static"} {
		usual := simulate(t, Simulation{Policy: name}, w)
		double := simulate(t, Simulation{Policy: name, Settings: settings.Text{"margin": "2.3"}}, w)
		if math.Abs(double.MeanLimit-2*usual.MeanLimit) > 2 {
			t.Errorf("%s: %g and %g", name, usual.MeanLimit, double.MeanLimit)
		}
	}
}
