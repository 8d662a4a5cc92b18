package forecast

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

var minutes = series.Grid{Start: time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC), Step: time.Minute}

func calibrated(m model.Model, values []float64) *Trained {
	shape := model.Shape{Step: minutes.Step, Horizon: 4, Columns: 1, Zone: time.UTC}
	return Calibrate(m, shape, series.Series{Grid: minutes, Values: values}.Frame(series.Load), len(values)/2)
}

func randomWalk(steps int) []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), []float64{10_000}
	for len(values) < steps {
		values = append(values, values[len(values)-1]+random.NormFloat64())
	}
	return values
}

func TestErrorQuantilesMatchTheDistribution(t *testing.T) {
	for name, d := range map[string]distuv.Quantiler{"normal": distuv.UnitNormal, "Pareto": distuv.Pareto{Xm: 1, Alpha: 1.5}} {
		var errors Errors
		for i := range 20_000 {
			_, evenlySpread := math.Modf(float64(i+1) * math.Phi)
			errors.add(d.Quantile(evenlySpread))
		}
		for _, q := range []float64{0.1, 0.75, 0.9, 0.99} {
			if got, want := errors.quantile(q), d.Quantile(q); math.Abs(got-want) > 0.04*math.Abs(want) {
				t.Errorf("%s: the %v quantile is %v, want %v", name, q, got, want)
			}
		}
	}
}

func TestMarginOfARandomWalkGrowsWithTheRootOfTime(t *testing.T) {
	walk := randomWalk(9000)
	f := calibrated(&model.Naive{}, walk[:6000]).NewForecaster()
	var margins [4]float64
	for i := 6000; i < len(walk); i++ {
		f.Observe(minutes.Time(i), walk[i])
		for h := range margins {
			margins[h] += (f.Forecast().Quantile(h, 0.9) - walk[i]) / 3000
		}
	}
	for h, got := range margins {
		if want := distuv.UnitNormal.Quantile(0.9) * math.Sqrt(float64(h+1)); math.Abs(got/want-1) > 0.12 {
			t.Errorf("%d steps ahead the margin is %.2f, want %.2f", h+1, got, want)
		}
	}
}

func TestObserveSkipsGapsAndIgnoresThePast(t *testing.T) {
	f := calibrated(&model.Naive{}, randomWalk(200)).NewForecaster()
	later := minutes.Time(200).AddDate(30, 0, 0)
	f.Observe(later, 7)
	f.Observe(later, 8)
	f.Observe(minutes.Time(300), 9)
	if got := f.Forecast(); !got.Origin.Equal(later) || got.Mean[0] != 7 {
		t.Errorf("the forecast from %s is %v, want 7 from %s", got.Origin, got.Mean, later)
	}
}

func TestTrustIsLostAndRegained(t *testing.T) {
	const day = 1440
	f := calibrated(&model.Seasonal{Period: 24 * time.Hour, Steps: day}, slices.Repeat([]float64{100}, 2*day)).NewForecaster()
	var trusted []bool
	for i := 2 * day; i < 4*day; i++ {
		if i%(day/2) == 0 {
			trusted = append(trusted, f.Trusted())
		}
		f.Observe(minutes.Time(i), 500)
	}
	if want := []bool{true, false, false, true}; !slices.Equal(trusted, want) {
		t.Errorf("each half day after the load moved, trust was %v, want %v", trusted, want)
	}
}

func TestDecodeRefusesWhatCannotForecast(t *testing.T) {
	for want, damage := range map[string]func(*Trained){
		"uncalibrated":      func(t *Trained) { t.Horizon++ },
		"impossible weight": func(t *Trained) { t.Calibration[0].Total = -1 },
		"recent history":    func(t *Trained) { t.Tail = t.Tail.Slice(0, 0) },
		"not a day":         func(t *Trained) { t.Model.Model = &model.Seasonal{Period: time.Hour} },
	} {
		trained := calibrated(&model.Naive{}, randomWalk(200))
		damage(trained)
		data, err := trained.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBurstsAfterACalmDoNotRunTheMarginAway(t *testing.T) {
	f := calibrated(&model.Naive{}, make([]float64, 120)).NewForecaster()
	for i := range 100 {
		f.Observe(minutes.Time(120+i), float64(5*(1-i%2)))
		if got := f.Forecast().Peak(4, 0.99); got < 5 || got > 10 {
			t.Fatalf("%d steps after the first burst of 5, up to %v is expected", i, got)
		}
	}
}
