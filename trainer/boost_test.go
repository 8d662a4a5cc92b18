package trainer

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
)

const fiveMinuteDay = 288

// generatedLoad is days of load at five-minute steps from 16 March 2026, with noise of deviation 1.
func generatedLoad(days int, load func(time.Time) float64) series.Series {
	random := rand.New(rand.NewPCG(1, 2))
	s := series.Series{Grid: series.Grid{Start: time.Date(2026, 3, 16, 0, 0, 0, 0, time.UTC), Step: 5 * time.Minute}}
	for i := range days * fiveMinuteDay {
		s.Values = append(s.Values, max(0, load(s.Time(i))+random.NormFloat64()))
	}
	return s
}

func morningPeak(zone *time.Location) func(time.Time) float64 {
	return func(t time.Time) float64 {
		if t.In(zone).Hour() == 9 {
			return 100
		}
		return 20
	}
}

// forecastAt fits the default model to the first days of s, and follows s up to origin.
func forecastAt(t *testing.T, s series.Series, days int, zone *time.Location, origin time.Time) *forecast.Forecast {
	t.Helper()
	trained, err := Fit(t.Context(), s.Slice(0, days*fiveMinuteDay).Frame(series.Load), Options{Horizon: 2, Zone: zone})
	if err != nil {
		t.Fatal(err)
	}
	f := trained.NewForecaster()
	for i := days * fiveMinuteDay; i <= s.Index(origin); i++ {
		f.Observe(s.Time(i), s.Values[i])
	}
	return f.Forecast()
}

func TestPeakStaysAtNineAcrossAClockChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// Summer time began at 02:00 on the 29th.
	f := forecastAt(t, generatedLoad(14, morningPeak(berlin)), 12, berlin, time.Date(2026, 3, 29, 8, 50, 0, 0, berlin))
	if math.Abs(f.Mean[0]-20) > 8 || math.Abs(f.Mean[1]-100) > 8 {
		t.Errorf("08:55 and 09:00 are forecast at %.0f, want 20 and 100", f.Mean)
	}
}

func TestPeakIsCoveredTheDayAfterAnOutage(t *testing.T) {
	for name, during := range map[string]float64{"no load": 0, "no metrics": series.Missing()} {
		s := generatedLoad(14, morningPeak(time.UTC))
		for i := 12*fiveMinuteDay + 60; i < 12*fiveMinuteDay+200; i++ {
			s.Values[i] = during
		}
		for _, days := range []int{12, 13} {
			f := forecastAt(t, s, days, time.UTC, time.Date(2026, 3, 29, 8, 50, 0, 0, time.UTC))
			if got := f.Peak(2, 0.99); got < 99 || got > 150 {
				t.Errorf("%s, trained on %d days: %.0f is provided for a peak of 100", name, days, got)
			}
		}
	}
}

func TestAChangeOfLevelIsFollowedWithinFifteenSteps(t *testing.T) {
	daily := func(t time.Time) float64 { return 100 + 30*math.Sin(float64(t.Unix())*2*math.Pi/86400) }
	change := time.Date(2026, 3, 28, 6, 0, 0, 0, time.UTC)
	for _, factor := range []float64{0.7, 1.4} {
		s := generatedLoad(14, func(t time.Time) float64 {
			if t.Before(change) {
				return daily(t)
			}
			return factor * daily(t)
		})
		for _, after := range []time.Duration{time.Hour + 15*time.Minute, 9 * time.Hour} {
			f := forecastAt(t, s, 12, time.UTC, change.Add(after))
			if want := factor * daily(f.Time(1)); math.Abs(f.Mean[1]-want) > 5 {
				t.Errorf("%s after a change to %v times the load, %.1f is forecast for %.1f", after, factor, f.Mean[1], want)
			}
		}
	}
}

func TestConstantLoadIsForecastAsItIs(t *testing.T) {
	for _, level := range []float64{0, 0.25, 3e9} {
		s := generatedLoad(3, morningPeak(time.UTC))
		for i := range s.Values {
			s.Values[i] = level
		}
		f := forecastAt(t, s, 2, time.UTC, s.End())
		if f.Mean[1] != level || math.Abs(f.Peak(2, 0.99)-level) > 1e-3*level+1e-9 {
			t.Errorf("%v is forecast as %v, and up to %v", level, f.Mean, f.Peak(2, 0.99))
		}
	}
}

func TestBoostNearsTheNoiseAndKeepsItsQuantiles(t *testing.T) {
	s := generatedLoad(28, func(t time.Time) float64 {
		return morningPeak(time.UTC)(t) + 10*math.Sin(float64(t.Unix())*2*math.Pi/86400)
	})
	trained, err := Fit(t.Context(), s.Slice(0, 21*fiveMinuteDay).Frame(series.Load), Options{Model: "boost"})
	if err != nil {
		t.Fatal(err)
	}
	got := forecast.Score(trained, s.Frame(series.Load), trained.Through())
	if got.RMSE < 1 || got.RMSE > 1.4 || math.Abs(got.Coverage-0.9) > 0.02 {
		t.Errorf("%+v, want an RMSE a little above the noise's 1, and a coverage of 0.9", got)
	}
}

func TestAutoDropsBoostWhenItsHabitsHaveEnded(t *testing.T) {
	for lastPeakDay, want := range map[int]bool{31: true, 21: false} {
		s := generatedLoad(7, func(t time.Time) float64 {
			if t.Day() <= lastPeakDay && t.Minute() == 0 {
				return 100
			}
			return 20
		})
		trained, err := Fit(t.Context(), s.Frame(series.Load), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := trained.Model.Name(); (got == "boost") != want {
			t.Errorf("with peaks until day %d, auto chose %s", lastPeakDay, got)
		}
	}
}

func TestShortCycleIsTheHourUnlessAnotherIsClear(t *testing.T) {
	for period, want := range map[int64]time.Duration{35: 35 * time.Minute, 20: time.Hour, 1 << 40: time.Hour} {
		s := generatedLoad(10, func(t time.Time) float64 {
			if t.Unix()/60%period == 0 {
				return 50
			}
			return 20
		})
		// A multiple of the period serves as well.
		if got := shortCycle(s); got%want != 0 || (got == time.Hour) != (want == time.Hour) {
			t.Errorf("a job every %d minutes gave a cycle of %s, want %s", period, got, want)
		}
	}
}

func BenchmarkFitTwoWeeksOfMinutes(b *testing.B) {
	s := generatedLoad(70, morningPeak(time.UTC))
	s.Step = time.Minute
	for b.Loop() {
		if _, err := Fit(b.Context(), s.Frame(series.Load), Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
