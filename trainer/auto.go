package trainer

import (
	"context"

	"github.com/foresail-dev/foresail/scorer/forecast"
)

// rivalShare is what a simpler model's loss and RMSE must both be below, as a
// share of boost's. It is far from one because neither sees boost's better tail.
const rivalShare = 0.7

// autoFitter is boost, with its settings, unless the held-out samples speak clearly against it.
type autoFitter struct{ fitter }

func newAutoFitter() fitter { return autoFitter{newBoostFitter()} }

func (a autoFitter) choose(ctx context.Context, train func(fitter) (*forecast.Trained, error)) (*forecast.Trained, error) {
	best, err := train(a.fitter)
	if err != nil {
		return nil, err
	}
	loss, rmse := rivalShare*best.Validation.Loss, rivalShare*best.Validation.RMSE
	for _, rival := range []fitter{newLinearFitter(), newNaiveFitter()} {
		if ctx.Err() != nil {
			break
		}
		// A rival that cannot be fitted is no rival.
		if trained, err := train(rival); err == nil && trained.Validation.Loss < loss && trained.Validation.RMSE < rmse {
			best, loss = trained, trained.Validation.Loss
		}
	}
	return best, nil
}
