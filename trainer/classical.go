package trainer

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer/arima"
	"github.com/foresail-dev/foresail/trainer/svr"
)

// meanSize is the mean absolute value of s, or one if s is all zeros.
// As a unit it makes a model indifferent to what the load is measured in.
func meanSize(s series.Series) float64 {
	total := 0.0
	for _, v := range s.Values {
		if series.Present(v) {
			total += math.Abs(v)
		}
	}
	return cmp.Or(total/float64(s.Count()), 1)
}

type arimaFitter struct {
	order arima.Order
	by    string
	log   bool
}

func newARIMAFitter() fitter { return &arimaFitter{order: arima.Order{P: 2, D: 1, Q: 2}} }

func (f *arimaFitter) declare(set *flag.FlagSet) {
	intSetting(set, &f.order.P, "p", 0, model.MaxARMATerms, "autoregressive terms")
	intSetting(set, &f.order.D, "d", 0, model.MaxDifferences, "times the series is differenced")
	intSetting(set, &f.order.Q, "q", 0, model.MaxARMATerms, "moving-average terms")
	choiceSetting(set, &f.by, "order", "p, d and q as given, or chosen by AIC", "given", "aic")
	set.BoolVar(&f.log, "log", f.log, "model the logarithm of the load")
}

func (f *arimaFitter) fit(ctx context.Context, job job) (model.Model, error) {
	plan := arima.Plan{Orders: []arima.Order{f.order}}
	if f.by == "aic" {
		plan.Orders = arima.Grid(arima.Order{P: 5, D: 2, Q: 3})
	}
	if f.log {
		plan.LogShift = meanSize(job.history.Target()) / 100
	}
	fitted, err := arima.Fit(ctx, job.history.Columns[0], plan)
	if errors.Is(err, arima.ErrTooFew) {
		return nil, fmt.Errorf("%w: %w", ErrTooShort, err)
	}
	return fitted, err
}

type svrFitter struct {
	windows
	plan svr.Plan
}

func newSVRFitter() fitter {
	return &svrFitter{windows{steps: 30, scaling: "minmax", examples: 10_000}, svr.Plan{C: 10, Gamma: 0.01, Epsilon: 0.01}}
}

func (f *svrFitter) declare(set *flag.FlagSet) {
	f.windows.declare(set)
	floatSetting(set, &f.plan.C, "c", 1e-3, 1e3, "the price of an error")
	floatSetting(set, &f.plan.Gamma, "gamma", 1e-6, 1e3, "how quickly the kernel falls with distance")
	floatSetting(set, &f.plan.Epsilon, "epsilon", 0, 10, "the largest scaled error that is free")
}

func (f *svrFitter) fit(ctx context.Context, job job) (model.Model, error) {
	view := f.windowing(job.history, nil)
	e, err := gather(&view, job.history, everyStep(1), f.examples)
	if err != nil {
		return nil, err
	}
	s := svr.Train(ctx, e.rows.Values, e.targets.Values, f.plan)
	return &model.SVR{Windowing: view, Gamma: f.plan.Gamma, Bias: s.Bias, Vectors: s.Vectors, Weights: s.Weights}, nil
}

// dglmFitter has little to do: the model learns as it observes.
type dglmFitter struct{ model.DGLM }

func newDGLMFitter() fitter {
	return &dglmFitter{model.DGLM{Lags: 1, TrendDiscount: 0.5, RegressionDiscount: 0.9, RandomEffect: 0.9}}
}

func (f *dglmFitter) declare(set *flag.FlagSet) {
	intSetting(set, &f.Lags, "lags", 0, model.MaxDGLMLags, "recent changes that are regressed on")
	floatSetting(set, &f.TrendDiscount, "trend", 0.01, 1, "discount factor of the level")
	floatSetting(set, &f.RegressionDiscount, "regression", 0.01, 1, "discount factor of the regression")
	floatSetting(set, &f.RandomEffect, "rho", 0.01, 1, "discount factor of the random effect")
	floatSetting(set, &f.Unit, "unit", 1e-9, 1e15, "the load that counts as one event; by default a thousandth of the mean")
}

func (f *dglmFitter) fit(_ context.Context, job job) (model.Model, error) {
	fitted := f.DGLM
	fitted.Unit = cmp.Or(f.Unit, meanSize(job.history.Target())/1000)
	return &fitted, nil
}
