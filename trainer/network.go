package trainer

import (
	"cmp"
	"context"
	"flag"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/recurrent"
	"github.com/foresail-dev/foresail/trainer/lstm"
)

// checkShare is the most recent part of the examples, on which training stops early.
const checkShare = 0.15

// recipe is what the papers' networks differ in.
type recipe struct {
	steps, units, layers    int
	batch, epochs, patience int
	activation, scaling     string
}

var recipes = map[string]recipe{
	"dang-quang": {steps: 10, units: 30, layers: 1, batch: 64, epochs: 50, patience: 5, activation: "relu", scaling: "minmax"},
	"zhu":        {steps: 16, units: 128, layers: 1, batch: 128, epochs: 640, patience: 50, activation: "tanh", scaling: "zscore"},
	"bali":       {steps: 30, units: 100, layers: 2, batch: 64, epochs: 50, patience: 5, activation: "tanh", scaling: "minmax"},
}

// networkFitter leaves a setting at zero for the variant's recipe to fill.
type networkFitter struct {
	windows
	directions                             int
	variant, activation, loss              string
	units, layers, batch, epochs, patience int
	rate, dropout                          float64
}

func newLSTMFitter() fitter   { return newNetworkFitter(1) }
func newBiLSTMFitter() fitter { return newNetworkFitter(2) }

func newNetworkFitter(directions int) fitter {
	return &networkFitter{windows: windows{relative: true, examples: 100_000}, directions: directions, variant: "dang-quang", rate: 0.001}
}

func (f *networkFitter) declare(set *flag.FlagSet) {
	f.windows.declare(set)
	choiceSetting(set, &f.variant, "variant", "the paper whose settings fill in the others", "dang-quang", "zhu", "bali")
	choiceSetting(set, &f.activation, "activation", "of the cell", "tanh", "relu")
	choiceSetting(set, &f.loss, "loss", "what training lowers", "mse", "mae")
	intSetting(set, &f.units, "units", 1, recurrent.MaxUnits, "in each layer and direction")
	intSetting(set, &f.layers, "layers", 1, recurrent.MaxLayers, "stacked in each direction")
	intSetting(set, &f.batch, "batch", 2, 1024, "examples in a step of Adam")
	intSetting(set, &f.epochs, "epochs", 1, 100_000, "most passes over the examples")
	intSetting(set, &f.patience, "patience", 1, 100_000, "epochs without a gain before stopping")
	floatSetting(set, &f.rate, "rate", 1e-6, 1, "Adam's learning rate")
	floatSetting(set, &f.dropout, "dropout", 0, 0.9, "share of the last states dropped in training")
}

func (f *networkFitter) fit(ctx context.Context, job job) (model.Model, error) {
	r, w := recipes[f.variant], f.windows
	w.steps, w.scaling = cmp.Or(w.steps, r.steps), cmp.Or(w.scaling, r.scaling)
	n := &model.Network{Windowing: w.windowing(job.history, nil)}
	n.Layout = recurrent.Layout{
		Steps: n.Steps, Extras: n.Width() - n.Steps, Units: cmp.Or(f.units, r.units), Layers: cmp.Or(f.layers, r.layers),
		Directions: f.directions, Outputs: job.shape.Horizon, ReLU: cmp.Or(f.activation, r.activation) == "relu",
	}
	all, err := gather(&n.Windowing, job.history, everyStep(job.shape.Horizon), w.examples)
	if err != nil {
		return nil, err
	}
	part := func(from, to int) lstm.Examples {
		e := all.slice(from, to)
		return lstm.Examples{Inputs: e.rows.Values, Targets: e.targets.Values}
	}
	cut := int(float64(all.count()) * (1 - checkShare))
	n.Weights, err = lstm.Train(ctx, n.Layout, part(0, cut), part(cut, all.count()), lstm.Plan{
		Batch: cmp.Or(f.batch, r.batch), Epochs: cmp.Or(f.epochs, r.epochs), Patience: cmp.Or(f.patience, r.patience),
		Rate: f.rate, Dropout: f.dropout, Absolute: f.loss == "mae", Seed: job.seed, Workers: job.workers,
	})
	return n, err
}
