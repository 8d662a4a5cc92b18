package replicas

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
)

// minutely drives the default policy, with replicas of capacity 10 that take two minutes to start.
type minutely struct {
	Situation
	policy Policy
}

func newMinutely(t *testing.T, replicas int) *minutely {
	policy, err := New(DefaultPolicy, Config{})
	if err != nil {
		t.Fatal(err)
	}
	limits := Limits{Step: time.Minute, Startup: 2 * time.Minute, Capacity: 10, Min: 1, Max: 100, ServiceLevel: DefaultServiceLevel}
	return &minutely{Situation{Limits: limits, Time: time.Unix(0, 0), Current: replicas, Ready: replicas}, policy}
}

func (m *minutely) see(load float64, coming ...float64) Decision {
	m.Time, m.Load, m.Forecast = m.Time.Add(m.Step), load, nil
	if len(coming) > 0 {
		m.Forecast = forecast.Certain(m.Time, m.Step, coming...)
	}
	d := m.policy.Decide(m.Situation)
	m.Current = d.Replicas
	return d
}

func expectDecision(t *testing.T, got Decision, replicas int, reason Reason) {
	t.Helper()
	if got.Replicas != replicas || got.Reason != reason {
		t.Errorf("got %d (%s), want %d (%s)", got.Replicas, got.Reason, replicas, reason)
	}
}

func TestForesailStartsReplicasJustInTimeAndLetsThemGoLate(t *testing.T) {
	m := newMinutely(t, 2)
	expectDecision(t, m.see(20, 20, 20, 20, 90), 2, ReasonForecast)
	expectDecision(t, m.see(20, 20, 20, 90, 20), 9, ReasonForecast)
	expectDecision(t, m.see(20, 20, 20, 20, 20), 9, ReasonHolding)
	expectDecision(t, m.see(20, 20, 20, 20, 20), 9, ReasonHolding)
	expectDecision(t, m.see(20, 20, 20, 20, 20), 2, ReasonForecast)
}

func TestForesailReactsWithoutAForecastAndHoldsWithoutLoad(t *testing.T) {
	m := newMinutely(t, 20)
	expectDecision(t, m.see(series.Missing(), 10), 20, ReasonNoMetrics)
	expectDecision(t, m.see(69), 10, ReasonReactive)
	expectDecision(t, m.see(0), 10, ReasonHolding)
}

func TestForesailOverrulesAForecastThatDeniesAnOverload(t *testing.T) {
	m := newMinutely(t, 2)
	m.see(80, 20)
	expectDecision(t, m.see(80, 20), 2, ReasonForecast)
	expectDecision(t, m.see(80, 20), 10, ReasonOverloaded)
}

func TestForesailTakesErrorsForOverloadOnlyOnFullReplicas(t *testing.T) {
	for load, want := range map[float64]int{95: 15, 30: 3} {
		m := newMinutely(t, 10)
		m.Health = &Health{ErrorRate: 0.2}
		m.see(load, load)
		m.see(load, load)
		if got := m.see(load, load); got.Replicas != want {
			t.Errorf("at a load of %v: %+v, want %d", load, got, want)
		}
	}
}

func TestForesailTakesLessRiskWhileBehindItsServiceLevel(t *testing.T) {
	p, now := new(foresail), newMinutely(t, 1).Situation
	after := func(steps int, load float64) (risk float64) {
		for now.Load = load; steps > 0; steps-- {
			risk = p.risk(now)
		}
		return risk
	}
	if few, many, repaid := after(20, 11), after(200, 11), after(10_000, 5); few < 0.0099 || many > 0.001 || repaid != few {
		t.Errorf("the risk is %v after a few misses, %v after many, and %v once they are repaid", few, many, repaid)
	}
}

func TestForesailCoversAnyForecastWithinTheBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m := newMinutely(t, 5)
	for range 5000 {
		m.Ready = random.IntN(m.Current + 1)
		coming := 300 * random.ExpFloat64()
		if d := m.see(300*random.ExpFloat64(), coming); d.Replicas < max(m.Min, min(m.Max, m.Needed(coming))) || d.Replicas > m.Max {
			t.Fatalf("%+v for a forecast of %v", d, coming)
		}
	}
}
