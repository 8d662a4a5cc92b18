package trainer

import (
	"context"
	"flag"
	"fmt"
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

type naiveFitter struct{}

func newNaiveFitter() fitter { return naiveFitter{} }

func (naiveFitter) declare(*flag.FlagSet) {}

func (naiveFitter) fit(context.Context, job) (model.Model, error) { return &model.Naive{}, nil }

type seasonalFitter struct{ period string }

func newSeasonalFitter() fitter { return &seasonalFitter{period: "auto"} }

func (s *seasonalFitter) declare(set *flag.FlagSet) {
	set.StringVar(&s.period, "period", s.period, "day, week, or auto for the one that has repeated better")
}

func (s *seasonalFitter) fit(_ context.Context, job job) (model.Model, error) {
	period := season.Day
	switch s.period {
	case "day":
	case "week":
		period = season.Week
	case "auto":
		if weekRepeatsBetter(job.history.Target()) {
			period = season.Week
		}
	default:
		return nil, fmt.Errorf("seasonal: period=%q is not day, week or auto", s.period)
	}
	return &model.Seasonal{Period: period, Steps: series.Steps(period, job.shape.Step)}, nil
}

func weekRepeatsBetter(s series.Series) bool {
	back := func(i int, period time.Duration) float64 {
		return math.Abs(s.Values[i] - s.Values[i-series.Steps(period, s.Step)])
	}
	gain := 0.0
	for i := series.Steps(season.Week, s.Step); i < len(s.Values); i++ {
		if d := back(i, season.Day) - back(i, season.Week); series.Present(d) {
			gain += d
		}
	}
	return gain > 0
}
