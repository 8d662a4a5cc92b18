package memory

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/memory"
)

const (
	maxExamples = 1 << 15
	quietShare  = 1.0 / 16 // of the slots that stay below the floor, kept at that much more weight
	heldShare   = 0.1      // of each history, at its end
)

var leastFloor = math.Log(memory.Headroom)

// example is what was known before a slot, and the peak that followed.
type example struct {
	view   memory.View
	peak   float64 // on the view's scale
	time   int64   // of the peak, in Unix milliseconds
	killed bool    // the need was at least peak
	held   bool
	weight float64
	draw   float64 // it stays in the pool while this is below the pool's share
}

// pool is an even sample, of bounded size, of the examples of all containers.
type pool struct {
	zone     *time.Location
	random   *rand.Rand
	share    float64
	examples []example
}

func newPool(zone *time.Location, random *rand.Rand) *pool {
	return &pool{zone: zone, random: random, share: 1}
}

// read samples a history. It returns its Past and last time, or nil if it is empty.
func (p *pool) read(history memory.History) (past *memory.Past, through time.Time) {
	step := history.Used.Step
	held := history.Used.Time(int(float64(len(history.Used.Values)) * (1 - heldShare)))
	for now := range slots(history) {
		if past == nil {
			past = new(memory.Past)
		} else if now.Time.Sub(through) <= 2*max(step, memory.Slot) {
			p.offer(past, now, step, !now.Time.Before(held))
		}
		past.Observe(now, step)
		through = now.Time
	}
	return past, through
}

// slots yields the peak of each slot that has a sample, at the time of its last one.
func slots(history memory.History) iter.Seq[memory.Observation] {
	return func(yield func(memory.Observation) bool) {
		var peak memory.Observation
		var end time.Time
		for i, used := range history.Used.Values {
			now := history.At(i)
			if !now.Known() {
				continue
			}
			if now.Time.Before(end) {
				peak = memory.Observation{Time: now.Time, Used: max(peak.Used, used), Killed: peak.Killed || now.Killed}
				continue
			}
			if !end.IsZero() && !yield(peak) {
				return
			}
			peak, end = now, now.Time.Truncate(memory.Slot).Add(memory.Slot)
		}
		if !end.IsZero() {
			yield(peak)
		}
	}
}

func (p *pool) offer(past *memory.Past, next memory.Observation, step time.Duration, held bool) {
	e := example{peak: math.Log(next.Used) - past.Base(), time: next.Time.UnixMilli(), killed: next.Killed, held: held}
	luck := p.random.Float64()
	// The least floor settles most slots without the cost of a view.
	if !e.drawn(luck, leastFloor, p.share) {
		return
	}
	if e.view = past.View(step, p.zone); !e.drawn(luck, e.view.Floor, p.share) {
		return
	}
	if p.examples = append(p.examples, e); len(p.examples) == maxExamples {
		p.share *= 0.75
		p.examples = slices.DeleteFunc(p.examples, func(e example) bool { return e.draw >= p.share })
	}
}

// drawn weighs the example by whether it rose above the floor, and reports
// whether it falls within the share.
func (e *example) drawn(luck, floor, share float64) bool {
	e.weight = 1
	if e.peak < floor && !e.killed {
		e.weight = 1 / quietShare
	}
	e.draw = luck * e.weight
	return e.draw < share
}

func (p *pool) split() (train, held []*example) {
	for i := range p.examples {
		if e := &p.examples[i]; e.held {
			held = append(held, e)
		} else {
			train = append(train, e)
		}
	}
	return train, held
}
