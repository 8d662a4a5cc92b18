package sizing

import "math"

const (
	// lineSteps is about how many steps a loadLine remembers; it needs leastLineSteps to say anything.
	lineSteps      = 1000
	leastLineSteps = 20
	// leastCorrelation is how closely memory must follow load before it is expected to.
	leastCorrelation = 0.7
)

// loadLine is a running least-squares line of a container's memory on its pod's load.
type loadLine struct {
	Steps                                    int
	Load, Memory                             float64 // means
	LoadVariance, MemoryVariance, Covariance float64
}

func (l *loadLine) add(load, memory float64) {
	l.Steps = min(l.Steps+1, lineSteps)
	weight := 1 / float64(l.Steps)
	dLoad, dMemory := load-l.Load, memory-l.Memory
	l.Load += weight * dLoad
	l.Memory += weight * dMemory
	l.LoadVariance = (1 - weight) * (l.LoadVariance + weight*dLoad*dLoad)
	l.MemoryVariance = (1 - weight) * (l.MemoryVariance + weight*dMemory*dMemory)
	l.Covariance = (1 - weight) * (l.Covariance + weight*dLoad*dMemory)
}

// growth returns how much more than used a container should take at the next
// load. It is zero unless the load rises and memory has been seen to follow it.
func (l *loadLine) growth(used, load, next float64) float64 {
	follows := l.Steps >= leastLineSteps && l.Covariance > leastCorrelation*math.Sqrt(l.LoadVariance*l.MemoryVariance)
	if !follows || !(next > load && load > 0) {
		return 0
	}
	// No line is believed to rise faster than in proportion.
	return (next - load) * min(l.Covariance/l.LoadVariance, used/load)
}
