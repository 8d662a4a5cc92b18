package memory

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

func TestSimulationScoresByHand(t *testing.T) {
	used := series.Series{Grid: series.Grid{Start: monday, Step: time.Hour}, Values: []float64{900, 10, 40, series.Missing(), 130, 100}}
	o := simulate(t, Simulation{Policy: "static"}, Workload{Used: used, Split: 1, Limit: 100})
	if !slices.Equal(o.Kills, []int{3}) || o.MeanUsed != 90 || o.MeanSlack != 20 || o.MeanLimit != 100 || o.Changes != 0 {
		t.Errorf("%+v", o)
	}
	if !o.Limit.Start.Equal(used.Time(1)) || o.Limit.Count() != 4 || series.Present(o.Limit.Values[2]) {
		t.Errorf("limits %+v", o.Limit)
	}
	if o := simulate(t, Simulation{Policy: "static"}, Workload{Used: used, Split: 1, Limit: 100, Min: 150}); len(o.Kills) > 0 || o.MeanRequest != 150 {
		t.Errorf("with a minimum: %+v", o)
	}
}

// sensitiveFit makes a model that every sample it is shown has a say in.
func sensitiveFit(_ context.Context, histories iter.Seq[History]) (*Model, error) {
	sum := 0.0
	for history := range histories {
		for _, sample := range history.Used.Samples() {
			sum += sample.Value
		}
	}
	model := &Model{Weights: BuiltIn()}
	model.Weights[anchorRecord][WeightsOdds] += 3 + 3*math.Sin(sum)
	return model, nil
}

func limitsOf(t *testing.T, s Simulation, workloads ...Workload) [][]float64 {
	t.Helper()
	outcomes, err := s.Run(t.Context(), workloads)
	if err != nil {
		t.Fatal(err)
	}
	var limits [][]float64
	for _, o := range outcomes {
		limits = append(limits, o.Limit.Values)
	}
	return limits
}

func sameValues(a, b []float64) bool { return slices.Compare(a, b) == 0 } // NaN equals NaN

func TestNothingReadsTheFutureOrAboveTheLimit(t *testing.T) {
	for _, name := range livePolicies {
		forAll(t, 3, func(seed uint64) bool {
			s := Simulation{Policy: name, Fit: sensitiveFit, Retrain: day}
			first := Workload{Used: generate(6*day, Slot, erratic(seed)), Split: 300}
			second := Workload{Used: generate(6*day, Slot, erratic(seed+1)), Split: 700}
			first.Used.Values[1000] = 1 << 45
			want := limitsOf(t, s, first, second)

			outcomes, _ := s.Run(t.Context(), []Workload{first, second})
			for _, kill := range outcomes[0].Kills {
				first.Used.Values[first.Split+kill] *= 3
			}
			s.Workers = 1
			blind := slices.EqualFunc(want, limitsOf(t, s, first, second), sameValues)

			cut := 700 + int(seed%900)
			for i := cut; i < len(first.Used.Values); i++ {
				first.Used.Values[i] *= 0.3
				second.Used.Values[i] *= 0.3
			}
			got := limitsOf(t, s, first, second)
			return blind && len(outcomes[0].Kills) > 0 &&
				sameValues(got[0][:cut-300], want[0][:cut-300]) && sameValues(got[1][:cut-700], want[1][:cut-700])
		})
	}
}

func TestFitsFollowTheScheduleAndSeeKills(t *testing.T) {
	used := generate(5*day, time.Hour, steady(500))
	used.Values[30] = 64 * gibibyte
	for i := 48; i < 72; i++ {
		used.Values[i] = series.Missing()
	}
	var lengths []int
	var last History
	fit := func(_ context.Context, histories iter.Seq[History]) (*Model, error) {
		last = slices.Collect(histories)[0]
		lengths = append(lengths, len(last.Used.Values))
		return nil, ErrTooShort
	}
	o := simulate(t, Simulation{Fit: fit, Retrain: day}, Workload{Used: used, Split: 24})
	if want := []int{24, 72, 96}; !slices.Equal(lengths, want) {
		t.Errorf("fitted on %v steps, want %v", lengths, want)
	}
	if now := last.At(30); !now.Killed || now.Used != o.Limit.Values[5] || last.At(31).Killed {
		t.Errorf("the kill was recorded as %+v", now)
	}
	lengths = nil
	lastTen := func(_ series.Grid, steps int) int { return steps - 10 }
	simulate(t, Simulation{Fit: fit, Retrain: day, Oldest: lastTen}, Workload{Used: used, Split: 24})
	if want := []int{24, 10, 10}; !slices.Equal(lengths, want) {
		t.Errorf("with a window, fitted on %v steps, want %v", lengths, want)
	}
}

func TestSimulationReportsWhyItStopped(t *testing.T) {
	w := Workload{Name: "shop", Used: generate(day, Slot, steady(500)), Split: 10}
	broken := errors.New("broken")
	fit := func(context.Context, iter.Seq[History]) (*Model, error) { return nil, broken }
	if _, err := (Simulation{Fit: fit}).Run(t.Context(), []Workload{w}); !errors.Is(err, broken) {
		t.Errorf("a failed fit: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Simulation{}).Run(ctx, []Workload{w}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	w.Split = 288
	if _, err := (Simulation{}).Run(t.Context(), []Workload{w}); err == nil || !strings.Contains(err.Error(), "shop: no samples") {
		t.Errorf("nothing to replay: %v", err)
	}
}
