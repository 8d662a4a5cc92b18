package measure

import "math"

// Elasticity holds the SPEC Research Group's measures, in percent; less is
// better (Dang-Quang and Yoo 2021, Eq. 10 to 13).
type Elasticity struct {
	Under     float64 `json:"thetaU"` // missing replicas, relative to those required
	Over      float64 `json:"thetaO"` // surplus replicas, likewise
	UnderTime float64 `json:"timeU"`  // share of time with too few
	OverTime  float64 `json:"timeO"`  // share of time with too many
}

// Speedup returns the gain over a baseline (Eq. 14); above 1 is better. It is
// undefined if either has a measure of zero, which would decide the product alone.
func (e Elasticity) Speedup(baseline Elasticity) Figure {
	if e.product() == 0 || baseline.product() == 0 {
		return Figure(math.NaN())
	}
	return Figure(math.Pow(baseline.product()/e.product(), 0.25))
}

func (e Elasticity) product() float64 { return e.Under * e.Over * e.UnderTime * e.OverTime }

// Provisioning gathers steps of equal length. The zero value is empty.
type Provisioning struct {
	steps float64
	sum   Elasticity
}

// Add counts one step. A step that requires nothing is measured against one replica.
func (p *Provisioning) Add(required, provided int) {
	p.steps++
	switch gap := float64(provided-required) / float64(max(1, required)); {
	case gap < 0:
		p.sum.Under -= gap
		p.sum.UnderTime++
	case gap > 0:
		p.sum.Over += gap
		p.sum.OverTime++
	}
}

// Elasticity returns the measures of all that was added.
func (p *Provisioning) Elasticity() Elasticity {
	percent := 100 / max(1, p.steps)
	return Elasticity{p.sum.Under * percent, p.sum.Over * percent, p.sum.UnderTime * percent, p.sum.OverTime * percent}
}
