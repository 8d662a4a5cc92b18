// Package backtest measures how well a model would have forecast a recorded history.
package backtest

import (
	"cmp"
	"context"
	"time"

	"github.com/foresail-dev/foresail/pipelines/rolling"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/simulate"
	"github.com/foresail-dev/foresail/trainer"
)

// Level is the quantile whose coverage and loss are measured.
const Level = 0.9

// Result is how one model did on the test part.
type Result struct {
	Model   string `json:"model"`
	Horizon int    `json:"horizon"`
	// Pooled is over every step ahead, and ByStep for each of them.
	Pooled         measure.Accuracy    `json:"pooled"`
	ByStep         []measure.Accuracy  `json:"byStep"`
	P90            measure.Calibration `json:"p90"`
	Trainings      int                 `json:"trainings"`
	FitSeconds     float64             `json:"fitSeconds"`     // one training, with its validation
	PredictSeconds float64             `json:"predictSeconds"` // one sample observed and all steps forecast

	Actual series.Series `json:"-"` // the test part
	Next   []float64     `json:"-"` // for each of its steps, the forecast from the step before
}

// Run trains as plan says, and forecasts from the last training sample and from
// each later one. each is given every forecast.
func Run(ctx context.Context, history series.Frame, plan rolling.Plan, each func(*forecast.Forecast)) (*Result, error) {
	if err := plan.Check(); err != nil {
		return nil, err
	}
	plan.Horizon = cmp.Or(plan.Horizon, trainer.DefaultHorizon)
	trained, _, err := plan.Split(history.Target())
	if err != nil {
		return nil, err
	}
	schedule := plan.Schedule(history, trained)
	trainings := plan.Start(ctx, history, schedule)
	defer trainings.Close()
	feed := simulate.NewFeed(history, schedule, trainings.Next)
	scores := newScores(history.Target().Slice(trained, history.Len()), plan.Horizon)

	var last *forecast.Forecaster
	for origin := trained - 1; origin < history.Len(); origin++ {
		if !series.Present(history.Columns[0][origin]) {
			continue
		}
		began := time.Now()
		forecaster, err := feed.Through(origin)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if forecaster == last { // otherwise the time went on training
			scores.predicting += time.Since(began)
			scores.timed++
		}
		last = forecaster
		scores.add(origin+1-trained, forecaster.Forecast())
		each(forecaster.Forecast())
	}
	return scores.result(cmp.Or(plan.Model, trainer.DefaultModel), trainings), nil
}

type scores struct {
	actual     series.Series
	next       []float64
	pooled     measure.Errors
	byStep     []measure.Errors
	high       measure.Quantiles
	predicting time.Duration
	timed      int
}

func newScores(actual series.Series, horizon int) *scores {
	return &scores{
		actual: actual,
		next:   series.Gaps(len(actual.Values)),
		byStep: make([]measure.Errors, horizon),
		high:   measure.Quantiles{Level: Level},
	}
}

// add scores a forecast whose first step is step first of the test part.
func (s *scores) add(first int, f *forecast.Forecast) {
	for h, actual := range s.actual.Values[first:min(first+len(f.Mean), len(s.actual.Values))] {
		if h == 0 {
			s.next[first] = f.Mean[0]
		}
		if series.Present(actual) {
			s.pooled.Add(actual, f.Mean[h])
			s.byStep[h].Add(actual, f.Mean[h])
			s.high.Add(actual, f.Quantile(h, Level))
		}
	}
}

func (s *scores) result(model string, trainings *rolling.Trainings) *Result {
	r := &Result{
		Model: model, Horizon: len(s.byStep), Pooled: s.pooled.Accuracy(), P90: s.high.Calibration(),
		Trainings:      trainings.Done,
		FitSeconds:     trainings.Elapsed.Seconds() / float64(trainings.Done),
		PredictSeconds: s.predicting.Seconds() / float64(max(1, s.timed)),
		Actual:         s.actual, Next: s.next,
	}
	for i := range s.byStep {
		r.ByStep = append(r.ByStep, s.byStep[i].Accuracy())
	}
	return r
}
