// Package scenario builds the mixed edge cluster of the placement benchmark
// from public traces, and plays it to schedulers.
package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	day          = 24 * 60 // minutes, the step of the scenario
	testMinutes  = 3 * day
	trainMinutes = 7 * day // or as much as a trace has
	workloads    = 60

	peakCPU    = 0.8
	peakMemory = 0.7

	// An HPA scales each workload within these bounds; its mean load needs usualReplicas.
	minReplicas, usualReplicas, maxReplicas = 2, 4, 12

	gib = 1 << 30
)

// start is when the test days begin.
var start = time.Date(2026, time.March, 3, 0, 0, 0, 0, time.UTC)

var nodeClasses = []struct {
	name  string
	count int
	node  placement.Node
}{
	{"small", 12, placement.Node{Allocatable: placement.Resources{CPU: 4, Memory: 2 * gib}, Speed: 0.5}},
	{"medium", 8, placement.Node{Allocatable: placement.Resources{CPU: 4, Memory: 8 * gib}, Speed: 1}},
	{"large", 4, placement.Node{Allocatable: placement.Resources{CPU: 16, Memory: 32 * gib}, Speed: 1.5}},
}

// Traces is the raw material: shapes of load, and the memory of virtual machines in bytes.
type Traces struct{ CPU, Memory []series.Series }

// Workload is one Deployment. Its slices run by the minute and end together,
// with the test days.
type Workload struct {
	Name    string
	Request placement.Resources // of one pod

	cpu       []float64 // over all pods, in cores of speed 1
	memory    []float64 // of each pod
	replicas  []float64
	rolloutAt int // minute of the day
}

// Scenario is what every scheduler is given.
type Scenario struct{ Workloads []*Workload }

// New builds the scenario of one seed.
func New(traces Traces, seed uint64) *Scenario {
	random := rand.New(rand.NewPCG(seed, 0))
	machines := random.Perm(len(traces.Memory))
	s := new(Scenario)
	for i := range workloads {
		shift := random.IntN(day)
		w := &Workload{
			Name:      fmt.Sprintf("workload-%02d", i),
			cpu:       window(traces.CPU[i%len(traces.CPU)], shift),
			memory:    window(traces.Memory[machines[i%len(machines)]], shift),
			rolloutAt: random.IntN(day),
		}
		floats.Scale(1/stat.Mean(training(w.cpu), nil), w.cpu)
		w.replicas = autoscale(w.cpu)
		s.Workloads = append(s.Workloads, w)
	}
	s.scale()
	return s
}

// window returns the last days of trace but for shift minutes. A gap, or a
// longer step, repeats the last value.
func window(trace series.Series, shift int) []float64 {
	var minutes []float64
	last := 0.0
	for _, v := range trace.Values {
		if series.Present(v) {
			last = v
		}
		for range trace.Step / time.Minute {
			minutes = append(minutes, last)
		}
	}
	end := len(minutes) - shift
	return slices.Clone(minutes[max(0, end-testMinutes-trainMinutes):end])
}

// autoscale returns the replicas of each minute, decided on the minute before, for a load whose mean is 1.
func autoscale(load []float64) []float64 {
	hpa := replicas.DefaultHPA()
	policy := replicas.Guard(hpa.Policy())
	now := replicas.Situation{Time: start, Current: usualReplicas, Limits: replicas.Limits{
		Step: time.Minute, Capacity: 1.0 / usualReplicas / hpa.Target, Min: minReplicas, Max: maxReplicas,
	}}
	counts := make([]float64, len(load))
	for minute, v := range load {
		counts[minute] = float64(now.Current)
		now.Time, now.Load, now.Ready = now.Time.Add(time.Minute), v, now.Current
		now.Current = policy.Decide(now).Replicas
	}
	return counts
}

// scale sizes the workloads to the cluster's peaks, and gives them their requests.
func (s *Scenario) scale() {
	var capacity placement.Resources
	for _, class := range nodeClasses {
		capacity.CPU += float64(class.count) * class.node.Allocatable.CPU * class.node.Speed
		capacity.Memory += float64(class.count) * class.node.Allocatable.Memory
	}
	cpu, memory := make([]float64, testMinutes), make([]float64, testMinutes)
	for _, w := range s.Workloads {
		for minute := range testMinutes {
			cpu[minute] += at(w.cpu, minute)
			memory[minute] += at(w.memory, minute) * at(w.replicas, minute)
		}
	}
	for _, w := range s.Workloads {
		floats.Scale(peakCPU*capacity.CPU/floats.Max(cpu), w.cpu)
		floats.Scale(peakMemory*capacity.Memory/floats.Max(memory), w.memory)
		w.Request = placement.Resources{
			CPU:    floats.Sum(training(w.cpu)) / floats.Sum(training(w.replicas)),
			Memory: stat.Mean(training(w.memory), nil),
		}
	}
}

func training(values []float64) []float64 { return values[:len(values)-testMinutes] }

// at returns the value in a minute of the test days; earlier minutes are negative.
func at(values []float64, minute int) float64 { return values[len(values)-testMinutes+minute] }

func timeOf(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
