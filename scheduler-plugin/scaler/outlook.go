package scaler

import (
	"context"
	"time"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/series"
)

// outlookSteps is how often a forecast is sent when steps are short.
const outlookSteps = 5

// owesForecast notes whether a forecast has fallen due, and reports whether one is yet to be sent.
func (t *turn) owesForecast() bool {
	cpu, _ := t.Models.Live(registry.Forecast(t.key, series.CPU))
	memory, _ := t.Models.Live(registry.Forecast(t.key, series.Memory))
	sum := cpu.SHA256 + memory.SHA256
	t.outlookDue = t.outlookDue || sum != t.outlookSum || t.every(min(outlookSteps, max(1, int(placement.PublishPeriod/t.Step))))
	t.outlookSum = sum
	return t.outlookDue && sum != "" && !t.clockJumped && t.keepsHistory()
}

// publishForecast tells the scheduler what one pod will use. Its models are read
// anew each time: kept in memory, they would triple the scaler's size.
func (t *turn) publishForecast(ctx context.Context) {
	t.outlookDue = false
	w := placement.Workload{
		Namespace: t.key.Namespace, Name: t.key.Name, Selector: t.status.Selector, Replicas: t.shared.Next,
		CPU: t.outlook(ctx, series.CPU), Speed: t.speed,
	}
	if part := t.outlook(ctx, series.Memory); part != nil {
		w.Memory = []*forecast.Forecaster{part}
	}
	if t.modes.memory.Writes() {
		w.MemoryRequest = t.sized.PeakRequest
	}
	if t.modes.replicas != v1alpha1.ModeRecommend {
		w.ReplicaCPU, w.Min, w.Max = t.replicaCPU(), t.observed.Min, t.observed.Max
	}
	if w.CPU != nil || w.Memory != nil {
		t.forecasts.Post(t.key.String(), w.Forecast(time.Now()))
	}
}

// outlook returns the signal's model, up to date, or nil if there is none or it is stale.
func (t *turn) outlook(ctx context.Context, signal series.Signal) *forecast.Forecaster {
	f := t.load(ctx, registry.Forecast(t.key, signal)).follower
	if f == nil || t.at.Sub(f.Through) > t.MaxModelAge {
		return nil
	}
	f.CatchUp(t.Recent.Frame)
	return f.Forecaster
}

// replicaCPU returns the cores that a replica uses at its capacity, or 0 if that is unknown.
func (t *turn) replicaCPU() float64 {
	if t.ps.Spec.Load == nil {
		return t.observed.Capacity
	}
	if perCore, known := t.Efficiency.PerCore(); known {
		return t.observed.Capacity / perCore
	}
	return 0
}
