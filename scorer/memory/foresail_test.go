package memory

import (
	"math"
	"math/rand"
	"testing"
	"testing/quick"
	"time"
	_ "time/tzdata"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

func TestMemoryIsBackBeforeMondaysLoad(t *testing.T) {
	office := func(t time.Time) float64 {
		if weekday := t.Weekday(); weekday != time.Saturday && weekday != time.Sunday && t.Hour() >= 8 && t.Hour() < 18 {
			return 2000
		}
		return 400
	}
	for _, step := range []time.Duration{15 * time.Second, time.Minute, Slot, time.Hour} {
		for _, days := range []time.Duration{5, 12, 19} { // of history, up to a Saturday
			used := generate((days+3)*day, step, office)
			o := simulate(t, Simulation{}, Workload{Used: used, Split: int(days * day / step)})
			if len(o.Kills) > 0 {
				t.Errorf("step %s, %d days: killed at %s", step, days, o.Limit.Time(o.Kills[0]))
			}
			requireMebibytes(t, "Sunday noon's request", o.Request.Values[36*time.Hour/step], 400, 500)
			requireMebibytes(t, "the request just before Monday's load", o.Request.Values[56*time.Hour/step-1], 2000, 2500)
		}
	}
}

func TestARestartWithNoStateKeepsTheLimit(t *testing.T) {
	policy := newPolicy(t, "", Config{Step: time.Minute})
	at := func(minute int) Decision {
		return policy.Decide(Observation{Time: monday.Add(time.Duration(minute) * time.Minute), Used: 300 * mebibyte, Limit: 2 * gibibyte})
	}
	for minute := range 23 * 60 {
		if d := at(minute); d.Limit != 2*gibibyte || d.Reason != ReasonLearning {
			t.Fatalf("after %d minutes: %+v", minute, d)
		}
	}
	if d := at(30 * 24 * 60); d.Limit != 2*gibibyte {
		t.Errorf("time without samples counted as history: %+v", d)
	}
	for minute := range 24 * 60 {
		at(30*24*60 + minute)
	}
	requireMebibytes(t, "the limit after a whole day", at(31*24*60).Limit, 360, 600)
}

func TestKilledBeforeAnySampleRaisesFromTheLimit(t *testing.T) {
	policy := newPolicy(t, "", Config{Step: time.Minute})
	d := policy.Decide(Observation{Time: monday, Used: series.Missing(), Limit: 256 * mebibyte, Killed: true})
	requireMebibytes(t, "the limit", d.Limit, 384, 768)
	requireMebibytes(t, "the request", d.Request, 256, d.Limit/mebibyte)
	if d.Reason != ReasonKilled {
		t.Errorf("the reason is %s", d.Reason)
	}

	jump := generate(time.Hour, time.Minute, steady(4000))
	jump.Values[0] = 200 * mebibyte
	if o := simulate(t, Simulation{}, Workload{Used: jump}); len(o.Kills) == 0 || len(o.Kills) > 6 {
		t.Errorf("a twentyfold need took %d kills to find", len(o.Kills))
	}
	capped := simulate(t, Simulation{}, Workload{Used: jump, Max: gibibyte})
	requireMebibytes(t, "the capped limit", capped.Limit.Values[59], 1024, 1024)
}

func TestNeverBelowUsagePlusHeadroom(t *testing.T) {
	for _, late := range []time.Duration{0, time.Minute, -day} { // on a slot's edge, within one, and with the clock set back
		policy, next := warmed(t, "", generate(14*day+late.Abs()%Slot, time.Minute, steady(400)))
		d := policy.Decide(Observation{Time: next.Add(late), Used: 700 * mebibyte})
		requireMebibytes(t, "the limit", d.Limit, Headroom*700, 1400)
		requireMebibytes(t, "the request", d.Request, 700, 800)
	}
}

func TestHeadroomHoldsOnAnyUsageUnderAnyWeights(t *testing.T) {
	forAll(t, 20, func(seed uint64) bool {
		model := &Model{Weights: BuiltIn()}
		for a := range model.Weights {
			model.Weights[a][(seed+uint64(a))%Features] = float64(seed%2001) - 1000
		}
		used := generate(3*day, []time.Duration{time.Minute, Slot, 7 * time.Minute}[seed%3], erratic(seed))
		policy := newPolicy(t, "", Config{Step: used.Step, Model: model})
		for i, bytes := range used.Values {
			d := policy.Decide(History{Used: used}.At(i))
			if series.Present(bytes) && !(d.Request >= bytes && d.Limit >= Headroom*bytes && d.Limit < maxBytes) {
				t.Logf("step %d: %+v on usage %g", i, d, bytes)
				return false
			}
		}
		return true
	})
}

func TestRecurringPeaksAreCoveredHoweverLarge(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for name, runs := range map[string]func(local time.Time) bool{
		"weekly":                   func(local time.Time) bool { return local.Weekday() == time.Wednesday },
		"daily, for just two days": func(local time.Time) bool { return !local.Before(monday.Add(18 * day)) },
	} {
		// The clocks change on day 20, the first to be decided on.
		used := generate(28*day, time.Minute, func(t time.Time) float64 {
			if local := t.In(berlin); runs(local) && local.Hour() == 9 && local.Minute() < 10 {
				return 30000
			}
			return 300
		})
		w := Workload{Used: used, Split: 20 * 24 * 60}
		if o := simulate(t, Simulation{Zone: berlin}, w); len(o.Kills) > 0 {
			t.Errorf("%s: killed at %s", name, o.Limit.Time(o.Kills[0]))
		}
		if o := simulate(t, Simulation{}, w); len(o.Kills) == 0 {
			t.Errorf("%s: the time zone made no difference, so it was not tested", name)
		}
	}
}

func TestALeakIsFollowedWithoutAKill(t *testing.T) {
	leak := generate(5*day, time.Minute, func(t time.Time) float64 { return 200 + 100*t.Sub(monday).Hours() })
	if o := simulate(t, Simulation{}, Workload{Used: leak, Split: 60}); len(o.Kills) > 0 || o.Changes > 100 {
		t.Errorf("%d kills and %d resizes", len(o.Kills), o.Changes)
	}
}

func TestSteadyUsageIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ used, least, most float64 }{{0, 32, 64}, {20, 52, 64}, {450, 540, 800}, {64000, 76800, 100000}} {
		o := simulate(t, Simulation{}, Workload{Used: generate(6*day, time.Minute, steady(c.used)), Split: 2 * 24 * 60})
		requireMebibytes(t, "the mean limit", o.MeanLimit, c.least, c.most)
		requireMebibytes(t, "the mean request", o.MeanRequest, c.used, 1.11*c.used+2)
		if o.Changes > 1 {
			t.Errorf("%g MiB: %d resizes", c.used, o.Changes)
		}
	}
}

