package memory

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Headroom is the least factor between the expected peak and the limit.
const Headroom = 1.2

// leastTypical is the share of a typical day's peak that a limit keeps, however quiet the hour.
const leastTypical = 0.8

// The anchors: sizes from a container's past that a surprise may resemble.
const (
	anchorHour     = iota // the peak of the last hour
	anchorDay             // of the last day
	anchorTypical         // the median of the daily peaks
	anchorRecord          // the highest of them
	anchorSameTime        // the highest at this time of day on earlier days
	// Anchors is how many there are.
	Anchors
)

// Features is the number of a View's features.
const Features = 16

// View is a Past as the model sees it. Sizes are natural logarithms, and all but
// Base are relative to Base, so that containers of any size can be pooled.
type View struct {
	Base     float64 // the peak of the last hour
	Expected float64 // that, or a peak that recurs at this time
	Floor    float64 // no limit is lower, so the model describes only what lies above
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

	daily, sameTime := p.dailyPeaks(), p.sameTimePeaks(step, zone)
	days, sameTimes := ranked(daily), ranked(sameTime)
	typical := days.quantile(0.5)

	v.Expected = max(0, above(recurring(sameTime)))
	v.Floor = max(v.Expected+math.Log(Headroom), above(typical)+math.Log(leastTypical))
	v.Anchors = [Anchors]float64{
		anchorDay:      above(daily[0]),
		anchorTypical:  above(typical),
		anchorRecord:   above(days.quantile(1)),
		anchorSameTime: above(cmp.Or(sameTimes.quantile(1), typical)),
	}
	last := above(p.slotPeak(1))
	mean, deviation := p.dayMoments()
	share, since, lately := p.activity(typical)
	v.Features = [Features]float64{
		1,
		math.Log(pastDays / float64(days.count)),
		v.Anchors[anchorDay], v.Anchors[anchorTypical], v.Anchors[anchorRecord], v.Anchors[anchorSameTime],
		above(days.quantile(0)), above(days.quantile(0.8)), above(cmp.Or(sameTimes.quantile(0.5), typical)),
		last, mean - v.Base, deviation, max(0, last+v.Base-mean-deviation),
		math.Log(share)/2 + 2, math.Log1p(since)/2 - 1.5, math.Log(lately + 0.1), // moved to lie around zero
	}
	for i, x := range v.Features {
		v.Features[i] = min(max(x, -3), 3) // a container unlike any in training must not be extrapolated to
	}
	return v
}

// byDay holds one level for each day back from now.
type byDay [pastDays]level

func (p *Past) dailyPeaks() (peaks byDay) {
	for d := range peaks {
		through := blockOf(p.Latest) - int64(d)*blocksPerDay
		peaks[d] = p.blockPeak(through-blocksPerDay+1, through)
	}
	return peaks
}

// sameTimePeaks returns the peaks around the coming step's time of day on earlier days.
func (p *Past) sameTimePeaks(step time.Duration, zone *time.Location) (peaks byDay) {
	now := time.UnixMilli(p.Latest * Slot.Milliseconds())
	ahead := int64(min(step, 12*time.Hour)/Slot) + slotsPerBlock
	for d := 1; d < len(peaks); d++ {
		then := p.Latest - int64(d)*slotsPerDay
		if zone != nil && zone != time.UTC {
			then = periodOf(now.In(zone).AddDate(0, 0, -d), Slot)
		}
		peaks[d] = p.blockPeak(blockOf(then), blockOf(then+ahead))
	}
	return peaks
}

// recurring returns what was reached at this time on both of the last two days,
// or in both of the last two weeks. Where only one is known, that one counts.
func recurring(sameTime byDay) level {
	both := func(a, b level) level { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	return max(both(sameTime[1], sameTime[2]), both(sameTime[7], sameTime[14]))
}

// ranking is levels in rising order, of which the last count are known.
type ranking struct {
	levels byDay
	count  int
}

func ranked(levels byDay) ranking {
	slices.Sort(levels[:])
	unknown, _ := slices.BinarySearch(levels[:], 1)
	return ranking{levels, len(levels) - unknown}
}

// quantile rounds up to a known level; it is unknown if all are.
func (r *ranking) quantile(q float64) level {
	return r.levels[pastDays-1-int((1-q)*float64(r.count-1))]
}

// dayMoments returns the mean and the deviation of the logarithms of the last day's slots.
func (p *Past) dayMoments() (mean, deviation float64) {
	var count, sum, squares int64
	for _, l := range &p.Slots {
		count += int64(min(l, 1))
		sum += int64(l)
		squares += int64(l) * int64(l)
	}
	scale := float64(count * levelsPerLog)
	return float64(sum) / scale, math.Sqrt(float64(count*squares-sum*sum)) / scale
}

// nearly is how far below a size still counts as reaching it: 30%.
const nearly level = 365

// activity returns the share of blocks that nearly reached a size that the Past
// holds, the blocks since the last one did, and their count, fading with age.
func (p *Past) activity(size level) (share, since, lately float64) {
	var known, reached float64
	age := len(p.Blocks)
	for _, part := range span(p.Blocks[:], blockOf(p.Latest)-int64(age)+1, blockOf(p.Latest)) {
		for _, l := range part {
			age--
			if l == 0 {
				continue
			}
			known++
			if l >= size-nearly {
				reached, since = reached+1, float64(age)
				lately += slotsPerBlock / (slotsPerBlock + since)
			}
		}
	}
	return reached / known, since, lately
}
