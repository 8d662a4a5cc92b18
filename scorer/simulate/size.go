package simulate

import "github.com/foresail-dev/foresail/scorer/replicas"

// Resize gives every replica that many cores from the next step on. Its capacity
// follows in proportion. Zero, or a cluster without a queue, changes nothing.
func (c *Cluster) Resize(cores float64) {
	if cores > 0 && c.workload.Queue.CPU > 0 {
		c.size = cores / c.workload.Queue.CPU
	}
}

// sized returns the queue of a replica with size times the CPU.
func (q Queue) sized(size float64) Queue {
	q.CPU *= size
	return q
}

// Size returns how many usual replicas one replica is worth in step i.
func (w Workload) Size(i int) float64 {
	if w.Sizes == nil || i == 0 {
		return 1
	}
	return w.Sizes[i-1]
}

// SizeRecorder is a policy that notes, for Workload.Sizes, how another resizes its replicas.
type SizeRecorder struct {
	replicas.Policy
	CPU float64 // of a usual replica

	steps int
	Sizes []float64 // nil while there has been no resize
}

// Decide implements replicas.Policy.
func (r *SizeRecorder) Decide(now replicas.Situation) replicas.Decision {
	d := r.Policy.Decide(now)
	switch r.steps++; {
	case d.CPU > 0:
		for len(r.Sizes) < r.steps-1 {
			r.Sizes = append(r.Sizes, 1)
		}
		r.Sizes = append(r.Sizes, d.CPU/r.CPU)
	case r.Sizes != nil:
		r.Sizes = append(r.Sizes, r.Sizes[len(r.Sizes)-1])
	}
	return d
}
