package trainer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// everyModel runs test for each model with its defaults, and for settings that take other paths.
func everyModel(t *testing.T, test func(*testing.T, Options)) {
	for _, spec := range append(Models(),
		"arima log=true", "arima order=aic", "arima p=0 d=0 q=0", "dglm lags=3",
		"bilstm variant=zhu units=8 epochs=40 rate=0.01 relative=false",
		"lstm layers=2 units=8 dropout=0.2 loss=mae candlestick=true rate=0.01",
		"forest trees=10 relative=false candlestick=true scaling=robust search=2",
		"linear signals=memory candlestick=true scaling=none", "svr relative=true window=5",
	) {
		t.Run(spec, func(t *testing.T) {
			t.Parallel()
			test(t, optionsFrom(spec))
		})
	}
}

func optionsFrom(spec string) Options {
	words := strings.Fields(spec)
	o := Options{Model: words[0], Settings: settings.Text{}}
	for _, pair := range words[1:] {
		name, value, _ := strings.Cut(pair, "=")
		o.Settings[name] = value
	}
	return o
}

// generatedFrame has a load for each hour, and a memory that follows it.
func generatedFrame(steps int, load func(i int) float64) series.Frame {
	f := series.Frame{
		Grid:    series.Grid{Start: time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), Step: time.Hour},
		Signals: []series.Signal{series.Load, series.Memory}, Columns: make([][]float64, 2),
	}
	for i := range steps {
		v := load(i)
		f.Columns[0], f.Columns[1] = append(f.Columns[0], v), append(f.Columns[1], 1e6*v)
	}
	return f
}

// dailyWave is between 50 and 150, with noise of deviation 2.
func dailyWave(i int) float64 {
	return 100 + 50*math.Sin(2*math.Pi*float64(i)/24) + 2*rand.New(rand.NewPCG(uint64(i), 7)).NormFloat64()
}

func mustFit(t *testing.T, history series.Frame, o Options) *forecast.Trained {
	t.Helper()
	trained, err := Fit(t.Context(), history, o)
	if err != nil {
		t.Fatal(err)
	}
	return trained
}

// forecastsOver returns the means and 90th percentiles from each step after the training.
func forecastsOver(trained *forecast.Trained, history series.Frame) (means, highs []float64) {
	f := trained.NewForecaster()
	for i := history.Index(trained.Through()) + 1; i < history.Len(); i++ {
		f.Observe(history.Time(i), history.Row(i, nil)...)
		for h, mean := range f.Forecast().Mean {
			means, highs = append(means, mean), append(highs, f.Forecast().Quantile(h, 0.9))
		}
	}
	return means, highs
}

func TestEveryModelForecastsAFlatSeriesAsItIs(t *testing.T) {
	everyModel(t, func(t *testing.T, o Options) {
		for _, level := range []float64{0, 0.003, 42, 3e10} {
			history := generatedFrame(330, func(int) float64 { return level })
			means, highs := forecastsOver(mustFit(t, history.Slice(0, 300), o), history)
			for _, got := range append(means, highs...) {
				if !(math.Abs(got-level) <= 0.005*level+1e-9) {
					t.Fatalf("a flat %v is forecast as %v", level, got)
				}
			}
		}
	})
}

func TestEveryModelIsSaneOrRefusesOnAwkwardSeries(t *testing.T) {
	unless := func(missing func(i int) bool) func(int) float64 {
		return func(i int) float64 {
			if missing(i) {
				return series.Missing()
			}
			return dailyWave(i)
		}
	}
	cases := []struct {
		name      string
		trained   int
		mayRefuse bool
		load      func(int) float64
	}{
		{"too short", MinSamples - 1, true, dailyWave},
		{"short", MinSamples, false, dailyWave},
		{"long gaps", 500, false, unless(func(i int) bool { return i < 20 || i%200 > 140 })},
		{"a gap at the end", 400, false, unless(func(i int) bool { return i > 350 && i < 420 })},
		{"scattered gaps", 400, true, unless(func(i int) bool { return i*i%7 == 2 })},
		{"every other step", 400, true, unless(func(i int) bool { return i%2 == 1 })},
		{"lone samples", 5000, true, unless(func(i int) bool { return i%40 != 0 })},
		{"rare bursts", 400, false, func(i int) float64 { return 150 * float64(i*i%53/52) }},
		{"waking up", 300, false, func(i int) float64 { return dailyWave(i) * float64(min(1, i/310)) }},
		{"falling silent", 300, false, func(i int) float64 { return dailyWave(i) * float64(1-min(1, i/310)) }},
	}
	everyModel(t, func(t *testing.T, o Options) {
		for _, c := range cases {
			history := generatedFrame(c.trained+60, c.load)
			trained, err := Fit(t.Context(), history.Slice(0, c.trained), o)
			if c.mayRefuse && errors.Is(err, ErrTooShort) {
				continue
			}
			if err != nil || c.trained < MinSamples {
				t.Fatalf("%s: error %v", c.name, err)
			}
			// The forecaster would hide a NaN, so the model is asked directly.
			p, means := trained.Model.NewPredictor(trained.Shape()), make([]float64, trained.Horizon)
			for i := range history.Len() {
				p.Observe(history.Time(i), history.Row(i, nil))
				if p.Predict(means); i >= c.trained && !(slices.Max(means) < 2000 && slices.Min(means) > -2000) {
					t.Fatalf("%s: step %d gives %v, for loads up to 150", c.name, i, means)
				}
			}
			if means, highs := forecastsOver(trained, history); !(slices.Min(append(means, highs...)) >= 0) {
				t.Errorf("%s: a forecast is negative or NaN", c.name)
			}
		}
	})
}

