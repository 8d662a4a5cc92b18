package simulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

func workload(startup, lag time.Duration) Workload {
	return Workload{
		Limits:    replicas.Limits{Step: time.Minute, Startup: startup, Capacity: 7.5, Min: 1, Max: 100},
		MetricLag: lag, Initial: 1, Queue: DefaultQueue(),
	}
}

func minutes(values ...float64) series.Series {
	return series.Series{Grid: series.Grid{Start: time.Unix(1e9, 0).UTC(), Step: time.Minute}, Values: values}
}

type policyFunc func(replicas.Situation) int

func (f policyFunc) Decide(now replicas.Situation) replicas.Decision {
	return replicas.Decision{Replicas: f(now)}
}

// The expected values come from a separate implementation, in Python.
func TestOutcome(t *testing.T) {
	load, asked := make([]float64, 300), make([]int, 300)
	for i := range load {
		load[i], asked[i] = float64(i*i*7%53+i%60*2), 3+i*i%17
		if i%37 == 5 || i%37 == 6 {
			load[i] = series.Missing()
		}
	}
	for startup, want := range map[time.Duration][]float64{
		0:               {10.946996466431095, 2.918256772673734, 0.29398848241289306, 0.4593639575971732, 796},
		2 * time.Minute: {11, 5.233214709371293, 0.4956216799468792, 0.19572953736654808, 792},
	} {
		o := workload(startup, 0).Outcome(load, asked)
		got := []float64{o.MeanReplicas, o.MeanIdle, o.Unserved, o.Covered, float64(o.Starts)}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("start-up %s: got %v, want %v", startup, got, want)
		}
	}
}

func TestPoliciesSeeWhatIsAccounted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for startup := range 4 {
		w, load := workload(time.Duration(startup)*time.Minute, 0), minutes(make([]float64, 200)...)
		var ready []int
		asked, err := w.Play(load, nil, policyFunc(func(now replicas.Situation) int {
			ready = append(ready, now.Ready)
			return random.IntN(150)
		}))
		if err != nil || slices.Min(asked[0]) < w.Min || slices.Max(asked[0]) != w.Max {
			t.Fatalf("the bounds do not hold: %v, %v", asked, err)
		}
		for i, want := range w.Served(load.Values, asked[0]) {
			if ready[i] != want {
				t.Fatalf("start-up of %d steps: the policy saw %d ready at step %d, the account has %d", startup, ready[i], i, want)
			}
		}
	}
}

func TestMetricLagDelaysSamplesAndForecasts(t *testing.T) {
	load := minutes(10, 20, series.Missing(), 40, 50, 60)
	var seen []float64
	_, err := workload(time.Minute, 90*time.Second).Play(load, func(i int) (*forecast.Forecast, error) {
		return forecast.Certain(load.Time(i), load.Step, 0), nil
	}, policyFunc(func(now replicas.Situation) int {
		if series.Present(now.Load) {
			seen = append(seen, now.Load)
			if !now.Forecast.Origin.Equal(now.Time) || load.Values[load.Index(now.Time)] != now.Load || now.Lead() != 4 {
				t.Errorf("inconsistent situation %+v", now)
			}
		}
		return 1
	}))
	if want := []float64{10, 20, 40}; err != nil || !slices.Equal(seen, want) {
		t.Errorf("saw %v, %v; want %v", seen, err, want)
	}
}

func TestOracleServesAllAndWastesNothing(t *testing.T) {
	random, load := rand.New(rand.NewPCG(3, 4)), minutes(make([]float64, 100)...)
	for i := range load.Values {
		load.Values[i] = 10 + 200*random.Float64()
	}
	for _, lag := range []time.Duration{0, 2 * time.Minute} {
		w := workload(2*time.Minute, lag)
		runs, _ := w.Play(load, nil, replicas.Oracle{Load: load, Lag: w.Lag()})
		asked := runs[0]
		if unserved := w.Outcome(load.Values, asked).Unserved; unserved != 0 {
			t.Errorf("lag %s: %v is unserved", lag, unserved)
		}
		for i := w.Delay(); i < len(asked)-1; i++ {
			asked[i]--
			if w.Outcome(load.Values, asked).Unserved == 0 {
				t.Fatalf("lag %s: a replica at step %d is not needed", lag, i)
			}
			asked[i]++
		}
	}
}

func TestQueue(t *testing.T) {
	q := DefaultQueue()
	// An unbounded M/M/1 queue has a 95th percentile of ln 20 / (1 - utilisation) service times.
	if got, want := q.Health(9, 10).Latency, 0.02*math.Log(20)/0.1; math.Abs(got/want-1) > 0.05 {
		t.Errorf("latency at 90%% is %v, want about %v", got, want)
	}
	if got := q.Health(20, 10); math.Abs(got.ErrorRate-0.5) > 1e-9 || got.CPUUsed != 10 {
		t.Errorf("at twice the capacity got %+v", got)
	}
	if got := q.Health(3, 0); got.ErrorRate != 1 || !series.Present(got.Latency) {
		t.Errorf("with no replicas got %+v", got)
	}
	last := q.Health(0, 10)
	for demand := 0.25; demand < 40; demand += 0.25 {
		next := q.Health(demand, 10)
		if !(next.Latency >= last.Latency && next.ErrorRate >= last.ErrorRate) {
			t.Fatalf("more load, %v, is served better: %+v after %+v", demand, next, last)
		}
		last = next
	}
}
