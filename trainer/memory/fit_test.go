package memory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/shared"
)

const (
	mebibyte = 1 << 20
	day      = 24 * time.Hour
)

// generated is 500 MiB with some noise, and bursts to around twice that at the given rate a day.
func generated(seed uint64, length, step time.Duration, bursts float64) memory.History {
	random := rand.New(rand.NewPCG(seed, 0))
	used := series.Series{Grid: series.Grid{Start: time.Unix(1.7e9, 0), Step: step}, Values: make([]float64, length/step)}
	for i := range used.Values {
		used.Values[i] = 500 * mebibyte * (1 + 0.02*random.Float64())
		if random.Float64() < bursts*step.Hours()/24 {
			used.Values[i] *= 2 * math.Exp(0.15*random.NormFloat64())
		}
	}
	return memory.History{Name: fmt.Sprint("app-", seed), Used: used}
}

func fit(tb testing.TB, options Options, histories ...memory.History) *memory.Model {
	tb.Helper()
	model, err := Fit(tb.Context(), slices.Values(histories), options)
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func encode(t *testing.T, model *memory.Model) []byte {
	t.Helper()
	data, err := model.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := memory.Decode(data); err != nil {
		t.Fatal(err)
	}
	return data
}

func replay(t *testing.T, policy string, retrain time.Duration, workloads ...memory.Workload) (slack float64, kills int) {
	t.Helper()
	outcomes, err := memory.Simulation{
		Policy: policy, Retrain: retrain,
		Fit: func(ctx context.Context, histories iter.Seq[memory.History]) (*memory.Model, error) {
			return Fit(ctx, histories, Options{})
		},
	}.Run(t.Context(), workloads)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range outcomes {
		slack += o.MeanSlack / mebibyte / float64(len(outcomes))
		kills += len(o.Kills)
	}
	return slack, kills
}

func TestForecastChancesComeTrueOnUnseenContainers(t *testing.T) {
	var histories []memory.History
	for seed := range uint64(20) {
		histories = append(histories, generated(seed, 14*day, memory.Slot, 3))
	}
	model := fit(t, Options{}, histories...)
	if v := model.Validation; model.Containers != 20 || !(v.Loss < v.BuiltIn) || !v.Promote() {
		t.Errorf("%d containers, %+v", model.Containers, v)
	}
	var expected, happened float64
	for seed := range uint64(20) {
		history := generated(100+seed, 14*day, memory.Slot, 3)
		var past memory.Past
		for i, next := range history.Used.Values[1:] {
			past.Observe(history.At(i), memory.Slot)
			view := past.View(memory.Slot, nil)
			tail, size := model.Weights.Tail(&view), view.Floor+0.1
			expected += tail.Above(size)
			if math.Log(next) > view.Base+size {
				happened++
			}
		}
	}
	if happened < 100 || math.Abs(expected/happened-1) > 0.25 {
		t.Errorf("%.0f peaks were expected and %.0f came", expected, happened)
	}
}

func TestOneWorkloadOnMinuteSteps(t *testing.T) {
	for _, history := range []time.Duration{day, 14 * day} {
		workload := func(bursts float64) memory.Workload {
			return memory.Workload{Used: generated(1, history+14*day, time.Minute, bursts).Used, Split: int(history / time.Minute)}
		}
		if slack, kills := replay(t, "", day, workload(0)); slack > 200 || kills > 0 {
			t.Errorf("steady, after %s: %.0f MiB of slack, %d kills", history, slack, kills)
		}
		if slack, kills := replay(t, "", day, workload(4)); slack > 1300 || kills > 4 {
			t.Errorf("56 bursts, after %s: %.0f MiB of slack, %d kills", history, slack, kills)
		}
	}
}

func TestLessSlackAndFewerKillsThanVPAOnBitbrains(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(shared.Path(t, "traces/bitbrains"), "*.csv"))
	var workloads []memory.Workload
	for _, path := range paths {
		read, err := ingest.File(path, ingest.Options{Signal: series.Memory})
		if err != nil {
			t.Fatal(err)
		}
		used := read[0].Target()
		workloads = append(workloads, memory.Workload{Name: read[0].Name, Used: used, Split: used.Split(0.3)})
	}
	slack, kills := replay(t, "", 3*day, workloads...)
	vpaSlack, vpaKills := replay(t, "vpa", 0, workloads...)
	if !(slack < 0.9*vpaSlack && kills < vpaKills) {
		t.Errorf("%.0f MiB of slack and %d kills, against VPA's %.0f and %d", slack, kills, vpaSlack, vpaKills)
	}
}

