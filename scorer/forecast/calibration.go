package forecast

import (
	"errors"
	"math"
)

const (
	// Errors are binned by asinh(error / errorUnit), which is fine near zero and
	// still reaches errors of thousands of spreads.
	errorBins    = 161
	errorUnit    = 0.1
	binsPerAsinh = 8
	// errorHalfLife, in samples, keeps some tens of errors above the 99th percentile.
	errorHalfLife = 3000
)

var errorGrowth = float32(math.Exp2(1.0 / errorHalfLife))

// Errors is a histogram of one horizon's recent errors, in spreads. Each new
// error weighs more than the last, which is how the old ones fade.
type Errors struct {
	Bins  [errorBins]float32
	Total float32
	Next  float32 // the weight of the next error
}

func (e *Errors) add(z float64) {
	if e.Next == 0 {
		e.Next = 1
	}
	bin := math.Round(math.Asinh(z/errorUnit)*binsPerAsinh) + errorBins/2
	e.Bins[int(min(max(bin, 0), errorBins-1))] += e.Next
	e.Total += e.Next
	if e.Next *= errorGrowth; e.Next > 2 {
		e.Total = 0
		for i := range e.Bins {
			e.Bins[i] /= e.Next
			e.Total += e.Bins[i]
		}
		e.Next = 1
	}
}

// quantile returns the error that the share q of recent errors did not exceed.
func (e *Errors) quantile(q float64) float64 {
	if e.Total == 0 {
		return math.Sqrt2 * math.Erfinv(2*q-1)
	}
	above := (1 - q) * float64(e.Total)
	for bin := errorBins - 1; bin >= 0; bin-- {
		weight := float64(e.Bins[bin])
		if weight > above {
			return errorUnit * math.Sinh((float64(bin-errorBins/2)+0.5-above/weight)/binsPerAsinh)
		}
		above -= weight
	}
	return errorUnit * math.Sinh(-errorBins/2/binsPerAsinh)
}

func (e *Errors) validate() error {
	for _, weight := range append(e.Bins[:], e.Total, e.Next) {
		if !(weight >= 0 && weight < 1e9) {
			return errors.New("its calibration has an impossible weight")
		}
	}
	return nil
}
