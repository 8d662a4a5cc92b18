package backtest

import (
	"context"
	"fmt"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/rolling"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// Options says which models to compare.
type Options struct {
	Models   []string
	Settings map[string]settings.Text // by model
	Training rolling.Plan             // for every model
	// Each, if set, is given every forecast.
	Each func(workload, model string, f *forecast.Forecast)
	// Progress, if set, is told what is being done.
	Progress func(doing string)
}

// Comparison is how the models did on one workload.
type Comparison struct {
	Workload string    `json:"workload"`
	Results  []*Result `json:"models"`
	Refusals []Refusal `json:"refused,omitempty"`
}

// Refusal is a model that could not be fitted.
type Refusal struct {
	Model  string `json:"model"`
	Reason string `json:"reason"`
}

// Check reports what is wrong with the options, before any history is read.
func (o Options) Check() error {
	for _, model := range o.Models {
		if err := o.plan(model).Check(); err != nil {
			return err
		}
	}
	return nil
}

// Signals returns what the models can use beside the signal to forecast.
func (o Options) Signals() (signals []series.Signal) {
	for _, model := range o.Models {
		signals = append(signals, o.plan(model).Signals()...)
	}
	return signals
}

func (o Options) plan(model string) rolling.Plan {
	plan := o.Training
	plan.Model, plan.Settings = model, o.Settings[model]
	return plan
}

// Compare backtests each model on each workload, one at a time so that their
// times can be compared. Among several, one that fails does not stop the rest.
func Compare(ctx context.Context, workloads []ingest.Workload, o Options) ([]Comparison, error) {
	comparisons := make([]Comparison, len(workloads))
	for i, w := range workloads {
		c := &comparisons[i]
		if w.Namespace != "" && len(workloads) > 1 {
			w.Name = w.Namespace + "/" + w.Name
		}
		c.Workload = w.Name
		for _, model := range o.Models {
			if o.Progress != nil {
				o.Progress(fmt.Sprintf("%s: backtesting %s", w.Name, model))
			}
			result, err := Run(ctx, w.Frame, o.plan(model).Among(workloads, i), func(f *forecast.Forecast) {
				if o.Each != nil {
					o.Each(w.Name, model, f)
				}
			})
			switch {
			case err == nil:
				c.Results = append(c.Results, result)
			case ctx.Err() != nil || len(workloads)*len(o.Models) == 1:
				return nil, fmt.Errorf("%s: %w", w.Name, err)
			default:
				c.Refusals = append(c.Refusals, Refusal{model, err.Error()})
			}
		}
	}
	return comparisons, nil
}
