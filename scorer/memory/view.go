package memory

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// The anchors: sizes from a container's past that its next peak may resemble.
const (
	anchorHour     = iota // the peak of the last hour
	anchorDay             // of the last day
	anchorTypical         // the median of the daily peaks
	anchorRecord          // the highest of them
	anchorSameTime        // the highest at this time of day on earlier days
	anchorWeekAgo         // at this time a week ago
	// Anchors is how many there are.
	Anchors
)

// Features is the number of a View's features.
const Features = 8

// View is a Past as the model sees it. Sizes are natural logarithms, and all but
// Base are relative to Base, so that containers of any size can be pooled.
type View struct {
	Base     float64 // the peak of the last hour
	Anchors  [Anchors]float64
	Features [Features]float64
}

// Base returns the Base of the Past's View, at a fraction of the cost.
func (p *Past) Base() float64 { return p.slotPeak(slotsPerHour).log() }

// View describes the Past, which must hold a sample, for a forecast of the next
// step or slot, whichever is longer.
func (p *Past) View(step time.Duration, zone *time.Location) View {
	v := View{Base: p.Base()}
	above := func(l level) float64 { return l.log() - v.Base }

	block := blockOf(p.Latest)
	peaks := make([]level, 0, pastDays)
	for d := range int64(pastDays) {
		if peak := p.blockPeak(block-(d+1)*blocksPerDay+1, block-d*blocksPerDay); peak > 0 {
			peaks = append(peaks, peak)
		}
	}
	today := peaks[0]
	slices.Sort(peaks)
	typical := peaks[len(peaks)/2]

	var sameTime level
	for d := 1; d < pastDays; d++ {
		sameTime = max(sameTime, p.daysAgo(d, step, zone))
	}
	v.Anchors = [Anchors]float64{
		anchorDay:      above(today),
		anchorTypical:  above(typical),
		anchorRecord:   above(peaks[len(peaks)-1]),
		anchorSameTime: above(cmp.Or(sameTime, typical)),
		anchorWeekAgo:  above(cmp.Or(p.daysAgo(7, step, zone), typical)),
	}
	v.Features[0] = 1
	copy(v.Features[1:], v.Anchors[1:])
	v.Features[Anchors] = above(p.slotPeak(1))
	v.Features[Anchors+1] = math.Log(float64(len(peaks)) / pastDays)
	return v
}

// daysAgo returns the peak around the coming step's time of day, some days earlier.
func (p *Past) daysAgo(days int, step time.Duration, zone *time.Location) level {
	then := p.Latest - int64(days)*slotsPerDay
	if zone != nil && zone != time.UTC {
		then = periodOf(time.UnixMilli(p.Latest*Slot.Milliseconds()).In(zone).AddDate(0, 0, -days), Slot)
	}
	ahead := int64(min(step, 12*time.Hour)/Slot) + slotsPerBlock
	return p.blockPeak(blockOf(then), blockOf(then+ahead))
}
