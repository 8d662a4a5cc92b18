package measure

import (
	"encoding/json"
	"math"
	"testing"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-3*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The expected values are scikit-learn's.
func TestAccuracy(t *testing.T) {
	var means Errors
	high := Quantiles{Level: 0.9}
	forecasts := []float64{2.5, 5.5, 4, 8, 7}
	for i, actual := range []float64{3, 5, 2.5, 7, 10} {
		means.Add(actual, forecasts[i])
		high.Add(actual, forecasts[i])
	}
	got := means.Accuracy()
	near(t, "MSE", float64(got.MSE), 2.55)
	near(t, "RMSE", float64(got.RMSE), math.Sqrt(2.55))
	near(t, "MAE", float64(got.MAE), 1.3)
	near(t, "MAPE", float64(got.MAPE), 26.19048)
	near(t, "R2", float64(got.R2), 0.6644737)
	near(t, "pinball", float64(high.Calibration().Pinball), 0.69)
	near(t, "coverage", float64(high.Calibration().Coverage), 0.6)
}

func TestUndefinedMeasuresAreNull(t *testing.T) {
	var zeros Errors
	zeros.Add(0, 1)
	got, err := json.Marshal(zeros.Accuracy())
	if want := `{"count":1,"mse":1,"rmse":1,"mae":1,"mape":null,"r2":null}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestElasticity(t *testing.T) {
	var steps Provisioning
	for _, step := range [][2]int{{4, 2}, {4, 4}, {2, 3}, {0, 1}} {
		steps.Add(step[0], step[1])
	}
	if got, want := steps.Elasticity(), (Elasticity{Under: 12.5, Over: 37.5, UnderTime: 25, OverTime: 50}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// The values are from Table 6 of Dang-Quang and Yoo.
func TestSpeedup(t *testing.T) {
	noScaling := Elasticity{Under: 0.189, Over: 593.775, UnderTime: 2.2, OverTime: 97.6}
	biLSTM := Elasticity{Under: 0.964, Over: 1.287, UnderTime: 29.8, OverTime: 42.8}
	near(t, "speed-up", float64(biLSTM.Speedup(noScaling)), 1.974)
	if got := (Elasticity{Over: 900, OverTime: 100}).Speedup(noScaling); got.Defined() {
		t.Errorf("never being short must not hide any surplus, but the speed-up is %v", got)
	}
}

func TestFrontier(t *testing.T) {
	frontier := NewFrontier([]Point{{9, 0.001}, {2, 0.3}, {1, 0.5}, {3, 0.02}, {4, 0.03}, {6, 0.004}, {3, 0.4}})
	for cost, shortfall := range map[float64]float64{0.5: 0.5, 2: 0.1, 5: 0.0068399, 12: 0.001} {
		near(t, "shortfall", frontier.ShortfallAt(cost), shortfall)
		near(t, "cost", frontier.CostAt(shortfall), min(max(cost, 1), 9))
	}
}
