package explain_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/explain"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/trainer"
)

// generated has a CPU that is twice the network's input of two steps before, and a memory that is steady noise.
func generated(steps int) series.Frame {
	f := series.Frame{
		Grid:    series.Grid{Start: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), Step: time.Hour},
		Signals: []series.Signal{series.CPU, series.Memory, series.NetworkIn}, Columns: [][]float64{{30, 30}, {500, 500}, {15, 15}},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := 2; i < steps; i++ {
		for c, v := range []float64{2 * f.Columns[2][i-2], 500 + random.Float64(), 10 + 10*random.Float64()} {
			f.Columns[c] = append(f.Columns[c], v)
		}
	}
	return f
}

func fit(t *testing.T, history series.Frame, name string, s settings.Text) *forecast.Trained {
	t.Helper()
	trained, err := trainer.Fit(t.Context(), history, trainer.Options{Model: name, Settings: s})
	if err != nil {
		t.Fatal(err)
	}
	return trained
}

func explained(t *testing.T, trained *forecast.Trained, history series.Frame, ahead int) explain.Report {
	t.Helper()
	r, err := explain.Forecast(trained, history, ahead)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestContributionsAddUpToTheForecastOfEveryModel(t *testing.T) {
	history := generated(330)
	history.Columns[0][325] = series.Missing()
	variants := map[string]settings.Text{
		"arima": {"log": "true"}, "dglm": {"lags": "4"}, "forest": {"relative": "false", "candlestick": "true", "trees": "5"},
		"ensemble": {"select": "false"}, "linear": {"candlestick": "true"},
	}
	for _, name := range trainer.Models() {
		tries := []settings.Text{nil}
		if variants[name] != nil {
			tries = append(tries, variants[name])
		}
		for _, s := range tries {
			trained := fit(t, history.Slice(0, 300), name, s)
			live := trained.NewForecaster()
			for i := 300; i < history.Len(); i++ {
				live.Observe(history.Time(i), history.Row(i, nil)...)
			}
			for _, ahead := range []int{1, 3} {
				r, want := explained(t, trained, history, ahead), live.Forecast().Mean[ahead-1]
				if r.Mean != want || !(math.Abs(r.Total()-want) < 1e-6*want) || len(r.Contributions) == 0 {
					t.Errorf("%s %v, %d ahead: %v explained as %v by %d parts; the scaler would forecast %v", name, s, ahead, r.Mean, r.Total(), len(r.Contributions), want)
				}
			}
		}
	}
}

func TestTheTrueCauseComesFirst(t *testing.T) {
	history := generated(900)
	history.Columns[2][898] = 19.9
	for _, name := range []string{"forest", "linear"} {
		r := explained(t, fit(t, history, name, settings.Text{"signals": "memory+network-in", "relative": "false"}), history, 1)
		const cause = "network-in[t-1]"
		// Shuffling the only cause doubles the variance of the error, which takes R² from 1 to -1.
		if top := r.Importance.Features[0]; top.Name != cause || math.Abs(top.Score-2) > 0.5 || r.Importance.Signals[0].Name != "network-in" {
			t.Errorf("%s: importance %+v", name, r.Importance)
		}
		if top := r.Contributions[0]; top.Name != cause || math.Abs(top.Value-19.9) > 1e-4 || math.Abs(top.Effect-2*(19.9-15)) > 2.5 {
			t.Errorf("%s: the largest contribution is %+v", name, top)
		}
		if name != "forest" {
			continue
		}
		if !slices.ContainsFunc(r.Path, func(d model.Decision) bool { return d.Name == cause && d.Above && math.Abs(d.Threshold-15) < 1 }) {
			t.Errorf("the path %+v does not halve the cause", r.Path)
		}
		if r.Second.Signal != series.Memory || math.Abs(r.Second.Mean-500.5) > 0.5 {
			t.Errorf("the second output is %+v", r.Second)
		}
	}
}

func TestAForecastHeldAtZeroSaysSo(t *testing.T) {
	history := generated(200)
	for i := range history.Len() {
		history.Columns[0][i] = float64(200 - i)
	}
	r := explained(t, fit(t, history, "linear", nil), history, 5)
	if floor := r.Contributions[len(r.Contributions)-1]; r.Mean != 0 || floor.Name != "floor at zero" || math.Abs(floor.Effect-4) > 0.01 {
		t.Errorf("forecast %v, last contribution %+v", r.Mean, floor)
	}
}

func TestAHistoryThatDoesNotFitIsRefused(t *testing.T) {
	history := generated(200)
	trained, finer := fit(t, history, "naive", nil), history
	finer.Step /= 2
	for want, err := range map[string]error{"step of 1h": second(explain.Forecast(trained, finer, 1)), "not 6": second(explain.Forecast(trained, history, 6))} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	if r := explained(t, trained, history.Slice(0, 50), 1); !r.Origin.Equal(trained.Through()) || !slices.Contains(history.Columns[0][199:], r.Mean) {
		t.Errorf("a history older than the model changed its forecast: %+v", r)
	}
}

func second(_ explain.Report, err error) error { return err }
