package trainer

import (
	"context"

	"github.com/foresail-dev/foresail/scorer/forecast"
)

// rivalLossShare is what a simpler model's loss must be below, as a share of
// boost's. It is far from one because the loss does not see boost's better tail.
const rivalLossShare = 0.8

// autoFitter is boost, with its settings, unless the held-out samples speak clearly against it.
type autoFitter struct{ fitter }

func newAutoFitter() fitter { return autoFitter{newBoostFitter()} }

func (a autoFitter) choose(ctx context.Context, train func(fitter) (*forecast.Trained, error)) (*forecast.Trained, error) {
	best, err := train(a.fitter)
	if err != nil {
		return nil, err
	}
	toBeat := rivalLossShare * best.Validation.Loss
	for _, rival := range []fitter{newLinearFitter(), newNaiveFitter()} {
		if ctx.Err() != nil {
			break
		}
		// A rival that cannot be fitted is no rival.
		if trained, err := train(rival); err == nil && trained.Validation.Loss < toBeat {
			best, toBeat = trained, trained.Validation.Loss
		}
	}
	return best, nil
}
