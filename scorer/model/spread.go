package model

// Spreader is a Predictor that also says how far above its means the load may
// come. Only proportions matter: calibration sets the scale.
type Spreader interface {
	// Spread fills spreads for the means that Predict has just given.
	Spread(spreads []Spread)
}

// Spread is how far above its mean the load may come in one step.
type Spread struct {
	Width float64
	// Ceiling is the most that the workload is known to reach, or zero. Load
	// passes it far less readily than Width alone would say.
	Ceiling float64
}

// beyondCeiling is how much of a rise is left above the ceiling.
const beyondCeiling = 0.2

// Load returns the load that is z widths above mean.
func (s Spread) Load(mean, z float64) float64 {
	load, knee := mean+z*s.Width, max(mean, s.Ceiling)
	if s.Ceiling > 0 && load > knee {
		return knee + beyondCeiling*(load-knee)
	}
	return load
}

// Rise returns how far load is above mean, had there been no ceiling.
func (s Spread) Rise(mean, load float64) float64 {
	if knee := max(mean, s.Ceiling); s.Ceiling > 0 && load > knee {
		load = knee + (load-knee)/beyondCeiling
	}
	return load - mean
}

// Widths is the inverse of Load. It stays finite where the width is zero.
func (s Spread) Widths(mean, load float64) float64 {
	return s.Rise(mean, load) / max(s.Width, 1e-30)
}
