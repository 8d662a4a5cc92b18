package replicas

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// paper drives a policy as the papers do: one-core pods of capacity 500 that start at once.
func paper(t *testing.T, name string, config Config, replicas int) *minutely {
	t.Helper()
	m := newMinutely(t, replicas)
	var err error
	if m.policy, err = New(name, config); err != nil {
		t.Fatal(err)
	}
	health := unknownHealth
	health.CPURequest, health.CPUAtStart, health.ErrorRate = 1, 1, 0
	m.Startup, m.Capacity, m.Health = 0, 500, &health
	return m
}

func with(pairs ...string) Config {
	config := Config{Settings: settings.Text{}}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		config.Settings[name] = value
	}
	return config
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// Dang-Quang and Yoo's settings: 500 requests a pod, at least 10 pods, 60% removed.
func TestRRSRemovesPartOfTheSurplus(t *testing.T) {
	m := paper(t, "rrs", Config{}, 12)
	m.Min = 10
	expectDecision(t, m.see(6000, 14_800), 30, ReasonForecast)
	expectDecision(t, m.see(14_800, 2000), 18, ReasonForecast) // 30 − (30 − 10) × 0.6
	expectDecision(t, m.see(2000, 2000), 14, ReasonForecast)   // 18 − ⌊8 × 0.6⌋
	m.Step = 30 * time.Second
	expectDecision(t, m.see(2000, 9000), 14, ReasonHolding)
	expectDecision(t, m.see(2000, 9000), 18, ReasonForecast)
}

func TestGridRaisesAFallingForecastToTheNextLine(t *testing.T) {
	// The window opens at 3000, and has a low of 1000, a high of 6000 and a close of 5000.
	for forecast, want := range map[float64]int{400: 2, 1100: 6, 3100: 10, 5400: 11, 9000: 18} {
		m := paper(t, "grid", with("window=4"), 1)
		for _, load := range []float64{1500, 3000, 1000, 6000} {
			m.see(load)
		}
		expectDecision(t, m.see(5000, forecast), want, ReasonForecast)
	}
}

func TestGridWithACooldownWaitsForTheFallToLast(t *testing.T) {
	m := paper(t, "grid", with("window=1", "cooldown=60s"), 10)
	expectDecision(t, m.see(5000, 5000), 10, ReasonForecast)
	expectDecision(t, m.see(1000, 1000), 10, ReasonHolding)
	expectDecision(t, m.see(1000, 1000), 2, ReasonForecast)
}

func TestUtilizationFollowsEquation5(t *testing.T) {
	// Four pods at 50% of a target of 50%: CPU goes with the forecast.
	for forecast, want := range map[float64]int{1090: 4, 910: 4, 1120: 5, 2000: 8, 700: 3} {
		m := paper(t, "utilization", with("target=0.5"), 4)
		m.Health.CPUUsed = 2
		expectDecision(t, m.see(1000, forecast), want, ReasonForecast)
	}
}

func TestUtilizationSizesMemoryFirstByAlgorithm2(t *testing.T) {
	for _, c := range []struct {
		used, limit, want float64
		replicas          int
	}{{85e6, 100e6, 115e6, 4}, {60e6, 100e6, 100e6, 1}, {30e6, 100e6, 45e6, 1}, {1e6, 30e6, 20e6, 1}} {
		m := paper(t, "utilization", Config{}, 4)
		m.Health.CPUUsed, m.Health.MemoryUsed, m.Health.MemoryLimit = 0.5, c.used, c.limit
		d := m.see(250)
		expectNear(t, "the limit", d.MemoryLimit, c.want, 1)
		expectNear(t, "the count", float64(d.Replicas), float64(c.replicas), 0)
	}
}

func TestCapacityFitRecoversEquation8(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, truth := range []capacityModel{{2000, 0.93, -150}, {500, 1, 0}} {
		var fit capacityFit
		for range 700 {
			pods, load := 1+random.IntN(8), 500+4000*random.Float64()
			fit.observe(load*(1+0.01*random.NormFloat64()), truth.cores(load, pods), pods)
		}
		expectNear(t, "a", fit.model.a, truth.a, 0.02*truth.a)
		expectNear(t, "b", fit.model.b, truth.b, 0.003)
		expectNear(t, "c", fit.model.c, truth.c, 20)
	}
}

func TestHybridTakesTheLeastCPUInAll(t *testing.T) {
	// 3000 = 1000 × cores × 0.9^pods − 100. Two pods would need 1.91 cores each, and four 4.72 in all.
	m := paper(t, "hybrid", with("a=1000", "b=0.9", "c=-100", "target=1", "max-cpu=1.5"), 8)
	m.Capacity, m.Health.CPUUsed = 1000, 1
	d := m.see(400, 3000)
	expectDecision(t, d, 3, ReasonForecast)
	expectNear(t, "the cores", d.CPU, 1.42, 1e-9)
}

