package memory

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/foresail-dev/foresail/scorer/series"
)

func pastOf(used series.Series) *Past {
	var past Past
	for i := range used.Values {
		past.Observe(History{Used: used}.At(i), used.Step)
	}
	return &past
}

func TestPastIsTheSameInAnyOrderAndWhenMerged(t *testing.T) {
	forAll(t, 10, func(seed uint64) bool {
		used := generate(20*day, 3*time.Minute, erratic(seed))
		used.Start = []time.Time{monday, time.Unix(0, 0).Add(-10 * day)}[seed%2]
		var shuffled Past
		for _, i := range rand.New(rand.NewPCG(seed, 1)).Perm(len(used.Values)) {
			shuffled.Observe(History{Used: used}.At(i), used.Step)
		}
		cut := int(seed % uint64(len(used.Values)))
		early, late := pastOf(used.Slice(0, cut)), pastOf(used.Slice(cut, len(used.Values)))
		forwards, backwards := *early, *late
		forwards.merge(*late)
		backwards.merge(*early)
		whole := *pastOf(used)
		return shuffled == whole && forwards == whole && backwards == whole && whole.check() == nil
	})
}

func TestViewAgreesWithTheSamples(t *testing.T) {
	forAll(t, 20, func(seed uint64) bool {
		used := generate(time.Duration(1+seed%20)*day, Slot, erratic(seed))
		last := len(used.Values) - 1
		used.Values[last] = gibibyte
		logs := func(through, n int) []float64 {
			values := window(used, through, n-1)
			for i, bytes := range values {
				values[i] = math.Log(max(bytes, mebibyte))
			}
			return values
		}
		var peaks []float64
		for through := last; through > 0 && len(peaks) < pastDays; through -= 288 {
			peaks = append(peaks, slices.Max(logs(through, 288)))
		}
		today := peaks[0]
		slices.Sort(peaks)
		past := pastOf(used)
		v := past.View(Slot, nil)
		mean, deviation := past.dayMoments()
		wantMean, wantDeviation := stat.PopMeanStdDev(logs(last, 288), nil)
		for i, pair := range [][2]float64{
			{v.Base, slices.Max(logs(last, 12))}, {v.Base + v.Anchors[anchorDay], today},
			{v.Base + v.Anchors[anchorTypical], peaks[len(peaks)/2]}, {v.Base + v.Anchors[anchorRecord], slices.Max(peaks)},
			{mean, wantMean}, {deviation, wantDeviation},
		} {
			if !(math.Abs(pair[0]-pair[1]) <= 1.0/levelsPerLog) {
				t.Logf("figure %d is %g, want %g", i, pair[0], pair[1])
				return false
			}
		}
		return true
	})
}

func TestViewDoesNotDependOnSize(t *testing.T) {
	view := func(factor float64) View {
		shape := erratic(5)
		return pastOf(generate(9*day, Slot, func(t time.Time) float64 { return factor * (100 + shape(t)) })).View(Slot, nil)
	}
	small, large := view(1), view(math.Exp(4))
	for i := range small.Features {
		if !(math.Abs(small.Features[i]-large.Features[i]) < 0.01) {
			t.Errorf("feature %d is %g and %g", i, small.Features[i], large.Features[i])
		}
	}
}

func TestTailIsAMixtureOfLogistics(t *testing.T) {
	view := pastOf(generate(9*day, Slot, erratic(5))).View(Slot, nil)
	tail := builtIn.Tail(&view)
	if want := 0.01 / 1.0146; math.Abs(tail[anchorHour].Share-want) > 1e-12 || math.Abs(tail[anchorHour].Spread-0.12) > 1e-12 {
		t.Errorf("the hour's part is %+v", tail[anchorHour])
	}
	for size := -1.0; size < 3; size += 0.1 {
		want := 0.0
		for a, part := range tail {
			want += part.Share * distuv.Logistic{Mu: view.Anchors[a], S: part.Spread}.Survival(size)
		}
		if got := tail.Above(size); math.Abs(got-want) > 1e-12 {
			t.Errorf("above %g: %g, want %g", size, got, want)
		}
	}
}
