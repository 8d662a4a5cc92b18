package trainer

import (
	"slices"
	"testing"

	"github.com/foresail-dev/foresail/scorer/series"
)

func TestCandlesticksComeFromThePastAlone(t *testing.T) {
	values := slices.Repeat([]float64{4, 9, 1, 6, 50}, 10)
	history := generatedFrame(len(values), func(i int) float64 { return values[i] })
	view := (&windows{steps: 4, scaling: "none", candlestick: true}).windowing(history, nil)
	e, err := gather(&view, history, everyStep(2), mostExamples)
	if err != nil {
		t.Fatal(err)
	}
	if row, want := e.rows.Row(0), []float32{4, 9, 1, 6, 4, 6, 1, 9, 5}; !slices.Equal(row, want) || !slices.Equal(e.targets.Row(0), []float32{50, 4}) {
		t.Errorf("row %v for targets %v, want %v", row, e.targets.Row(0), want)
	}
}

func TestAGapIsHeldInInputsAndBridgedInTargets(t *testing.T) {
	history := generatedFrame(40, func(i int) float64 { return float64(i) })
	history.Columns[0][3] = series.Missing()
	view := (&windows{steps: 3, scaling: "none"}).windowing(history, nil)
	e, err := gather(&view, history, everyStep(1), mostExamples)
	if err != nil {
		t.Fatal(err)
	}
	if first := e.slice(0, 2); !slices.Equal(first.rows.Values, []float32{0, 1, 2, 2, 2, 4}) || !slices.Equal(first.targets.Values, []float32{3, 5}) {
		t.Errorf("rows %v for targets %v", first.rows.Values, first.targets.Values)
	}
}

func TestScalings(t *testing.T) {
	values := []float64{2, 4, 4, 4, series.Missing(), 5, 5, 7, 9}
	history := generatedFrame(len(values), func(i int) float64 { return values[i] })
	for scaling, want := range map[string][2]float64{"minmax": {2, 7}, "zscore": {5, 2}, "robust": {4, 1}, "none": {0, 1}} {
		if in := (&windows{scaling: scaling}).input(history, 0); [2]float64{in.Offset, in.Span} != want {
			t.Errorf("%s: offset %v and span %v, want %v", scaling, in.Offset, in.Span, want)
		}
	}
}

func TestARelativeModelFollowsALoadBeyondItsTraining(t *testing.T) {
	history := generatedFrame(560, func(i int) float64 { return dailyWave(i) + 5000*float64(i/500) })
	for _, spec := range []string{"bilstm", "lstm", "forest", "svr relative=true window=6"} {
		means, _ := forecastsOver(mustFit(t, history.Slice(0, 500), optionsFrom(spec)), history)
		if settled := means[20*DefaultHorizon:]; slices.Min(settled) < 4950 || slices.Max(settled) > 5250 {
			t.Errorf("%s: forecasts from %.0f to %.0f, for loads from 5050 to 5150", spec, slices.Min(settled), slices.Max(settled))
		}
	}
}
