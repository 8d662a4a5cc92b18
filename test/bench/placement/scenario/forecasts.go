package scenario

import (
	"context"
	"fmt"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

// Namespace holds the workloads, and Label carries a pod's workload's name.
const (
	Namespace = "default"
	Label     = "app"
)

// publisher plays the scaler's part for one workload, with models fitted to the days before the test.
type publisher struct {
	*Workload
	cpuModel, memoryModel *forecast.Forecaster
}

func newPublisher(ctx context.Context, w *Workload) (*publisher, error) {
	cpu, err := fit(ctx, series.CPU, training(w.cpu))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.Name, err)
	}
	memory, err := fit(ctx, series.Memory, training(w.memory))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.Name, err)
	}
	return &publisher{w, cpu, memory}, nil
}

func fit(ctx context.Context, signal series.Signal, values []float64) (*forecast.Forecaster, error) {
	history := series.Series{Grid: series.Grid{Start: timeOf(-len(values)), Step: time.Minute}, Values: values}
	trained, err := trainer.Fit(ctx, history.Frame(signal), trainer.Options{Model: "seasonal"})
	if err != nil {
		return nil, err
	}
	return trained.NewForecaster(), nil
}

// observe shows the models a minute that has passed.
func (p *publisher) observe(minute int) {
	p.cpuModel.Observe(timeOf(minute), at(p.cpu, minute))
	p.memoryModel.Observe(timeOf(minute), at(p.memory, minute))
}

// forecast is issued as the minute begins.
func (p *publisher) forecast(minute int) placement.Forecast {
	return placement.Workload{
		Namespace: Namespace, Name: p.Name, Selector: Label + "=" + p.Name,
		CPU: p.cpuModel, Memory: []*forecast.Forecaster{p.memoryModel},
		Replicas: int(at(p.replicas, minute)), Min: minReplicas, Max: maxReplicas, ReplicaCPU: p.Request.CPU,
	}.Forecast(timeOf(minute))
}
