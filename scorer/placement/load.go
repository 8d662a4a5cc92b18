package placement

import (
	"slices"
	"time"
)

// Scoring looks a day ahead, as long as a pod that is rolled out daily stays.
const (
	Slots     = 48
	SlotWidth = 30 * time.Minute
)

// requestDeviation is the deviation assumed for use known only by its request, as a share of it.
const requestDeviation = 0.25

// Resources is an amount of CPU in cores and of memory in bytes.
type Resources struct{ CPU, Memory float64 }

// Plus returns r with other added that many times.
func (r Resources) Plus(other Resources, times float64) Resources {
	return Resources{r.CPU + times*other.CPU, r.Memory + times*other.Memory}
}

// Node is what scoring needs to know of a node.
type Node struct {
	Allocatable Resources
	Speed       float64 // work done by one core; 1 is the reference
}

// Pod is what one pod is expected to use.
type Pod struct {
	CPU, Memory Use
	Claim       float64 // the memory that it requests, or is expected to grow to in place
}

// Use is a forecast if there is one, or else a level.
type Use struct {
	Curve *Curve // shared by the pods of a workload, which peak together
	Level Level
}

// Curve is a Band in the slots that scoring looks at; slot 0 holds the present.
type Curve struct{ mean, variance [Slots]float64 }

// Requested returns the level assumed for use that is neither forecast nor measured.
func Requested(request float64) Level {
	return Level{float32(request), float32(requestDeviation * request)}
}

// Curves returns the forecast from the slot that holds now; either is nil if
// its resource has none. A Band's last step stands for all later ones.
func (f Forecast) Curves(now time.Time) (cpu, memory *Curve) {
	step := time.Duration(f.StepSeconds) * time.Second
	elapsed := now.Truncate(SlotWidth).Sub(f.Start)
	return f.CPU.curve(elapsed, step), f.Memory.curve(elapsed, step)
}

// curve gives each slot the highest of the steps that overlap it.
func (b Band) curve(elapsed, step time.Duration) *Curve {
	if len(b.Mean) == 0 {
		return nil
	}
	index := func(at time.Duration) int { return int(min(max(at/step, 0), time.Duration(len(b.Mean)-1))) }
	c := new(Curve)
	for slot := range Slots {
		from := elapsed + time.Duration(slot)*SlotWidth
		for i := index(from); i <= index(from+SlotWidth-1); i++ {
			c.mean[slot] = max(c.mean[slot], float64(b.Mean[i]))
			c.variance[slot] = max(c.variance[slot], square(float64(b.Deviation[i])))
		}
	}
	return c
}

// Load is what the pods on one node are expected to use together.
type Load struct {
	cpu, memory total
	claimed     float64
}

// NewLoad sums pods on node.
func NewLoad(node Node, pods []Pod) *Load {
	// A node that reports nothing allocatable is taken as tiny, which keeps every share finite.
	l := &Load{
		cpu:    total{capacity: max(node.Allocatable.CPU, 0.001), slowness: 1 / node.Speed},
		memory: total{capacity: max(node.Allocatable.Memory, 1), slowness: 1},
	}
	l.change(1, pods...)
	return l
}

// change counts pods in (sign 1) or out (sign -1).
func (l *Load) change(sign float64, pods ...Pod) {
	for _, pod := range pods {
		l.cpu.add(pod.CPU, sign)
		l.memory.add(pod.Memory, sign)
		l.claimed += sign * pod.Claim
	}
	l.cpu.strain = l.cpu.sums.strain(l.cpu.capacity)
	l.memory.strain = l.memory.sums.strain(l.memory.capacity)
}

// total is the use of one resource on one node, in the node's own units.
type total struct {
	sums     Curve
	capacity float64
	slowness float64 // what one unit of a forecast costs here
	replicas []tally // a node has few workloads, so a search beats a map
	strain   Strain
}

// tally is how many pods on a node share a curve.
type tally struct {
	curve *Curve
	pods  float64
}

func (t *total) find(curve *Curve) int {
	return slices.IndexFunc(t.replicas, func(r tally) bool { return r.curve == curve })
}

func (t *total) add(use Use, sign float64) {
	t.sum(&t.sums, use, sign)
	if i := t.find(use.Curve); i >= 0 {
		t.replicas[i].pods += sign
	} else if use.Curve != nil {
		t.replicas = append(t.replicas, tally{use.Curve, sign})
	}
}

// sum sets dst to the total with a pod counted in or out. Different workloads
// stray from their forecasts independently, so their variances add. Replicas of
// one stray together, so their deviations add: n of them have n² times the variance.
func (t *total) sum(dst *Curve, use Use, sign float64) {
	if use.Curve == nil {
		mean, variance := sign*float64(use.Level.Mean), sign*square(float64(use.Level.Deviation))
		for slot := range Slots {
			dst.mean[slot], dst.variance[slot] = t.sums.mean[slot]+mean, t.sums.variance[slot]+variance
		}
		return
	}
	n := 0.0
	if i := t.find(use.Curve); i >= 0 {
		n = t.replicas[i].pods
	}
	meanScale, varianceScale := sign*t.slowness, (square(n+sign)-square(n))*square(t.slowness)
	for slot := range Slots {
		dst.mean[slot] = t.sums.mean[slot] + meanScale*use.Curve.mean[slot]
		dst.variance[slot] = t.sums.variance[slot] + varianceScale*use.Curve.variance[slot]
	}
}

// with returns the strain with a pod counted in or out.
func (t *total) with(use Use, sign float64) Strain {
	var changed Curve
	t.sum(&changed, use, sign)
	return changed.strain(t.capacity)
}

func square(v float64) float64 { return v * v }
