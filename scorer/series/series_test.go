package series

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var gap = Missing()

func sameValues(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

func atSeconds(seconds ...int64) (samples []Sample) {
	for i, s := range seconds {
		samples = append(samples, Sample{1000 * s, float64(i + 1)})
	}
	return samples
}

func TestSplitCountsOnlySamplesPresent(t *testing.T) {
	s := Series{Values: []float64{1, gap, 2, 3, gap, gap, 4, 5, 6, 7, 8, 9, 10}}
	for fraction, want := range map[float64]int{0: 0, 0.1: 1, 0.3: 4, 0.39: 4, 0.7: 10, 1: 13} {
		if got := s.Split(fraction); got != want {
			t.Errorf("Split(%v) = %d, want %d", fraction, got, want)
		}
	}
}

func TestResample(t *testing.T) {
	for name, c := range map[string]struct {
		seconds []int64
		merge   Merge
		want    []float64
	}{
		"a gap stays a gap":       {[]int64{14, 74, 254}, Average, []float64{1, 2, gap, gap, 3}},
		"jitter is absorbed":      {[]int64{14, 72, 137}, Average, []float64{1, 2, 3}},
		"repeats are averaged":    {[]int64{14, 14, 20, 74}, Average, []float64{2, 4}},
		"memory keeps its height": {[]int64{14, 14, 20, 74}, Peak, []float64{3, 4}},
	} {
		got, err := Resample(atSeconds(c.seconds...), time.Minute, c.merge)
		if err != nil || got.Start.Unix() != 14 || !sameValues(got.Values, c.want) {
			t.Errorf("%s: got %v from %s, %v; want %v", name, got.Values, got.Start, err, c.want)
		}
	}
}

func TestResampleRefusesAStrayTimestamp(t *testing.T) {
	_, err := Resample(atSeconds(0, 1, 2, 3, 2e9), 0, Average)
	if err == nil || !strings.Contains(err.Error(), "stray timestamp") {
		t.Fatalf("got %v", err)
	}
}

func TestAnyRegularSeriesSurvivesBeingSampled(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		s := Series{Grid{time.Unix(random.Int64N(2e9), 0).UTC(), time.Duration(1+random.IntN(4000)) * time.Second}, make([]float64, 100)}
		for i := range s.Values {
			if s.Values[i] = random.Float64(); i%99 != 0 && random.IntN(10) == 0 {
				s.Values[i] = gap
			}
		}
		got, err := Resample(s.Samples(), 0, Average)
		if err != nil || got.Grid != s.Grid || !sameValues(got.Values, s.Values) {
			t.Fatalf("%v came back as %v: %v", s.Grid, got.Grid, err)
		}
	}
}

func TestFrameAlignsAColumnByTime(t *testing.T) {
	grid := Grid{time.Unix(600, 0), time.Minute}
	frame := Series{grid, []float64{1, 2, 3}}.Frame(Load).
		With(CPU, Series{Grid{grid.Time(1), grid.Step}, []float64{20, 30, 40}}).
		With(Memory, Series{Grid{grid.Time(-1), grid.Step}, []float64{0, 100}})
	for i, want := range [][]float64{{1, gap, 100}, {2, 20, gap}, {3, 30, gap}} {
		if got := frame.Row(i, nil); !sameValues(got, want) {
			t.Errorf("row %d is %v, want %v", i, got, want)
		}
	}
}

func TestSignalOfAContainer(t *testing.T) {
	s := Memory.Of("app")
	if s != "memory:app" || s.Kind() != Memory || s.Container() != "app" || s.Merge() != Peak || s.Of("") != Memory {
		t.Errorf("%q has kind %q and container %q", s, s.Kind(), s.Container())
	}
}
