package plan

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

var monday = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

// exact asks for just what the load needs, so that a case shows the planner alone.
type exact struct{}

func (exact) Decide(now replicas.Situation) replicas.Decision {
	return replicas.Decision{Replicas: now.Needed(now.Load), Demand: now.Load, Reason: replicas.ReasonReactive}
}

// rig is a workload in Auto mode whose replicas serve 10 each and are ready at once.
type rig struct {
	Observation
	t       *testing.T
	planner *Planner
	verdict Verdict
}

func newRig(t *testing.T, current int) *rig {
	limits := replicas.Limits{Step: time.Minute, Capacity: 10, Min: 1, Max: 200, ServiceLevel: 0.99}
	return &rig{t: t, planner: NewPlanner(replicas.Guard(exact{})), Observation: Observation{
		Situation: replicas.Situation{Limits: limits, Time: monday, Current: current, Ready: current},
		Mode:      v1alpha1.ModeAuto, Fallback: 1,
	}}
}

// settled is a rig that is past its takeover.
func settled(t *testing.T, current int) *rig {
	return newRig(t, current).steps(TakeoverSteps+1, float64(10*current))
}

func (r *rig) decide(newStep bool, load float64) *rig {
	r.NewStep, r.Load = newStep, load
	r.verdict = r.planner.Decide(r.Observation)
	if r.Mode.Writes() {
		r.Current, r.Ready = r.verdict.Replicas, r.verdict.Replicas
	}
	return r
}

func (r *rig) steps(n int, load float64) *rig {
	for range n {
		r.Time = r.Time.Add(r.Step)
		r.decide(true, load)
	}
	return r
}

func (r *rig) between(load float64) *rig { return r.decide(false, load) }

func (r *rig) want(count int, reason replicas.Reason) *rig {
	r.t.Helper()
	if v := r.verdict; v.Replicas != count || v.Reason != reason {
		r.t.Fatalf("got %d (%s: %s), want %d (%s)", v.Replicas, v.Reason, v.Message, count, reason)
	}
	return r
}

func TestTakeoverStartsFromTheCountThatIsThere(t *testing.T) {
	r := newRig(t, 20)
	r.steps(TakeoverSteps, 30).want(20, ReasonTakingOver)
	r.steps(1, 30).want(3, replicas.ReasonReactive)

	newRig(t, 20).steps(1, 300).want(30, replicas.ReasonReactive)
}

func TestTakeoverBeginsWhenTheModeDoes(t *testing.T) {
	r := newRig(t, 20)
	r.Mode = v1alpha1.ModeRecommend
	r.steps(50, 30).want(3, replicas.ReasonReactive)
	r.Mode = v1alpha1.ModeAuto
	r.steps(1, 30).want(20, ReasonTakingOver)
}

func TestBetweenStepsTheCountOnlyRises(t *testing.T) {
	r := settled(t, 10)
	r.between(5).want(10, replicas.ReasonReactive)
	r.between(160).want(20, ReasonSurge)
	r.steps(1, 100).want(20, ReasonSurge)
	r.steps(surgeSteps+1, 100).want(10, replicas.ReasonReactive)
}

func TestAWishStandsBetweenStepsUntilItIsCarriedOut(t *testing.T) {
	r := settled(t, 10).steps(1, 30)
	r.Current = 10 // KEDA's HPA takes the highest answer of five minutes
	r.between(30).want(3, replicas.ReasonReactive)
}

func TestUpOnly(t *testing.T) {
	r := settled(t, 10)
	r.Mode = v1alpha1.ModeUpOnly
	r.steps(1, 150).want(15, replicas.ReasonReactive).steps(100, 10).want(15, ReasonUpOnly)
}

func TestAnotherWriterIsNeitherObeyedNorFought(t *testing.T) {
	r := settled(t, 10)
	r.Current = 2
	r.planner.Overridden(1)
	r.between(15).want(10, replicas.ReasonReactive)

	r.Current = 30
	r.planner.Overridden(3)
	r.steps(4*TakeoverSteps-1, 100).want(30, ReasonOtherWriter).steps(1, 100).want(10, replicas.ReasonReactive)
}

func TestMissingIsNotZero(t *testing.T) {
	settled(t, 20).steps(100, series.Missing()).want(20, replicas.ReasonNoMetrics)
}

func TestAHealthySignalBeatsTheFallback(t *testing.T) {
	r := settled(t, 2)
	r.Fallback, r.CPUNeed = 3, 12
	r.steps(fallbackSteps, series.Missing())
	if r.Current != 12 {
		t.Fatalf("got %d replicas, want 12", r.Current)
	}
}

func TestTheFallbackWakesASleepingWorkload(t *testing.T) {
	r := settled(t, 1)
	r.Min, r.Fallback = 0, 3
	r.steps(idleSteps, 0).want(0, ReasonIdle)
	r.steps(fallbackSteps-1, series.Missing()).want(0, replicas.ReasonNoMetrics)
	r.steps(1, series.Missing()).want(3, ReasonFallback)
}

func TestARolloutsSurgeMovesNothing(t *testing.T) {
	r := settled(t, 100)
	r.RollingOut = true
	for range 20 {
		r.Ready = 125
		r.steps(1, 1000).want(100, replicas.ReasonReactive)
	}
}

