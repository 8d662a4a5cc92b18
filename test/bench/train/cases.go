package main

import (
	"context"
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/radial"
	"github.com/foresail-dev/foresail/scorer/recurrent"
	"github.com/foresail-dev/foresail/test/bench/peers"
	"github.com/foresail-dev/foresail/trainer/arima"
	"github.com/foresail-dev/foresail/trainer/lstm"
	"github.com/foresail-dev/foresail/trainer/svr"
	"github.com/foresail-dev/foresail/trainer/trees"
)

// workers is as many cores as the peers get.
const workers = 2

// contest is one case of peers.py, and the same work in Foresail.
type contest struct {
	key, peer string
	target    float64
	ours      func(context.Context, traces) (peers.Figures, error)
}

var contests = []contest{
	{"bilstm_x", "torch-bilstm", 4, bilstm(10, 30, 64, 5)},
	{"bilstm_wide_x", "torch-bilstm-wide", 1.3, bilstm(16, 128, 128, 2)},
	{"forest_x", "sklearn-forest", 10, forest},
	{"boost_x", "lightgbm-boost", 1, boost},
	{"arima_x", "statsforecast-arima", 4, arima212},
	{"svr_x", "sklearn-svr", 2, supportVectors},
}

func secondsOf(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

func bilstm(steps, units, batch, epochs int) func(context.Context, traces) (peers.Figures, error) {
	return func(ctx context.Context, t traces) (f peers.Figures, err error) {
		d, layout := windows(t.nasa, steps), recurrent.Layout{Steps: steps, Units: units, Layers: 1, Directions: 2, Outputs: 1}
		var weights []float32
		f.Seconds = secondsOf(func() {
			examples := lstm.Examples{Inputs: d.train.rows.Values, Targets: d.train.targets.Values}
			weights, err = lstm.Train(ctx, layout, examples, lstm.Examples{}, lstm.Plan{Batch: batch, Epochs: epochs, Rate: 0.001, Workers: workers})
		}) / float64(epochs)
		if err != nil {
			return f, err
		}
		network := recurrent.NewNetwork(layout, weights)
		f.PredictSeconds = secondsOf(func() { f.RMSE = d.rmse(network.Predict) }) / float64(d.test.rows.Rows())
		return f, nil
	}
}

func forest(ctx context.Context, t traces) (f peers.Figures, _ error) {
	d, began := machineWindows(t.machines), time.Now()
	plan := trees.Bagging{Shape: trees.Shape{Depth: 100, MinSplit: 5, MinLeaf: 4}, Trees: 100, Workers: workers}
	fitted := trees.Forest(ctx, trees.BinFinely(d.train.rows), d.train.targets, plan)
	f.Seconds = time.Since(began).Seconds()
	both := make([]float64, 2)
	f.RMSE = d.rmse(func(row, outputs []float32) {
		fitted.Predict(row, both)
		outputs[0], outputs[1] = float32(both[0]), float32(both[1])
	})
	return f, nil
}

// boost has LightGBM's defaults.
func boost(ctx context.Context, t traces) (f peers.Figures, _ error) {
	d, began := windows(t.nasa, 30), time.Now()
	plan := trees.Boosting{Shape: trees.Shape{Leaves: 31, MinLeaf: 20}, Trees: 100, Rate: 0.1}
	targets := make(trees.Squared, d.train.rows.Rows())
	for r, v := range d.train.targets.Values {
		targets[r] = float64(v)
		plan.Base += targets[r] / float64(len(targets))
	}
	fitted, _ := trees.Boost(ctx, trees.Bin(d.train.rows, 255), targets, plan)
	f.Seconds = time.Since(began).Seconds()
	f.RMSE = d.rmse(func(row, outputs []float32) { outputs[0] = float32(fitted.Predict(row)) })
	return f, nil
}

func arima212(ctx context.Context, t traces) (f peers.Figures, err error) {
	var fitted *model.ARIMA
	cut := trainingPart(len(t.nasa))
	f.Seconds = secondsOf(func() {
		fitted, err = arima.Fit(ctx, t.nasa[:cut], arima.Plan{Orders: []arima.Order{{P: 2, D: 1, Q: 2}}})
	})
	if err != nil {
		return f, err
	}
	predictor, next, squares := fitted.NewPredictor(model.Shape{}), make([]float64, 1), 0.0
	for i, v := range t.nasa {
		if predictor.Predict(next); i >= cut {
			squares += (v - next[0]) * (v - next[0])
		}
		predictor.Observe(time.Time{}, t.nasa[i:i+1])
	}
	f.RMSE = []float64{math.Sqrt(squares / float64(len(t.nasa)-cut))}
	return f, nil
}

func supportVectors(ctx context.Context, t traces) (f peers.Figures, _ error) {
	d, plan := windows(t.worldCup[:10000], 30), svr.Plan{C: 10, Gamma: 0.01, Epsilon: 0.01}
	var fitted svr.Solution
	f.Seconds = secondsOf(func() { fitted = svr.Train(ctx, d.train.rows.Values, d.train.targets.Values, plan) })
	basis := radial.NewBasis(fitted.Vectors, d.train.rows.Columns, plan.Gamma)
	scratch := basis.NewRow()
	f.RMSE = d.rmse(func(row, outputs []float32) {
		outputs[0] = float32(fitted.Bias + basis.Sum(scratch, row, fitted.Weights))
	})
	return f, nil
}
