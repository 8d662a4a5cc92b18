package arima

import (
	"errors"
	"math"
	"math/cmplx"
	seeded "math/rand"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/quick"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

// generated is ARIMA(2,1,1) with AR weights 0.6 and -0.3, and an MA weight of 0.4.
func generated(n int) []float64 {
	random, values := rand.New(rand.NewPCG(3, 0)), make([]float64, n)
	var level, change, before, miss float64
	for i := range values {
		next := random.NormFloat64()
		change, before, miss = 0.6*change-0.3*before+next+0.4*miss, change, next
		level += change
		values[i] = 5000 + level
	}
	return values
}

func TestWeightsAreRecoveredThroughGaps(t *testing.T) {
	values := generated(20_000)
	for i := range values {
		if i%500 < 30 {
			values[i] = series.Missing()
		}
	}
	for name, orders := range map[string][]Order{"given": {{2, 1, 1}}, "by AIC": Grid(Order{2, 2, 1})} {
		got, err := Fit(t.Context(), values, Plan{Orders: orders})
		if err != nil {
			t.Fatal(err)
		}
		if got.D != 1 || !floats.EqualApprox(slices.Concat(got.AR, got.MA), []float64{0.6, -0.3, 0.4}, 0.03) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestLoneSamplesAreRefused(t *testing.T) {
	values := slices.Repeat([]float64{1, 2, series.Missing()}, 100)
	if _, err := Fit(t.Context(), values, Plan{Orders: []Order{{2, 1, 2}}}); !errors.Is(err, ErrTooFew) {
		t.Errorf("error %v", err)
	}
}

func TestStableAgreesWithTheRoots(t *testing.T) {
	property := func(root, size, angle uint8) bool {
		r, z := float64(root)/100-1.275, cmplx.Rect(float64(size)/200+0.001, float64(angle))
		sum, product := 2*cmplx.Abs(z)*math.Cos(float64(angle)), cmplx.Abs(z)*cmplx.Abs(z)
		ar := []float64{r + sum, -product - r*sum, r * product}
		ma := floats.ScaleTo(make([]float64, 3), -1, ar)
		want := math.Abs(r) < 1 && cmplx.Abs(z) < 1
		return (&model.ARIMA{AR: ar}).Stable() == want && (&model.ARIMA{MA: ma}).Stable() == want
	}
	if err := quick.Check(property, &quick.Config{MaxCount: 1000, Rand: seeded.New(seeded.NewSource(1))}); err != nil {
		t.Error(err)
	}
}