func TestMemoryIsGivenBackAfterUsageFalls(t *testing.T) {
	used := generate(20*day, Slot, steady(500))
	copy(used.Values, generate(3*day, Slot, steady(8000)).Values)
	o := simulate(t, Simulation{}, Workload{Used: used, Split: 288})
	requireMebibytes(t, "the limit a day later", o.Limit.Values[3*288], 6400, 16000)
	requireMebibytes(t, "the last limit", o.Limit.Values[19*288-1], 600, 900)
	requireMebibytes(t, "the last request", o.Request.Values[19*288-1], 500, 560)
}

func TestSettingsTradeAsTheySay(t *testing.T) {
	w := Workload{Used: generate(10*day, Slot, erratic(3)), Split: 2 * 288}
	with := func(key, value string) Outcome {
		return simulate(t, Simulation{Settings: settings.Text{key: value}}, w)
	}
	if bold, careful := with("caution", "0.1"), with("caution", "10"); !(bold.MeanLimit < careful.MeanLimit && len(bold.Kills) > len(careful.Kills)) {
		t.Errorf("caution: limits %g and %g, kills %d and %d", bold.MeanLimit, careful.MeanLimit, len(bold.Kills), len(careful.Kills))
	}
	if eager, calm := with("calm", "0"), with("calm", "20"); eager.Changes < 2*calm.Changes {
		t.Errorf("calm: %d and %d resizes", eager.Changes, calm.Changes)
	}
	w.Limit = 1 << 45
	requireMebibytes(t, "the limit while learning", with("learn", "240h").Limit.Values[7*288], 1<<25, math.Inf(1))
}

func TestAModelsPastWarmsThePolicy(t *testing.T) {
	used := generate(10*day, Slot, steady(500))
	used.Values[288] = 9000 * mebibyte
	model := &Model{Weights: BuiltIn(), Through: used.End(), Pasts: map[string]*Past{"shop/app": pastOf(used)}}
	now := Observation{Time: used.End().Add(Slot), Used: 500 * mebibyte, Limit: 16 * gibibyte}

	policy := newPolicy(t, "", Config{Step: Slot, Model: model, Name: Name("shop", "app")})
	policy.Warm(History{Used: used}) // which it already holds, and must not take for new
	requireMebibytes(t, "the limit", policy.Decide(now).Limit, 600, 1000)
	if d := newPolicy(t, "", Config{Step: Slot, Model: model, Name: Name("shop", "app")}).Decide(now); d.Reason != ReasonForecast {
		t.Errorf("with its past: %+v", d)
	}
	if d := newPolicy(t, "", Config{Step: Slot, Model: model, Name: Name("shop", "proxy")}).Decide(now); d.Reason != ReasonLearning {
		t.Errorf("with another's past: %+v", d)
	}
}

func forAll(t *testing.T, count int, property func(seed uint64) bool) {
	t.Helper()
	if err := quick.Check(property, &quick.Config{MaxCount: count, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func BenchmarkDecideEachMinute(b *testing.B) {
	used := generate(14*day, time.Minute, erratic(1))
	policy, next := warmed(b, "", used)
	for i := 0; b.Loop(); i++ {
		policy.Decide(Observation{Time: next.Add(time.Duration(i) * time.Minute), Used: used.Values[i%len(used.Values)]})
	}
}
