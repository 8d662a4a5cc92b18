package placement

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func TestSpeedsAreLearnedThroughAChainOfWorkloads(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	use := func(load, speed float64) []float64 { return []float64{load / speed * (0.9 + random.Float64()/5)} }
	var s Speeds
	for range 200 {
		load := 0.2 + random.Float64()
		s.Observe(map[string][]float64{"pi": use(load, 0.5), "nuc": use(load, 1)})
		s.Observe(map[string][]float64{"nuc": use(3*load, 1), "rack": use(3*load, 1.5)})
		s.Observe(map[string][]float64{"nuc": {0.002}, "idle": {0.004}})
		s.Observe(map[string][]float64{"island": use(load, 1), "islet": use(load, 2)})
	}
	speeds := s.Estimate(map[string]float64{"pi": 0.5})
	near(t, "nuc", speeds["nuc"], 1, 0.03)
	near(t, "rack", speeds["rack"], 1.5, 0.05)
	if len(speeds) != 3 {
		t.Errorf("learned %v, want nothing from idling or from classes with no link to a known one", speeds)
	}
}

func TestOneComparisonIsNotBelieved(t *testing.T) {
	var s Speeds
	s.Observe(map[string][]float64{"a": {1}, "b": {9}})
	if speeds := s.Estimate(map[string]float64{"a": 1}); len(speeds) != 1 {
		t.Errorf("learned %v", speeds)
	}
}

func TestMeanSpeed(t *testing.T) {
	near(t, "of none", MeanSpeed(nil), 0, 0)
	near(t, "of a slow and a usual node", MeanSpeed([]float64{0.5, 1}), 2.0/3, 1e-12)
}

func TestStartUpIsThatOfTheSlowestClass(t *testing.T) {
	s := Startups{}
	if _, measured := s.Slowest(); measured {
		t.Error("measured before any start")
	}
	observe := func(class string, n int, took time.Duration) {
		s.Observe(class, Start{fmt.Sprint(class, n), noon.Add(time.Duration(n) * time.Minute), took})
	}
	expect := func(why string, want time.Duration) {
		t.Helper()
		if got, _ := s.Slowest(); got != want {
			t.Errorf("%s: got %s, want %s", why, got, want)
		}
	}
	observe("pi", 0, time.Minute)
	for n := range 30 {
		observe("rack", n, 5*time.Second)
	}
	expect("many fast starts", time.Minute)
	observe("rack", 31, time.Hour)
	observe("rack", 31, time.Hour)
	expect("one mishap, seen twice", time.Minute)
	for n := range startsKept {
		observe("pi", 1+n, 20*time.Second)
	}
	expect("a smaller image", 20*time.Second)
}

func TestGaugeFollowsARiseAtOnceAndAFallSlowly(t *testing.T) {
	var g Gauge
	g.Observe(Resources{CPU: 1, Memory: gib})
	if _, known := g.Usage(); known {
		t.Error("believed one measurement")
	}
	g.Observe(Resources{CPU: 1, Memory: gib})
	g.Observe(Resources{CPU: 4, Memory: gib / 4})
	usage, known := g.Usage()
	if !known {
		t.Fatal("did not believe three")
	}
	near(t, "CPU", float64(usage.CPU.Mean), 4, 1e-6)
	near(t, "its deviation", float64(usage.CPU.Deviation), 1.41421, 1e-4)
	near(t, "memory", float64(usage.Memory.Mean), 0.75*gib, 100)
}
