// Package explain says why a forecast is what it is.
package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

// mostSteps bounds how far past its training a model is followed.
const mostSteps = 5_000_000

// Report is one forecast taken apart. Base and the effects add up to Mean.
type Report struct {
	Model  string        `json:"model"`
	Signal series.Signal `json:"signal"`
	Origin time.Time     `json:"origin"` // the last sample seen, called t in names
	Time   time.Time     `json:"timestamp"`
	Mean   float64       `json:"forecast"`
	P90    float64       `json:"p90"`
	model.Explanation
	Importance Importance        `json:"importance"`
	Second     *Second           `json:"secondOutput,omitempty"`
	Candidates []model.Candidate `json:"ensemble,omitempty"`
}

// Second is a forest's forecast of its other signal, for the step after the origin.
type Second struct {
	Signal series.Signal `json:"signal"`
	Mean   float64       `json:"forecast"`
}

// Forecast explains what trained expects ahead steps after the last sample.
// history, which has trained's step, supplies the samples since the training.
func Forecast(trained *forecast.Trained, history series.Frame, ahead int) (Report, error) {
	if ahead < 1 || ahead > trained.Horizon {
		return Report{}, fmt.Errorf("the model looks 1 to %d steps ahead, not %d", trained.Horizon, ahead)
	}
	all, err := extended(trained.Tail, history)
	if err != nil {
		return Report{}, err
	}
	forecaster, h := trained.NewForecaster(), ahead-1
	var row []float64
	for i := trained.Tail.Len(); i < all.Len(); i++ {
		row = all.Row(i, row)
		forecaster.Observe(all.Time(i), row...)
	}
	f := forecaster.Forecast()
	r := Report{
		Model: trained.Model.Name(), Signal: all.Signals[0], Origin: f.Origin, Time: f.Time(h),
		Mean: f.Mean[h], P90: f.Quantile(h, 0.9),
	}
	predictor := trained.Model.NewPredictor(trained.Shape())
	explainer, ok := predictor.(model.Explainer)
	if !ok {
		return Report{}, fmt.Errorf("the %s model cannot explain itself", r.Model)
	}
	if windowed, ok := trained.Model.Model.(model.Windowed); ok {
		follow(all, predictor.Observe, func(int) {})
		r.Importance = byPermutation(windowed, all, h)
	} else {
		r.Importance = byEffect(predictor, explainer, all, h)
	}
	r.Explanation = explainer.Explain(h)
	slices.SortStableFunc(r.Contributions, func(a, b model.Contribution) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	if total := r.Total(); total < 0 {
		r.Contributions = append(r.Contributions, model.Contribution{Name: "floor at zero", Effect: -total})
	}
	switch m := trained.Model.Model.(type) {
	case *model.Ensemble:
		r.Candidates = m.Candidates
	case *model.Forest:
		r.Second = secondOf(m, all)
	}
	return r, nil
}

// extended returns tail and then what history has after it, up to its last sample.
func extended(tail, history series.Frame) (series.Frame, error) {
	if history.Step != tail.Step {
		return series.Frame{}, fmt.Errorf("the model has a step of %s, and the history one of %s", tail.Step, history.Step)
	}
	offset := tail.Index(history.Start)
	steps := max(tail.Len(), offset+history.Target().Split(1))
	if steps > mostSteps {
		return series.Frame{}, fmt.Errorf("the history ends over %d steps after the model was trained", mostSteps)
	}
	all := series.Frame{Grid: tail.Grid, Signals: tail.Signals}
	for c, signal := range tail.Signals {
		column := series.Gaps(steps)
		from := slices.Index(history.Signals, signal)
		if c == 0 {
			from = 0 // whatever stands in for load
		}
		if skipped := max(0, -offset); from >= 0 && skipped < history.Len() && offset < steps {
			copy(column[offset+skipped:], history.Columns[from][skipped:])
		}
		copy(column, tail.Columns[c])
		all.Columns = append(all.Columns, column)
	}
	return all, nil
}

// follow shows every step to observe, and calls visit after each of the most
// recent samples: about those that training held out.
func follow(all series.Frame, observe func(time.Time, []float64), visit func(step int)) {
	const share, most = 0.15, 500
	from := all.Target().Split(1 - min(share, most/float64(max(1, all.Target().Count()))))
	var row []float64
	for i := range all.Len() {
		row = all.Row(i, row)
		if observe(all.Time(i), row); i >= from && series.Present(row[0]) {
			visit(i)
		}
	}
}

func secondOf(forest *model.Forest, all series.Frame) *Second {
	if len(forest.Inputs) < 2 {
		return nil
	}
	follower := forest.NewFollower()
	follow(all, follower.Observe, func(int) {})
	return &Second{forest.Inputs[1].Signal, max(0, forest.Second(follower.Values()))}
}