func TestSleepAndWakeAheadOfTheForecast(t *testing.T) {
	r := settled(t, 1)
	r.Min, r.Startup = 0, 2*time.Minute
	r.steps(idleSteps-1, 0).want(1, replicas.ReasonHolding).steps(1, 0).want(0, ReasonIdle)
	r.Forecast = forecast.Certain(r.Time, r.Step, 0, 0.1, 0, 50)
	r.steps(1, 0).want(0, ReasonIdle)
	r.Forecast = forecast.Certain(r.Time, r.Step, 0, 0, 50, 50)
	if r.steps(1, 0); r.Current == 0 {
		t.Fatal("still asleep, though load is expected within the start-up time")
	}
}

func TestLoadBetweenStepsWakes(t *testing.T) {
	r := settled(t, 1)
	r.Min = 0
	r.steps(idleSteps, 0).want(0, ReasonIdle).between(0.1).want(1, ReasonSurge)
}

func TestGroundsNotToGoDown(t *testing.T) {
	for reason, set := range map[replicas.Reason]func(*rig, bool){
		ReasonPartial:     func(r *rig, on bool) { r.Partial = on },
		ReasonRollingOut:  func(r *rig, on bool) { r.RollingOut = on },
		ReasonClockJumped: func(r *rig, on bool) { r.ClockJumped = on },
		ReasonNoCapacity:  func(r *rig, on bool) { r.Capacity = map[bool]float64{false: 10}[on] },
	} {
		t.Run(string(reason), func(t *testing.T) {
			r := settled(t, 20)
			set(r, true)
			r.steps(5, 30).want(20, reason).between(30).want(20, reason)
			set(r, false)
			r.steps(1, 30).want(3, replicas.ReasonReactive)
		})
	}
}

func TestAStuckRolloutDoesNotHoldForGood(t *testing.T) {
	r := settled(t, 20)
	r.RollingOut = true
	r.steps(rolloutSteps+1, 30).want(3, replicas.ReasonReactive)
}

func TestSiteFull(t *testing.T) {
	for name, c := range map[string]struct {
		pods Scheduling
		want int
	}{
		"a node may still come":         {Scheduling{Unschedulable: 4, Longest: time.Minute, NewestStuck: true}, 30},
		"full":                          {Scheduling{Unschedulable: 4, Longest: time.Hour, NewestStuck: true}, 10},
		"one stuck pod is tried again":  {Scheduling{Unschedulable: 1, Longest: time.Hour, NewestStuck: true}, 11},
		"a newer pod has found its way": {Scheduling{Unschedulable: 1, Longest: time.Hour}, 30},
		"the quota is used up":          {Scheduling{Refused: true}, 10},
	} {
		r := settled(t, 10)
		r.Pods = c.pods
		if r.steps(1, 300); r.Current != c.want || (r.verdict.Reason == ReasonSiteFull) != (c.want < 30) {
			t.Errorf("%s: got %+v, want %d", name, r.verdict, c.want)
		}
	}
}

func TestSaturationGrowsPastTheCappedLoad(t *testing.T) {
	r := settled(t, 10)
	r.Saturated = true
	r.steps(1, 100).want(15, ReasonSaturated)
}

func TestEventsStartAheadByTheStartUpTime(t *testing.T) {
	r := settled(t, 2)
	r.Startup, r.Events = 2*time.Minute, calendar(t, "UTC", "0 1 * * *", time.Hour)
	r.steps(56-r.Time.Minute(), 20).want(2, replicas.ReasonReactive)
	r.steps(1, 20).want(12, ReasonEvent)
	r.steps(63, 20).want(2, replicas.ReasonReactive)
}

func TestShadowReplicasTakeTheStartUpTime(t *testing.T) {
	r := newRig(t, 2)
	r.Mode, r.Startup = v1alpha1.ModeRecommend, 90*time.Second
	r.steps(1, 80)
	for _, want := range []int{2, 2, 8} {
		r.steps(1, 80)
		if asked, ready := r.planner.Shadow(); asked != 8 || ready != want {
			t.Fatalf("got %d asked and %d ready, want 8 and %d", asked, ready, want)
		}
	}
}

func TestNeverDownWithoutGoodDataAndAlwaysExplained(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := settled(t, 10)
	for range 20000 {
		load := random.Float64() * 2500
		if random.IntN(5) == 0 {
			load = series.Missing()
		}
		r.Partial, r.ClockJumped, r.Saturated = random.IntN(5) == 0, random.IntN(9) == 0, random.IntN(50) == 0
		before, newStep := r.Current, random.IntN(2) == 0
		r.decide(newStep, load)
		if doubt := !newStep || r.Partial || r.ClockJumped || !series.Present(load); doubt && r.Current < before {
			t.Fatalf("went from %d to %+v on %+v", before, r.verdict, r.Observation)
		}
		if m := r.verdict.Message; r.Current < r.Min || r.Current > r.Max || !strings.HasSuffix(m, ".") || strings.Contains(m, "NaN") {
			t.Fatalf("bad verdict %+v", r.verdict)
		}
	}
}