func TestEveryModelOnAWave(t *testing.T) {
	history := generatedFrame(900, dailyWave)
	everyModel(t, func(t *testing.T, o Options) {
		trained := mustFit(t, history.Slice(0, 700), o)
		means, highs := forecastsOver(trained, history)
		stored, err := trained.Encode()
		if err != nil {
			t.Fatal(err)
		}
		t.Run("is calibrated", func(t *testing.T) {
			if got := forecast.Score(trained, history, trained.Through()); got.Coverage < 0.8 || got.Coverage > 0.98 {
				t.Errorf("the 90th percentile covers %.3f", got.Coverage)
			}
		})
		t.Run("learns", func(t *testing.T) {
			blind := o.Model == "naive" || o.Model == "dglm" || o.Settings["q"] == "0"
			if got := trained.Validation; !blind && !(got.RMSE < 0.5*got.LastValueRMSE) {
				t.Errorf("RMSE %.1f, where the last value gives %.1f", got.RMSE, got.LastValueRMSE)
			}
		})
		t.Run("survives a save and load exactly", func(t *testing.T) {
			loaded, err := forecast.Decode(stored)
			if err != nil {
				t.Fatal(err)
			}
			if loadedMeans, loadedHighs := forecastsOver(loaded, history); !slices.Equal(loadedMeans, means) || !slices.Equal(loadedHighs, highs) {
				t.Error("the loaded model forecasts differently")
			}
		})
		t.Run("is the same on any cores", func(t *testing.T) {
			o.Workers = 3
			if again, _ := mustFit(t, history.Slice(0, 700), o).Encode(); !bytes.Equal(again, stored) {
				t.Error("a second fit differs")
			}
		})
		t.Run("is refused or harmless when damaged", func(t *testing.T) {
			if refusedWhenDamaged(trained, history) == 0 {
				t.Error("no damage was noticed")
			}
		})
	})
}

// refusedWhenDamaged changes single bytes of a stored model. Whatever still loads must not panic.
func refusedWhenDamaged(trained *forecast.Trained, history series.Frame) (refused int) {
	stored, _ := trained.Model.MarshalCBOR()
	random, shape := rand.New(rand.NewPCG(1, 1)), trained.Shape()
	for range min(300, 20+3_000_000/len(stored)) {
		changed, at := slices.Clone(stored), random.IntN(min(len(stored), 200))
		if random.IntN(2) == 0 {
			at = len(stored) - 1 - at
		}
		changed[at] ^= 1 << random.IntN(8)
		var m model.Any
		if m.UnmarshalCBOR(changed) != nil || m.Validate(shape) != nil {
			refused++
			continue
		}
		p := m.NewPredictor(shape)
		p.Observe(history.Start, history.Row(0, nil))
		p.Predict(make([]float64, shape.Horizon))
	}
	return refused
}

// Allocations are counted for the whole process, so nothing here runs in parallel.
func TestNoModelAllocatesToForecast(t *testing.T) {
	history := generatedFrame(400, dailyWave)
	for _, spec := range append(Models(), "ensemble select=false", "forest candlestick=true", "arima log=true") {
		f, i := mustFit(t, history.Slice(0, 200), optionsFrom(spec)).NewForecaster(), 200
		row := make([]float64, 2)
		allocations := testing.AllocsPerRun(100, func() {
			f.Observe(history.Time(i), history.Row(i, row)...)
			f.Forecast().Peak(DefaultHorizon, 0.99)
			i++
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times a forecast", spec, allocations)
		}
	}
}

func TestEveryModelIsUsableWhenItsBudgetHasEnded(t *testing.T) {
	history := generatedFrame(320, dailyWave)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	everyModel(t, func(t *testing.T, o Options) {
		trained, err := Fit(ctx, history.Slice(0, 300), o)
		if err != nil {
			t.Fatal(err)
		}
		if means, _ := forecastsOver(trained, history); !(slices.Min(means) > 10 && slices.Max(means) < 300) {
			t.Errorf("forecasts from %v to %v, for loads from 50 to 150", slices.Min(means), slices.Max(means))
		}
	})
}

func TestASettingOutOfRangeIsNamedBeforeAnyFit(t *testing.T) {
	for _, spec := range []string{
		"lstm units=0", "bilstm variant=other", "lstm dropout=NaN", "forest trees=x", "forest signals=memory+memory",
		"svr gamma=-1", "arima d=3", "dglm rho=0", "linear window=513", "ensemble members=ensemble", "ensemble svr.c=0",
	} {
		o := optionsFrom(spec)
		for name, value := range o.Settings {
			if err := o.Check(); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%s=%q", name, value)) {
				t.Errorf("%s: error %v", spec, err)
			}
		}
	}
}
