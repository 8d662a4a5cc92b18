package trainer

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
)

func TestQualityIsOneLessMAPEWithGuards(t *testing.T) {
	for name, c := range map[string]struct {
		actual, forecasts []float64
		want              float64
	}{
		"plain":            {[]float64{100, 200}, []float64{110, 140}, 0.8},
		"zeros":            {[]float64{0, 0, 0, 10}, []float64{0, 0, 3, 10}, 0.75},
		"one wild miss":    {[]float64{1, 1}, []float64{1, 1000}, 0.5},
		"nothing but wild": {[]float64{1, 1}, []float64{math.NaN(), 1000}, leastQuality},
	} {
		if got := quality(c.actual, c.forecasts); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestMembersAreTakenByQualityOverTimeWithinTheBudget(t *testing.T) {
	actual := []float64{100}
	candidate := func(name string, forecast float64, cost time.Duration) member {
		forecasts := []float64{forecast}
		return member{model.Candidate{Name: name, Quality: quality(actual, forecasts), Cost: cost}, &model.Naive{}, forecasts}
	}
	for _, c := range []struct {
		budget   time.Duration
		selected bool
		want     map[string]float64
	}{
		{1, true, map[string]float64{"high": 1}},
		{3, true, map[string]float64{"high": 0.8 / 1.7, "low": 0.9 / 1.7}},
		{10, true, map[string]float64{"slow": 1}},
		{10, false, map[string]float64{"high": 0.8 / 1.7, "low": 0.9 / 1.7}},
		{0, false, map[string]float64{"high": 0.8 / 2.69, "low": 0.9 / 2.69, "slow": 0.99 / 2.69}},
	} {
		f := ensembleFitter{budget: c.budget, selected: c.selected}
		m, err := f.choose([]member{candidate("slow", 101, 10), candidate("low", 90, 2), candidate("high", 120, 1)}, actual)
		if err != nil {
			t.Fatal(err)
		}
		e := m.(*model.Ensemble)
		for _, got := range e.Candidates[:3] {
			if math.Abs(got.Weight-c.want[got.Name]) > 1e-12 || len(e.Members) != len(c.want) {
				t.Errorf("budget %d, select %t: %+v, want %v", c.budget, c.selected, e.Candidates, c.want)
			}
		}
	}
}

func TestABudgetLeavesOutSlowMembersOrIsRefused(t *testing.T) {
	history := generatedFrame(400, dailyWave)
	e := mustFit(t, history, optionsFrom("ensemble members=forest+linear+naive linear.window=3 budget=2us select=false")).Model.Model.(*model.Ensemble)
	if len(e.Members) != 2 || e.Lookback() != 3 {
		t.Errorf("a lookback of %d with %+v", e.Lookback(), e.Candidates)
	}
	for _, timing := range []string{"estimated", "measured"} {
		_, err := Fit(t.Context(), history, optionsFrom("ensemble members=forest budget=2ns timing="+timing))
		if err == nil || !strings.Contains(err.Error(), "the quickest, forest, takes") {
			t.Errorf("%s: error %v", timing, err)
		}
	}
}
