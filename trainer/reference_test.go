package trainer

import (
	"encoding/json"
	"math"
	"os"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/recurrent"
)

// reference is what testdata/reference.py got from scikit-learn, statsmodels, SciPy and PyTorch.
type reference struct {
	Values    []float64
	Forecasts map[string][]float64
	Network   struct{ Weights, Row, Outputs []float32 }
}

func readReference(t *testing.T) (r reference) {
	t.Helper()
	data, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil || len(r.Forecasts) == 0 {
		t.Fatalf("no reference forecasts: %v", err)
	}
	return r
}

func TestForecastsMatchOtherSoftware(t *testing.T) {
	r := readReference(t)
	history := generatedFrame(len(r.Values), func(i int) float64 { return r.Values[i] })
	history.Signals, history.Columns = history.Signals[:1], history.Columns[:1]
	// The series moves by about 15 a step. statsmodels uses the exact likelihood,
	// LIBSVM stops within its tolerance, and forests are random.
	tolerances := map[string]float64{"linear": 0.001, "dglm": 0.001, "arima": 0.2, "svr": 0.2, "forest": 1.5}
	for spec, want := range r.Forecasts {
		o := optionsFrom(spec)
		f, err := o.fitter()
		if err != nil {
			t.Fatal(err)
		}
		shape := model.Shape{Step: history.Step, Horizon: len(want), Columns: 1, Zone: time.UTC}
		m, err := f.fit(t.Context(), job{history: history, shape: shape, workers: 2})
		if err != nil {
			t.Fatal(err)
		}
		p, got := m.NewPredictor(shape), make([]float64, len(want))
		for i := range r.Values {
			p.Observe(history.Time(i), r.Values[i:i+1])
		}
		if p.Predict(got); !(floats.Distance(got, want, math.Inf(1)) < tolerances[o.Model]) {
			t.Errorf("%s: %.4f, want %.4f", spec, got, want)
		}
	}
}

func TestANetworkMatchesPyTorch(t *testing.T) {
	n := readReference(t).Network
	got := make([]float32, len(n.Outputs))
	recurrent.NewNetwork(recurrent.Layout{Steps: len(n.Row), Units: 5, Layers: 1, Directions: 2, Outputs: 2}, n.Weights).Predict(n.Row, got)
	for i, want := range n.Outputs {
		if !(math.Abs(float64(got[i]-want)) < 1e-6) {
			t.Errorf("output %d is %v, want %v", i, got[i], want)
		}
	}
}
