package placement

import (
	"cmp"
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
)

// Workload is what the scaler knows of a workload when it describes it to the scheduler.
type Workload struct {
	Namespace, Name string
	Selector        string

	CPU    *forecast.Forecaster   // cores, over all pods; nil without a model
	Memory []*forecast.Forecaster // bytes, the fullest pod's, in parts that add up; empty without models
	// MemoryRequest is the most that resizing is expected to ask for one pod.
	MemoryRequest float64
	// Speed is that of the nodes on which CPU was measured; zero means 1.
	Speed float64

	Replicas int // now
	// ReplicaCPU is the CPU at which a replica is added; zero if the count does not follow the load.
	ReplicaCPU float64
	Min, Max   int // the bounds of a count that does
}

// Forecast returns what one pod is expected to use from now on.
func (w Workload) Forecast(now time.Time) Forecast {
	f := Forecast{
		Version: Version, Namespace: w.Namespace, Name: w.Name, Selector: w.Selector, Issued: now,
		Start: now.Truncate(SlotWidth), StepSeconds: int(SlotWidth / time.Second), MemoryRequest: w.MemoryRequest,
	}
	// One slot more than is scored, so that the day stays covered until the next message.
	const steps = Slots + 1
	if w.CPU != nil {
		f.CPU = newBand(steps)
		for i, total := range w.CPU.Outlook(f.Start, SlotWidth, steps) {
			f.CPU.add(i, w.share(total), cmp.Or(w.Speed, 1))
		}
	}
	if len(w.Memory) > 0 {
		f.Memory = newBand(steps)
	}
	for _, part := range w.Memory {
		for i, expected := range part.Outlook(f.Start, SlotWidth, steps) {
			f.Memory.add(i, expected, 1)
		}
	}
	return f
}

// share returns one pod's part of the total. Added replicas absorb a slow
// departure from the forecast, up to Max, but not a jump from one step to the next.
func (w Workload) share(total forecast.Expected) forecast.Expected {
	pods, high := w.replicasAt(total.Mean), total.Mean+2*total.Deviation
	mean := total.Mean / pods
	unabsorbed := (high/w.replicasAt(high) - mean) / 2
	return forecast.Expected{Mean: mean, Deviation: max(unabsorbed, w.CPU.Jitter()/pods)}
}

// replicasAt is never below today's count: when that falls, the pods that remain
// take more each, but any one of them is as much less likely to remain.
func (w Workload) replicasAt(cpu float64) float64 {
	count := float64(max(w.Replicas, 1))
	if w.ReplicaCPU > 0 {
		count = max(count, float64(w.Min), min(math.Ceil(cpu/w.ReplicaCPU), float64(w.Max)))
	}
	return count
}

func newBand(steps int) Band { return Band{make([]float32, steps), make([]float32, steps)} }

// add sums deviations, not variances: a pod's containers serve the same load.
func (b Band) add(i int, e forecast.Expected, scale float64) {
	b.Mean[i] += float32(scale * e.Mean)
	b.Deviation[i] += float32(scale * e.Deviation)
}
