package memory

import (
	"cmp"
	"flag"
	"math"
	"slices"
	"time"
)

// The defaults of the Vertical Pod Autoscaler's recommender.
const (
	vpaPercentile   = 0.9
	vpaFirstBucket  = 1e7
	vpaBucketGrowth = 1.05
	vpaFloor        = 250 * mebibyte
	vpaKillRatio    = 1.2
	vpaKillStep     = 100 * mebibyte
	vpaDays         = 32 // older peaks weigh less than a billionth
)

// vpa is the Vertical Pod Autoscaler's memory target, applied at once as both
// request and limit: a percentile of daily peaks whose weight halves each day.
type vpa struct {
	margin float64

	Start time.Time // days count from the first sample
	Peaks []vpaPeak // oldest first
	Used  float64   // today's peak, without the samples that kills add
	Limit float64
}

type vpaPeak struct {
	Day   int
	Bytes float64
}

func newVPA(Config) rule { return &vpa{margin: 1.15} }

func (v *vpa) declare(set *flag.FlagSet) {
	set.Float64Var(&v.margin, "margin", v.margin, "factor on the percentile of daily peaks")
}

func (v *vpa) check() error {
	err := cmp.Or(within("margin", v.margin, 0.1, 100), checkSizes(v.Used, v.Limit))
	for _, peak := range v.Peaks {
		err = cmp.Or(err, checkSizes(peak.Bytes))
	}
	return err
}

func (v *vpa) decide(now Observation, need float64) Decision {
	if len(v.Peaks) == 0 {
		v.Start = now.Time.UTC()
	}
	today := int(now.Time.Sub(v.Start) / day)
	if len(v.Peaks) == 0 || v.Peaks[len(v.Peaks)-1].Day != today {
		v.Peaks = append(v.Peaks[max(0, len(v.Peaks)-vpaDays):], vpaPeak{today, -1})
		v.Used = 0
	}
	reason := ReasonUsage
	if now.Killed {
		need = max(need, v.Used)
		need, reason = max(need*vpaKillRatio, need+vpaKillStep), ReasonKilled
	} else {
		v.Used = max(v.Used, need)
	}
	if peak := &v.Peaks[len(v.Peaks)-1]; need > peak.Bytes {
		peak.Bytes = need
		v.Limit = max(vpaFloor, v.margin*vpaBucketEnd(v.percentile(today)))
	}
	return Decision{v.Limit, v.Limit, reason}
}

func (v *vpa) percentile(today int) float64 {
	peaks := slices.SortedFunc(slices.Values(v.Peaks), func(a, b vpaPeak) int { return cmp.Compare(a.Bytes, b.Bytes) })
	left := 0.0
	for _, peak := range peaks {
		left += vpaPercentile * math.Ldexp(1, peak.Day-today)
	}
	for _, peak := range peaks {
		if left -= math.Ldexp(1, peak.Day-today); left <= 0 {
			return peak.Bytes
		}
	}
	return peaks[len(peaks)-1].Bytes
}

// vpaBucketEnd rounds up to the end of a bucket of VPA's histogram.
func vpaBucketEnd(bytes float64) float64 {
	const growth = vpaBucketGrowth - 1
	bucket := math.Floor(math.Log1p(bytes*growth/vpaFirstBucket) / math.Log(vpaBucketGrowth))
	return vpaFirstBucket * (math.Pow(vpaBucketGrowth, bucket+1) - 1) / growth
}