func TestSameSeedSameModel(t *testing.T) {
	a, b := generated(1, 7*day, time.Minute, 5), generated(2, 7*day, time.Minute, 5)
	first := encode(t, fit(t, Options{Seed: 1}, a, b))
	if !bytes.Equal(first, encode(t, fit(t, Options{Seed: 1}, a, b))) || bytes.Equal(first, encode(t, fit(t, Options{Seed: 2}, a, b))) {
		t.Error("the model must follow from the input and the seed")
	}
}

func TestTheCurrentModelIsScoredOnWhatNeitherHasSeen(t *testing.T) {
	history := generated(1, 14*day, memory.Slot, 5)
	wild := &memory.Model{Weights: memory.BuiltIn()}
	wild.Weights[0][memory.WeightsOdds], wild.Weights[0][memory.WeightShift] = 5, 2
	after := func(through time.Time) memory.Validation {
		wild.Through = through
		return fit(t, Options{Current: wild}, history).Validation
	}
	all, some, none := after(history.Used.Start), after(history.Used.End().Add(-day/2)), after(history.Used.End())
	if !(all.Current > 2*all.BuiltIn) || some.Samples == 0 || some.Samples >= all.Samples || none.Samples > 0 || !none.Promote() {
		t.Errorf("%+v, then %+v, then %+v", all, some, none)
	}
}

func TestThinOrBrokenHistory(t *testing.T) {
	history := func(values ...float64) memory.History {
		h := generated(1, 0, time.Minute, 0)
		h.Used.Values = values
		return h
	}
	nothing := []memory.History{history(), history(series.Missing(), -5, 1e30, math.Inf(1))}
	if _, err := Fit(t.Context(), slices.Values(nothing), Options{}); !errors.Is(err, memory.ErrTooShort) {
		t.Errorf("no samples: %v", err)
	}
	if model := fit(t, Options{}, history(1e30, 5e8)); model.Weights != memory.BuiltIn() || len(model.Pasts) != 1 {
		t.Error("one sample must give the built-in weights and a past")
	}
	zeros := history(make([]float64, 5000)...)
	zeros.Kills = series.Series{Grid: zeros.Used.Grid, Values: slices.Repeat([]float64{0, 0, 0, 0, 0, 0, 1}, 20)}
	encode(t, fit(t, Options{}, zeros))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, slices.Values([]memory.History{zeros}), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestPoolIsABoundedEvenSample(t *testing.T) {
	const copies, slots = 200, 14 * 288
	history := generated(1, 14*day, memory.Slot, 3)
	p := newPool(nil, rand.New(rand.NewPCG(1, 0)))
	for range copies {
		p.read(history)
	}
	var all, held float64
	for _, e := range p.examples {
		all += e.weight / p.share
		if e.held {
			held += e.weight / p.share
		}
	}
	if p.share == 1 || len(p.examples) >= maxExamples || math.Abs(all/(copies*slots)-1) > 0.03 || math.Abs(held/all-heldShare) > 0.01 {
		t.Errorf("%d examples at a share of %g stand for %.0f slots, %.0f held out", len(p.examples), p.share, all, held)
	}
}

// BenchmarkFit fits and validates a namespace whose containers have 14 days a minute each.
func BenchmarkFit(b *testing.B) {
	for _, containers := range []int{1, 1000} {
		b.Run(fmt.Sprint(containers), func(b *testing.B) {
			histories := slices.Repeat([]memory.History{generated(1, 14*day, time.Minute, 10)}, containers)
			for i := range histories {
				histories[i].Name = fmt.Sprint(i)
			}
			b.ReportAllocs()
			for b.Loop() {
				fit(b, Options{}, histories...)
			}
		})
	}
}
