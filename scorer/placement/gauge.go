package placement

import "math"

const (
	// gaugeMemory is how many measurements a Gauge averages.
	gaugeMemory = 120
	// leastMeasurements is how many it takes before a pod that may still be starting is believed.
	leastMeasurements = 3
)

// Gauge follows one pod's measured use. The zero value has seen nothing.
type Gauge struct {
	count       float64
	cpu, memory moments
}

type moments struct{ mean, variance, last float64 }

// Observe takes a measurement.
func (g *Gauge) Observe(used Resources) {
	g.count = min(g.count+1, gaugeMemory)
	g.cpu.observe(used.CPU, 1/g.count)
	g.memory.observe(used.Memory, 1/g.count)
}

// Usage returns the pod's use; known is false while too little has been seen.
func (g *Gauge) Usage() (usage PodUsage, known bool) {
	return PodUsage{g.cpu.level(), g.memory.level()}, g.count >= leastMeasurements
}

func (m *moments) observe(v, share float64) {
	gap := v - m.mean
	*m = moments{m.mean + share*gap, (1 - share) * (m.variance + share*gap*gap), v}
}

// level follows a rise at once and a fall slowly.
func (m moments) level() Level {
	return Level{float32(max(m.mean, m.last)), float32(math.Sqrt(m.variance))}
}
