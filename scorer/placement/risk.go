package placement

import "math"

const (
	// halfLifeSlots is how far ahead a slot counts half: the pod and its
	// neighbours may be gone by then, and the forecast is less sure.
	halfLifeSlots = 8
	// leastDeviation is the share of a node that its use may stray by, however sure the forecasts.
	leastDeviation = 0.02
	// growthDeviation is the same for the memory that pods will ask for in place.
	growthDeviation = 0.1
	// growthWeight is how much a resize that has to wait counts beside an overload.
	growthWeight = 0.05
)

// slotWeights sum to 1.
var slotWeights = func() (weights [Slots]float64) {
	fade := math.Exp2(-1.0 / halfLifeSlots)
	for slot := range weights {
		weights[slot] = math.Pow(fade, float64(slot)) * (1 - fade) / (1 - math.Pow(fade, Slots))
	}
	return weights
}()

// Strain is how one resource of a node is expected to fare over the day.
type Strain struct {
	Risk     float64 // the chance of being above allocatable, averaged over the slots
	Peak     float64 // the highest mean, as a share of allocatable
	PeakSlot int
	odds     float64 // averaged likewise
}

func (c *Curve) strain(capacity float64) Strain {
	floor := square(leastDeviation * capacity)
	var risk, allOdds, peak float64
	peakSlot := 0
	for slot, weight := range &slotWeights {
		chance, odds := above(capacity-c.mean[slot], c.variance[slot]+floor)
		risk += weight * chance
		allOdds += weight * odds
		if c.mean[slot] > peak {
			peak, peakSlot = c.mean[slot], slot
		}
	}
	return Strain{risk, peak / capacity, peakSlot, allOdds}
}

// above returns the chance and the odds that use is more than room above its
// mean. It follows Student's t with two degrees of freedom: real use has bursts
// of many deviations, which a normal distribution would call impossible. The odds
// keep rising on a node that is sure to overflow, so one more pod there never looks free.
func above(room, variance float64) (chance, odds float64) {
	// This is most of the work of scoring, so the two share one division.
	root := math.Sqrt(room*room + variance)
	gap := root - room
	shared := gap / (root * variance)
	return shared * variance / 2, shared * root * gap
}

// Assessment is how a node would fare with a pod.
type Assessment struct {
	CPU, Memory Strain
	// Cost is what the pod adds to the odds of an overload or of a resize that has to wait.
	Cost float64
	// Growth is the memory that pods request or will grow to, as a share of allocatable.
	Growth float64

	fullness float64 // the higher of the two peaks without the pod
	power    float64 // cores of speed 1
}

// Risk bounds the chance that CPU or memory is above allocatable, averaged over the slots.
func (a Assessment) Risk() float64 { return min(1, a.CPU.Risk+a.Memory.Risk) }

// Overflows reports whether expected use exceeds the node at any time of the day ahead.
func (a Assessment) Overflows() bool { return max(a.CPU.Peak, a.Memory.Peak) > 1 }

// Assess returns how the node would fare with the pod added. It may be called concurrently.
func (l *Load) Assess(pod Pod) Assessment { return l.assess(pod, 1) }

// assess counts a pod in (sign 1) or out (sign -1).
func (l *Load) assess(pod Pod, sign float64) Assessment {
	a := Assessment{
		CPU:      l.cpu.with(pod.CPU, sign),
		Memory:   l.memory.with(pod.Memory, sign),
		Growth:   (l.claimed + sign*pod.Claim) / l.memory.capacity,
		fullness: max(l.cpu.strain.Peak, l.memory.strain.Peak),
		power:    l.cpu.capacity / l.cpu.slowness,
	}
	a.Cost = a.CPU.odds - l.cpu.strain.odds + a.Memory.odds - l.memory.strain.odds +
		growthWeight*(growthOdds(a.Growth)-growthOdds(l.claimed/l.memory.capacity))
	return a
}

func growthOdds(share float64) float64 {
	_, odds := above(1-share, square(growthDeviation))
	return odds
}