func TestHybridGrowsReadyPodsWhileOthersStart(t *testing.T) {
	m := paper(t, "hybrid", Config{}, 2)
	m.Startup, m.Health.CPUUsed = 2*time.Minute, 1.6
	d := m.see(800, 1200, 1600, 1600)
	expectDecision(t, d, 4, ReasonForecast)
	expectNear(t, "the cores", d.CPU, 1.5, 1e-9)
	m.Health.CPUCeiling = 1
	expectNear(t, "the cores under a ceiling", m.see(800, 1200, 1600, 1600).CPU, 1, 0)
}

func TestHybridCompensatesByEquation7(t *testing.T) {
	m := paper(t, "hybrid", with("overload-for=2m"), 5)
	m.Health.CPUUsed, m.Health.ErrorRate = 4, 0.2
	total := func(d Decision) float64 { return float64(d.Replicas) * d.CPU }
	expectNear(t, "the forecast's need", total(m.see(1000, 400)), 1, 1e-9)
	expectNear(t, "the reactive need", total(m.see(1000, 400)), 4/0.8, 0.4)
	m.Ready = 8
	expectNear(t, "the latest load's need", total(m.see(3200, 400)), 3200/0.8/500, 0.4)
	m.Health.ErrorRate = 0
	expectDecision(t, m.see(400, 400), 1, ReasonForecast)
}

func TestLearnedPoliciesActOnThothsState(t *testing.T) {
	lesson, err := Lesson{Table: []Entry{
		{State: State{MemoryLow: true, Fold: 3, Replicas: 3}, Action: 1},
		{State: State{CPULow: true, MemoryLow: true, LatencyLow: true, Fold: 2, Replicas: 4}, Action: -1},
		{State: State{MemoryLow: true, Fold: 3, Replicas: 2}, Action: -1},
	}}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	m := paper(t, QLearning, Config{Learned: lesson}, 3)
	m.Health.CPUUsed, m.Health.Latency = 2.6, 0.4
	expectDecision(t, m.see(1300), 4, ReasonLearned)
	m.Ready, m.Health.CPUUsed, m.Health.Latency = 4, 1.2, 0.1
	expectDecision(t, m.see(600), 3, ReasonLearned)
	expectDecision(t, m.see(7000), 20, ReasonReactive)
	m.Current, m.Ready, m.Health.Latency = 2, 2, 2
	expectDecision(t, m.see(1300), 3, ReasonLearned) // overloaded, whatever the table says

	for _, learned := range [][]byte{lesson, lesson[:5]} {
		if _, err := New(Neural, Config{Learned: learned}); err == nil {
			t.Error("neural took what it did not learn")
		}
	}
}

func TestPoliciesNameWhatTheyLack(t *testing.T) {
	for name, want := range map[string]rules.Measure{"hybrid": rules.Errors, "rules": rules.Latency, QLearning: rules.Latency, Neural: rules.Latency} {
		m := paper(t, name, Config{}, 9)
		if err := CheckNeeds(m.policy, rules.CPU); err == nil || !strings.HasSuffix(err.Error(), "needs the signal "+string(want)) {
			t.Errorf("%s: %v", name, err)
		}
		m.Health.CPUUsed, m.Health.ErrorRate = 0.1, series.Missing()
		if d := m.see(50); d.Replicas != 9 || d.CPU != 0 && d.CPU < 1 {
			t.Errorf("%s went down to %+v without %s", name, d, want)
		}
	}
}

func TestEveryPolicyStaysInsideTheGuards(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	wild := func(scale float64) float64 {
		return []float64{0, series.Missing(), 1e300, scale * random.Float64(), scale * random.Float64(), scale}[random.IntN(6)]
	}
	for _, name := range Names() {
		m := paper(t, name, Config{}, 5)
		m.Min, m.Max = 2, 40
		for range 3000 {
			m.Ready = random.IntN(m.Current + 1)
			*m.Health = Health{CPUUsed: wild(20), CPURequest: 1, MemoryUsed: wild(1e9), MemoryLimit: 1e9, Latency: wild(1), ErrorRate: wild(0.1)}
			before, load := m.Current, wild(9000)
			d := m.see(load, 9000*random.Float64())
			if d.Replicas < 2 || d.Replicas > 40 || !(d.CPU == 0 || d.CPU >= 0.25 && d.CPU <= 2) || !series.Present(load) && d.Replicas != before {
				t.Fatalf("%s decided %+v from %d replicas, at a load of %v and %+v", name, d, before, load, *m.Health)
			}
		}
	}
}
