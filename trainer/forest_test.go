package trainer

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

func TestAForestFromOtherWorkloadsForecastsANewOne(t *testing.T) {
	o := optionsFrom("forest unseen=true trees=20")
	history := generatedFrame(400, dailyWave)
	if _, err := Fit(t.Context(), history, o); err == nil || !o.Pooled() {
		t.Fatalf("without peers: error %v", err)
	}
	for _, size := range []float64{0.01, 300} {
		o.Peers = append(o.Peers, generatedFrame(400, func(i int) float64 { return size * dailyWave(i+1007) }))
	}
	lacking, coarser := generatedFrame(400, func(i int) float64 { return float64(i % 2) }), o.Peers[0]
	lacking.Signals, lacking.Columns, coarser.Step = lacking.Signals[:1], lacking.Columns[:1], 2*coarser.Step
	o.Peers = append(o.Peers, lacking, coarser, series.Frame{})
	trained := mustFit(t, history, o)
	if rmse := trained.Validation.RMSE; !(rmse < trained.Validation.LastValueRMSE/4) {
		t.Errorf("RMSE %.1f, where the last value gives %.1f", rmse, trained.Validation.LastValueRMSE)
	}

	before, _ := trained.Encode()
	for i := fittedSteps(history.Target()); i < 400; i++ {
		o.Peers[0].Columns[0][i] = 1e6
	}
	if after, _ := mustFit(t, history, o).Encode(); !bytes.Equal(before, after) {
		t.Error("the forest learnt from a peer's samples of the held-out time")
	}
}

func TestSearchFindsLargerLeavesForNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	noise := generatedFrame(800, func(int) float64 { return random.Float64() })
	nodes := func(spec string) int {
		return len(mustFit(t, noise, optionsFrom(spec)).Model.Model.(*model.Forest).Trees.Trees[0])
	}
	if given, searched := nodes("forest trees=10 leaf=1 split=2"), nodes("forest trees=10 leaf=1 split=2 search=6"); searched > given/5 {
		t.Errorf("%d nodes after the search, and %d without", searched, given)
	}
}

func TestAForestSeesTheSignalsThatItsHistoryHas(t *testing.T) {
	history := generatedFrame(200, dailyWave)
	absent := series.Series{Grid: history.Grid, Values: []float64{1, 2}}
	history = history.With(series.NetworkIn, absent).With(series.DiskRead, history.Target()).With(series.NetworkOut.Of("app"), history.Target())
	var got []series.Signal
	for _, in := range mustFit(t, history, optionsFrom("forest trees=1")).Model.Model.(*model.Forest).Inputs {
		got = append(got, in.Signal)
	}
	if want := []series.Signal{series.Load, series.Memory, "network-out:app"}; !slices.Equal(got, want) {
		t.Errorf("inputs %v, want %v", got, want)
	}
}

func TestAForestFollowsAWaveBetweenItsOutputs(t *testing.T) {
	o := optionsFrom("forest trees=20")
	o.Horizon = 14
	history := generatedFrame(1000, dailyWave)
	trained := mustFit(t, history, o)
	if ahead := trained.Model.Model.(*model.Forest).Ahead; !slices.Equal(ahead, []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 14}) {
		t.Errorf("outputs for steps %v", ahead)
	}
	for h, mean := range trained.NewForecaster().Forecast().Mean {
		if want := 100 + 50*math.Sin(2*math.Pi*float64(1000+h)/24); math.Abs(mean-want) > 7 {
			t.Errorf("step %d: %.1f, want about %.1f", h+1, mean, want)
		}
	}
}
