package retrain

import (
	"context"
	"fmt"
	"slices"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

// fitForecast fits a model, and promotes it only if it is no worse than the rival.
func (w *subject) fitForecast(ctx context.Context, rival []byte, options trainer.Options, signal series.Signal, inputs ...series.Signal) ([]candidate, error) {
	frame, err := w.frame(signal, inputs...)
	if err != nil {
		return nil, err
	}
	trained, err := trainer.Fit(ctx, frame, options)
	if err != nil {
		return nil, err
	}
	fresh, err := describe(trained, frame)
	if err != nil {
		return nil, err
	}
	fresh.Promoted, fresh.Reason = true, reasonNoRival
	// One that this release cannot decode is of no use to its scaler either.
	current, err := forecast.Decode(rival)
	if err != nil || current.Horizon != trained.Horizon {
		return []candidate{fresh}, nil
	}
	theirs, err := w.frame(signal, current.Tail.Signals[1:]...)
	if err != nil || !slices.Equal(theirs.Signals, current.Tail.Signals) {
		return []candidate{fresh}, err
	}
	return contest(fresh, trained, current, frame, theirs)
}

// contest scores both models on the samples that neither was fitted to. If the
// current one wins, it is published again with the latest history and
// calibration, or else it would go stale. frame and theirs differ only in their inputs.
func contest(fresh candidate, trained, current *forecast.Trained, frame, theirs series.Frame) ([]candidate, error) {
	own := heldOutFrom(trained, frame)
	from := max(own, heldOutFrom(current, frame))
	if from >= frame.Len()-1 {
		fresh.Reason = "the live model is of a history that is no longer stored"
		return []candidate{fresh}, nil
	}
	score := trained.Validation
	if from > own {
		score = forecast.Calibrate(trained.Model.Model, trained.Shape(), frame, from).Validation
	}
	renewed := forecast.Calibrate(current.Model.Model, current.Shape(), theirs, from)
	liveLoss := renewed.Validation.Loss
	fresh.Promoted = score.Loss <= liveLoss || !series.Present(liveLoss)
	fresh.Reason = verdict(fresh.Promoted, score.Loss, liveLoss, score.Samples)
	if fresh.Promoted || !renewed.Through().After(current.Through()) {
		return []candidate{fresh}, nil
	}
	kept, err := describe(renewed, frame)
	kept.Promoted, kept.Reason = true, reasonRenewed
	return []candidate{fresh, kept}, err
}

func verdict(promoted bool, loss, liveLoss float64, samples int) string {
	comparison := "worse"
	if promoted {
		comparison = "no worse"
	}
	return fmt.Sprintf("%s than the live model: loss %.4g against %.4g on %d held-out samples", comparison, loss, liveLoss, samples)
}

// heldOutFrom returns the step of frame from which on t was not fitted. It may lie outside frame.
func heldOutFrom(t *forecast.Trained, frame series.Frame) int {
	values := t.Tail.Columns[0]
	i := len(values)
	for left := t.Validation.Samples; left > 0 && i > 0; {
		if i--; series.Present(values[i]) {
			left--
		}
	}
	return frame.Index(t.Tail.Time(i))
}

// describe also makes sure that a scaler will accept the model.
func describe(t *forecast.Trained, frame series.Frame) (candidate, error) {
	v := t.Validation
	if !series.Present(v.Loss + v.RMSE + v.LastValueRMSE) {
		return candidate{}, fmt.Errorf("the errors of %s on held-out history are not finite: look for absurd samples", t.Model.Name())
	}
	payload, err := t.Encode()
	if err == nil {
		_, err = forecast.Decode(payload)
	}
	return candidate{registry.Version{
		Model: t.Model.Name(), Through: t.Through(), Samples: frame.Target().Count(),
		Scores: map[string]float64{"loss": v.Loss, "rmse": v.RMSE, "lastValueRmse": v.LastValueRMSE, "p90Coverage": v.Coverage},
	}, payload}, err
}
