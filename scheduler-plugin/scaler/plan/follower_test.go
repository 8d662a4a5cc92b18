package plan

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

const (
	coarseStep = 5 * time.Minute
	stepsADay  = int(day / coarseStep)
)

func generate(days int, load func(i int) float64) series.Frame {
	s := series.Series{Grid: series.Grid{Start: monday, Step: coarseStep}}
	for i := range days * stepsADay {
		s.Values = append(s.Values, load(i))
	}
	return s.Frame(series.Load)
}

func followUpTo(t *testing.T, load series.Frame, steps int) *Follower {
	trained, err := trainer.Fit(t.Context(), load.Slice(0, steps), trainer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return Follow(trained)
}

// lastDay runs the default model and policy over the last day of load, with
// replicas that take a step to start. It returns the ready replicas of each step.
func lastDay(t *testing.T, load series.Frame) (ready []int) {
	first := load.Len() - stepsADay
	follower := followUpTo(t, load, first)
	policy, err := replicas.New(replicas.DefaultPolicy, replicas.Config{})
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, 5)
	r.planner, r.Mode, r.Step, r.Startup = NewPlanner(policy), v1alpha1.ModeRecommend, coarseStep, coarseStep
	for i := first; i < load.Len(); i++ {
		follower.CatchUp(load.Slice(0, i+1))
		r.Time, r.Forecast = load.Time(i), nil
		if reason, _ := follower.Standing(r.Time, r.Step, 3*day); reason == v1alpha1.ReasonModelTrusted {
			r.Forecast = follower.Forecast()
		}
		r.decide(true, load.Columns[0][i])
		_, serving := r.planner.Shadow()
		ready = append(ready, serving)
	}
	return ready
}

func TestTodaysPeakIsCoveredAfterAnOutage(t *testing.T) {
	const days = 15
	for name, during := range map[string]float64{"no samples": series.Missing(), "no load": 0} {
		random := rand.New(rand.NewPCG(1, 2))
		load := generate(days, func(i int) float64 {
			hour := 24 * float64(i%stepsADay) / float64(stepsADay)
			if i/stepsADay == days-2 && hour > 8 && hour < 16 {
				return during
			}
			return (30 + 300*math.Exp(-(hour-12)*(hour-12)/2)) * (1 + 0.02*random.NormFloat64())
		})
		offered, unserved := 0.0, 0.0
		for i, ready := range lastDay(t, load) {
			v := load.Columns[0][(days-1)*stepsADay+i]
			offered, unserved = offered+v, unserved+max(0, v-10*float64(ready))
		}
		if unserved > 0.002*offered {
			t.Errorf("after a peak with %s, %.2f%% of the next day's load is unserved", name, 100*unserved/offered)
		}
	}
}

func TestAConstantGetsJustWhatItNeeds(t *testing.T) {
	for level, want := range map[float64]int{0: 1, 95: 10} {
		ready := lastDay(t, generate(3, func(int) float64 { return level }))
		if got := ready[len(ready)-1]; got != want {
			t.Errorf("a constant %v: got %d replicas, want %d", level, got, want)
		}
	}
}

func TestStanding(t *testing.T) {
	load := generate(1, func(int) float64 { return 5 })
	follower, end := followUpTo(t, load, load.Len()), load.Target().End()
	for _, c := range []struct {
		after, step time.Duration
		want        string
	}{
		{time.Hour, coarseStep, v1alpha1.ReasonModelTrusted},
		{4 * day, coarseStep, v1alpha1.ReasonModelStale},
		{-time.Hour, coarseStep, v1alpha1.ReasonModelUnusable},
		{time.Hour, time.Minute, v1alpha1.ReasonModelUnusable},
	} {
		if reason, message := follower.Standing(end.Add(c.after), c.step, 3*day); reason != c.want {
			t.Errorf("%+v: got %s: %s", c, reason, message)
		}
	}
}
