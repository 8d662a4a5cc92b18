package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Follower is one published model, kept up to date with live samples.
type Follower struct {
	*forecast.Forecaster
	Name    string
	Through time.Time
	signals []series.Signal
	row     []float64
}

// Follow returns a follower that has seen the model's own history.
func Follow(trained *forecast.Trained) *Follower {
	f := trained.NewForecaster()
	signals := f.Signals()
	return &Follower{f, trained.Model.Name(), trained.Through(), signals, make([]float64, len(signals))}
}

// SeesOthers reports whether the model takes signals beside the one that it forecasts.
func (f *Follower) SeesOthers() bool { return len(f.signals) > 1 }

// CatchUp shows the model those steps of frame that it has not seen. As in
// replay, it skips gaps, but for one in the last step: the forecast starts from there.
func (f *Follower) CatchUp(frame series.Frame) {
	if frame.Len() == 0 || frame.Step != f.Forecast().Step {
		return
	}
	for i := max(0, frame.Index(f.Forecast().Origin)+1); i < frame.Len(); i++ {
		for s, signal := range f.signals {
			f.row[s] = series.Missing()
			if c := slices.Index(frame.Signals, signal); c >= 0 {
				f.row[s] = frame.Columns[c][i]
			}
		}
		if series.Present(f.row[0]) || i == frame.Len()-1 {
			f.Observe(frame.Time(i), f.row...)
		}
	}
}

// Standing says whether the model may drive the decision of the step at now: it
// may if the reason is v1alpha1.ReasonModelTrusted.
func (f *Follower) Standing(now time.Time, step, maxAge time.Duration) (reason, message string) {
	switch own := f.Forecast().Step; {
	case own != step:
		return v1alpha1.ReasonModelUnusable, fmt.Sprintf("The model has a step of %s and the scaler one of %s", own, step)
	case f.Forecast().Origin.Sub(now) > step:
		return v1alpha1.ReasonModelUnusable, "The model has seen samples that are still in the future by this node's clock"
	case now.Sub(f.Through) > maxAge:
		return v1alpha1.ReasonModelStale, fmt.Sprintf("The model has not been retrained for over %s", maxAge)
	case !f.Trusted():
		return v1alpha1.ReasonModelUntrusted, "The model has lately done much worse than repeating the last value"
	}
	return v1alpha1.ReasonModelTrusted, fmt.Sprintf("The %s model is forecasting", f.Name)
}
