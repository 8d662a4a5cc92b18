package memory

import (
	"errors"
	"math"
	"slices"
	"time"
)

// Slot is the period that Foresail's policy plans for, whatever the step.
const Slot = 5 * time.Minute

const (
	slotsPerHour  = int64(time.Hour / Slot)
	slotsPerDay   = 24 * slotsPerHour
	slotsPerBlock = 6
	blocksPerDay  = slotsPerDay / slotsPerBlock
	pastDays      = 15
)

// level is a size on a logarithmic scale, in steps of 0.1%. Zero is unknown.
type level uint16

const (
	levelsPerLog = 1024
	leastBytes   = mebibyte
)

var leastLevel, mostLevel = levelOf(leastBytes), levelOf(killGuess * maxBytes)

func levelOf(bytes float64) level {
	return level(math.Ceil(levelsPerLog * math.Log(max(bytes, leastBytes))))
}

func (l level) log() float64 { return float64(l) / levelsPerLog }

// Past is all that Foresail's policy remembers of a container: its peak in each
// slot of the last day, and in each half-hour block of the last 15 days.
type Past struct {
	Latest int64 // the slot of the last sample
	Slots  [slotsPerDay]level
	Blocks [pastDays * blocksPerDay]level
}

// Observe records a sample that covers one step, unless it is too old to be remembered.
func (p *Past) Observe(now Observation, step time.Duration) {
	if !now.Known() {
		return
	}
	last := periodOf(now.Time, Slot)
	if last > p.Latest || p.empty() {
		p.moveTo(last)
	}
	l := levelOf(now.guess())
	for back := range min(max(1, int64(step/Slot)), slotsPerDay) {
		slot := last - back
		if p.Latest-slot < slotsPerDay {
			raise(cell(p.Slots[:], slot), l)
		}
		if blockOf(p.Latest)-blockOf(slot) < int64(len(p.Blocks)) {
			raise(cell(p.Blocks[:], blockOf(slot)), l)
		}
	}
}

func (p *Past) empty() bool { return *cell(p.Slots[:], p.Latest) == 0 }

func (p *Past) moveTo(slot int64) {
	forget(p.Slots[:], p.Latest, slot)
	forget(p.Blocks[:], blockOf(p.Latest), blockOf(slot))
	p.Latest = slot
}

// merge adds what another record of the same container holds.
func (p *Past) merge(other Past) {
	if other.empty() {
		return
	}
	if p.empty() || other.Latest > p.Latest {
		*p, other = other, *p
	}
	other.moveTo(p.Latest)
	for i, l := range other.Slots {
		raise(&p.Slots[i], l)
	}
	for i, l := range other.Blocks {
		raise(&p.Blocks[i], l)
	}
}

// covers reports whether that much time, in whole blocks, has a measurement.
func (p *Past) covers(length time.Duration) bool {
	for _, l := range &p.Blocks {
		if length <= 0 {
			break
		}
		if l > 0 {
			length -= slotsPerBlock * Slot
		}
	}
	return length <= 0
}

// check refuses a stored Past that Observe could not have made.
func (p *Past) check() error {
	if *p == (Past{}) {
		return nil
	}
	sound := max(p.Latest, -p.Latest) < math.MaxUint32 && !p.empty() && *cell(p.Blocks[:], blockOf(p.Latest)) > 0
	for _, levels := range [][]level{p.Slots[:], p.Blocks[:]} {
		sound = sound && !slices.ContainsFunc(levels, func(l level) bool { return l > 0 && (l < leastLevel || l > mostLevel) })
	}
	if !sound {
		return errors.New("its record of past peaks makes no sense")
	}
	return nil
}

// slotPeak returns the peak of the last n slots.
func (p *Past) slotPeak(n int64) level { return peakOf(p.Slots[:], p.Latest-n+1, p.Latest) }

// blockPeak returns the peak of blocks from to through, which must be remembered.
func (p *Past) blockPeak(from, through int64) level { return peakOf(p.Blocks[:], from, through) }

func blockOf(slot int64) int64 { return floorDiv(slot, slotsPerBlock) }

func ringIndex(ring []level, n int64) int {
	size := int64(len(ring))
	return int((n%size + size) % size)
}

func cell(ring []level, n int64) *level { return &ring[ringIndex(ring, n)] }

func raise(l *level, to level) { *l = max(*l, to) }

// forget clears the cells that the periods after from, up to through, take over.
func forget(ring []level, from, through int64) {
	for n := max(from+1, through-int64(len(ring))+1); n <= through; n++ {
		*cell(ring, n) = 0
	}
}

// span returns the cells of the periods from to through, oldest first.
func span(ring []level, from, through int64) [2][]level {
	first, last := ringIndex(ring, from), ringIndex(ring, through)
	if first <= last {
		return [2][]level{ring[first : last+1]}
	}
	return [2][]level{ring[first:], ring[:last+1]}
}

func peakOf(ring []level, from, through int64) level {
	var peak level
	for _, part := range span(ring, from, through) {
		for _, l := range part {
			peak = max(peak, l)
		}
	}
	return peak
}
