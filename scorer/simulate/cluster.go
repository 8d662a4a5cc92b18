// Package simulate plays recorded load against scaling policies.
//
// Time moves in steps. A count decided after step i is paid for from step i+1;
// its new replicas serve once they have been asked for throughout the start-up
// time, and those it removes go at once, the youngest first.
package simulate

import (
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Workload is what is simulated.
type Workload struct {
	replicas.Limits
	MetricLag time.Duration // from a sample's time until a policy sees it
	Initial   int           // replicas that serve at first
	Queue     Queue         // the zero value estimates nothing, and policies get no Health
	// Sizes is for accounting for a run that resized its replicas: their CPU after each step, over the queue's.
	Sizes []float64
}

// Delay returns how many steps a new replica is paid for before it serves.
func (w Workload) Delay() int { return series.Steps(w.Startup, w.Step) }

// Lag returns how many steps old the newest sample is when a policy sees it.
func (w Workload) Lag() int { return series.Steps(w.MetricLag, w.Step) }

// Seen returns the limits as a policy is told them. It decides on an old
// sample, so it must look ahead by the metric lag as well.
func (w Workload) Seen() replicas.Limits {
	limits := w.Limits
	limits.Startup = time.Duration(w.Delay()+w.Lag()) * w.Step
	return limits
}

// Cluster runs one workload a step at a time: call Serve, then Scale.
type Cluster struct {
	workload Workload
	seen     replicas.Limits
	steps    int
	asked    []int    // a ring of the counts that the start-up time spans
	samples  []sample // a ring of the samples that the metric lag spans
	current  int
	size     float64 // of a replica, in usual ones
}

type sample struct {
	load   float64
	health replicas.Health
}

// NewCluster returns a cluster whose initial replicas are all ready.
func NewCluster(w Workload) *Cluster {
	initial := w.bound(w.Initial)
	unseen := sample{series.Missing(), w.Queue.Health(series.Missing(), initial)}
	return &Cluster{
		workload: w,
		seen:     w.Seen(),
		asked:    slices.Repeat([]int{initial}, w.Delay()+1),
		samples:  slices.Repeat([]sample{unseen}, w.Lag()+1),
		current:  initial,
		size:     1,
	}
}

// Serve runs the step at t under the offered load, which may be missing, and
// returns what a policy knows afterwards. Its Health is valid until the next call.
func (c *Cluster) Serve(t time.Time, load float64) replicas.Situation {
	w := &c.workload
	ready := slices.Min(c.asked)
	newest := &c.samples[c.steps%len(c.samples)]
	c.steps++
	oldest := &c.samples[c.steps%len(c.samples)]

	newest.load = load
	now := replicas.Situation{
		Limits:  c.seen,
		Time:    t.Add(-time.Duration(len(c.samples)-1) * w.Step),
		Load:    oldest.load,
		Current: c.current,
		Ready:   ready,
	}
	if w.Queue != (Queue{}) {
		now.Capacity *= c.size
		newest.health = w.Queue.sized(c.size).Health(load/now.Capacity, ready)
		newest.health.CPUAtStart = w.Queue.CPU
		now.Health = &oldest.health
	}
	return now
}

// Scale ends the step. It returns the count asked for, which is kept within the bounds.
func (c *Cluster) Scale(count int) int {
	c.current = c.workload.bound(count)
	c.asked[c.steps%len(c.asked)] = c.current
	return c.current
}

func (w *Workload) bound(count int) int { return min(max(count, w.Min), w.Max) }
