package plan

import (
	"math"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// limitShare is how much of its CPU limit a pod can use before throttling shows in its latency.
	limitShare = 0.8
	// throttledShare is the use of a CPU limit at which the limit, not demand, sets the use.
	throttledShare = 0.95
	// mainShare is the least share of a pod's CPU that a main container asks for. A
	// small helper may sit at its limit however many replicas there are.
	mainShare = 0.25
	// plateauBand is how near to the ready replicas' capacity a load must stay to be capped by it.
	plateauBand = 0.02
	// learnSteps is how many samples a learned capacity needs.
	learnSteps = 3
	// learnHalfLife is in steps: a day of minutes, so that a night does not erase the peak.
	learnHalfLife = 1440
)

// ContainerCPU is one container's CPU, in cores. A request or limit of zero is unset.
type ContainerCPU struct {
	Request, Limit float64 // of one pod
	Used           float64 // over all pods, or missing
}

// PodCPU is the CPU of a workload's containers.
type PodCPU struct {
	Containers []ContainerCPU
	Used       float64 // over all containers and pods, or missing
}

// Usable returns the cores that one pod can be counted on for.
func (p PodCPU) Usable() float64 {
	usable := 0.0
	for _, c := range p.Containers {
		if c.Limit > 0 {
			c.Request = min(c.Request, limitShare*c.Limit)
		}
		usable += c.Request
	}
	return usable
}

// Counted returns the cores in use by the containers that Usable counts, which
// leaves out a sidecar without a request.
func (p PodCPU) Counted() float64 {
	used := p.Used
	for _, c := range p.Containers {
		if c.Request == 0 && series.Present(c.Used) {
			used -= c.Used
		}
	}
	return max(0, used)
}

// Need returns the replicas that the CPU in use calls for, or 0 if that is unknown.
func (p PodCPU) Need() int {
	need := p.Counted() / (surgeUtilisation * p.Usable())
	if !series.Present(need) {
		return 0
	}
	return int(math.Ceil(min(need, math.MaxInt32)))
}

// Throttled reports whether a main container runs at its limit in the ready pods.
func (p PodCPU) Throttled(ready int) bool {
	for _, c := range p.Containers {
		if c.Request < mainShare*p.Usable() {
			continue
		}
		if len(p.Containers) == 1 {
			c.Used = p.Used
		}
		if ceiling := c.Limit * float64(ready); ceiling > 0 && c.Used >= throttledShare*ceiling {
			return true
		}
	}
	return false
}

// PlateauWatch notices a load that stays just at what the ready replicas can
// serve, as a count of served requests does under overload.
type PlateauWatch struct {
	previous float64
	free     float64 // the last load that had room to be higher
}

// Capped takes one step. A level that the load also kept with room to spare is its own.
func (p *PlateauWatch) Capped(load, capacity float64, ready int) bool {
	ceiling := capacity * float64(ready)
	near := func(v, level float64) bool { return math.Abs(v-level) < plateauBand*level }
	capped := near(p.previous, ceiling) && near(load, ceiling) && !near(p.free, load)
	if p.previous = load; load < ceiling && !near(load, ceiling) {
		p.free = load
	}
	return capped
}

// Efficiency learns how much load one core serves. Samples weigh by their load:
// at night most CPU is overhead, which says nothing of the peak.
type Efficiency struct {
	Load, Cores float64
	Samples     int
}

// Observe takes one step's total load and the cores that it took.
func (e *Efficiency) Observe(load, cores float64) {
	if !(load > 0 && cores > 0 && series.Present(load*load+cores)) {
		return
	}
	keep := math.Exp2(-1.0 / learnHalfLife)
	e.Load = keep*e.Load + load*load
	e.Cores = keep*e.Cores + load*cores
	e.Samples++
}

// PerCore returns the load that one core serves, once that is known.
func (e *Efficiency) PerCore() (load float64, known bool) {
	return e.Load / e.Cores, e.Samples >= learnSteps
}
