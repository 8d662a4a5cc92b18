package memory

import (
	"math"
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

	// killGuess is how far above the limit a killed container is taken to have needed.
	killGuess = 1.25
)

// level is a size on a logarithmic scale, in steps of 0.1%. Zero is unknown.
type level uint16

const (
	levelsPerLog = 1024
	leastBytes   = mebibyte
)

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

// Observe records a sample that covers one step. One older than the latest
// counts as the latest.
func (p *Past) Observe(now Observation, step time.Duration) {
	need, known := now.need()
	if !known {
		return
	}
	if now.Killed {
		need *= killGuess
	}
	if slot := periodOf(now.Time, Slot); slot > p.Latest || p.empty() {
		p.moveTo(slot)
	}
	l := levelOf(need)
	for back := range min(max(1, int64(step/Slot)), slotsPerDay) {
		slot := p.Latest - back
		raise(cell(p.Slots[:], slot), l)
		raise(cell(p.Blocks[:], blockOf(slot)), l)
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

// known returns how much time has a measurement, in whole blocks.
func (p *Past) known() time.Duration {
	var known time.Duration
	for _, l := range &p.Blocks {
		if l > 0 {
			known += slotsPerBlock * Slot
		}
	}
	return known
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

func peakOf(ring []level, from, through int64) level {
	var peak level
	i := ringIndex(ring, from)
	for range through - from + 1 {
		peak = max(peak, ring[i])
		if i++; i == len(ring) {
			i = 0
		}
	}
	return peak
}
