package simulate

import (
	"iter"
	"slices"

	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Outcome is what a run of decisions cost and delivered. Steps without a sample
// are left out, as are the first few, whose replicas no decision has settled yet.
type Outcome struct {
	Steps        int     `json:"steps"`
	ReplicaHours float64 `json:"replicaHours"`
	MeanReplicas float64 `json:"meanReplicas"` // paid for, starting ones included
	MeanIdle     float64 `json:"meanIdle"`     // paid for and not serving load
	Unserved     float64 `json:"unserved"`     // share of load above ready capacity
	Covered      float64 `json:"covered"`      // share of steps with enough ready capacity
	Starts       int     `json:"starts"`       // pods started
}

// Quality is the queueing estimate of a run (Zhu et al., Table 3).
type Quality struct {
	ErrorRate      float64 `json:"errorRate"`         // share of requests refused
	LatencySeconds float64 `json:"latencyP95Seconds"` // each step's 95th percentile, weighted by its load
	CoreHoursUsed  float64 `json:"coreHoursUsed"`
}

// Served yields each step that counts, with its ready replicas. asked[i] is the
// count decided after load[i].
func (w Workload) Served(load []float64, asked []int) iter.Seq2[int, int] {
	delay := w.Delay()
	return func(yield func(int, int) bool) {
		for i := delay + 1; i < len(load); i++ {
			if series.Present(load[i]) && !yield(i, slices.Min(asked[i-1-delay:i])) {
				return
			}
		}
	}
}

// Outcome accounts for a run.
func (w Workload) Outcome(load []float64, asked []int) Outcome {
	var steps, short, starts int
	var paid, offered, unserved float64
	for i, ready := range w.Served(load, asked) {
		steps++
		paid += float64(asked[i-1]) * w.Size(i)
		offered += load[i]
		if missing := load[i] - float64(ready)*w.Size(i)*w.Capacity; missing > 0 {
			unserved += missing
			short++
		}
	}
	for i := w.Delay() + 1; i < len(asked); i++ {
		starts += max(0, asked[i]-asked[i-1])
	}
	return Outcome{
		Steps:        steps,
		ReplicaHours: paid * w.Step.Hours(),
		MeanReplicas: share(paid, float64(steps)),
		MeanIdle:     share(paid-(offered-unserved)/w.Capacity, float64(steps)),
		Unserved:     share(unserved, offered),
		Covered:      1 - share(float64(short), float64(steps)),
		Starts:       starts,
	}
}

// Quality estimates latency, errors and CPU over a run.
func (w Workload) Quality(load []float64, asked []int) Quality {
	var offered, refused, waited, cores float64
	for i, ready := range w.Served(load, asked) {
		health := w.Queue.sized(w.Size(i)).Health(load[i]/w.Size(i)/w.Capacity, ready)
		offered += load[i]
		refused += load[i] * health.ErrorRate
		waited += load[i] * health.Latency
		cores += health.CPUUsed
	}
	return Quality{share(refused, offered), share(waited, offered), cores * w.Step.Hours()}
}

// Elasticity sets a run's ready replicas against those that the load required.
func (w Workload) Elasticity(load []float64, asked []int) measure.Elasticity {
	var steps measure.Provisioning
	for i, ready := range w.Served(load, asked) {
		steps.Add(w.Needed(load[i]/w.Size(i)), ready)
	}
	return steps.Elasticity()
}

func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}
