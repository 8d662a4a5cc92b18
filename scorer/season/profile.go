package season

import (
	"math"
	"time"
)

// Profile is a moving mean and deviation for each slot of a cycle.
type Profile struct {
	width  time.Duration
	forget float32
	slots  []slot
}

type slot struct{ weight, mean, variance float32 }

// NewProfile returns an empty profile of period in slots of about width, for a
// series of that step. A cycle's samples count half after halfLife cycles.
func NewProfile(period, width, step time.Duration, halfLife float64) *Profile {
	width = min(max(width, step), period)
	return &Profile{
		width:  width,
		forget: float32(math.Exp2(-float64(step) / float64(width) / halfLife)),
		slots:  make([]slot, (period+width-1)/width),
	}
}

func (p *Profile) slot(wall time.Duration) *slot {
	return &p.slots[int(wall/p.width)%len(p.slots)]
}

// Add takes the sample v at wall time.
func (p *Profile) Add(wall time.Duration, v float64) {
	s := p.slot(wall)
	s.weight = s.weight*p.forget + 1
	gap, share := float32(v)-s.mean, 1/s.weight
	s.mean += share * gap
	s.variance = (1 - share) * (s.variance + share*gap*gap)
}

// At returns what is usual at wall time; known is false if nothing was seen there.
func (p *Profile) At(wall time.Duration) (mean, deviation float64, known bool) {
	s := p.slot(wall)
	return float64(s.mean), math.Sqrt(float64(s.variance)), s.weight > 0
}
