package scaler

import (
	"maps"
	"time"

	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

// horizonGrain keeps a start-up time that wavers from changing what is trained.
const horizonGrain = 5

// toMeasure asks between steps only for what can make Foresail act between them.
func (t *turn) toMeasure() sources.Workload {
	spec := &t.ps.Spec
	w := sources.Workload{Namespace: t.ps.Namespace, Name: spec.TargetRef.Name, Kind: spec.TargetRef.Kind}
	w.Pods, w.Starting = t.target.podNames()
	want := func(wanted bool, signals ...series.Signal) {
		if wanted {
			w.Signals = append(w.Signals, signals...)
		}
	}
	want(spec.Replicas != nil, series.Load)
	want(spec.Replicas != nil || t.newStep, series.CPU)
	want(spec.Memory != nil || t.newStep, series.Memory)
	want(spec.Memory != nil && t.newStep, series.Kills)
	// Only a model that is asked for by name, here or to the trainer, can use these.
	seesMore := spec.Model != nil && spec.Model.Name != "auto" || t.model.follower != nil && t.model.follower.SeesOthers()
	want(seesMore && t.newStep, series.NetworkIn, series.NetworkOut, series.DiskRead, series.DiskWrite)
	if spec.Load == nil && spec.Replicas != nil {
		w.Uncounted = t.target.withoutCPURequest()
	}
	if load := spec.Load; load != nil {
		w.Query = load.Query
		if load.Preset != "" {
			w.Load, w.Ingress = series.Requests, sources.Ingress{Preset: load.Preset, Service: load.Service}
			want(t.newStep, series.Requests, series.Errors, series.Latency)
		}
	}
	return w
}

// keepsHistory reports whether this PredictiveScaler makes the history under its workload's name.
func (t *turn) keepsHistory() bool { return t.rivals.keepers[historyName(t.ps)].UID == t.ps.UID }

// record keeps a step's samples. A load that is capped or incomplete is not the
// demand, so it is left as a gap and nothing learns from it.
func (t *turn) record(s sample, capped bool) {
	values := maps.Clone(s.Values)
	maps.DeleteFunc(values, func(signal series.Signal, _ float64) bool {
		lowerBound := (capped || s.Partial) && (signal == series.Load || signal == series.CPU)
		return lowerBound || signal.Kind() == series.CPU && signal.Container() != ""
	})
	if t.keepsHistory() && len(values) > 0 {
		t.Recorder.Record(t.key, s.at, values)
	}
	t.Recent.Add(s.at, t.Step, values)
}

// describe tells the trainer what to fit.
func (t *turn) describe() {
	if !t.keepsHistory() {
		return
	}
	if t.Recorder.Declare(t.key, t.manifestOf(&t.ps.Spec, t.observed.Limits)) != nil {
		return // only a wrong zone can cause this, and Ready says so
	}
	t.Recorder.Backfill(t.key, t.Source, t.measured, t.Step)
}

func (c *Controller) manifestOf(spec *v1alpha1.PredictiveScalerSpec, limits replicas.Limits) workload.Manifest {
	manifest := workload.Manifest{Step: workload.Duration(c.Step), Zone: spec.TimeZone, Memory: spec.Memory != nil}
	if spec.Replicas != nil {
		manifest.Load, manifest.Horizon = series.Load, (limits.Lead()+horizonGrain-1)/horizonGrain*horizonGrain
		if choice := spec.Model; choice != nil {
			manifest.Model = workload.Choice{Name: choice.Name, Settings: choice.Settings}
		}
		if choice := spec.Policy; choice != nil {
			manifest.Policy = workload.Policy{
				Choice:   workload.Choice{Name: choice.Name, Settings: choice.Settings},
				Capacity: plan.Round(limits.Capacity), Startup: workload.Duration(time.Duration(limits.Lead()-1) * c.Step),
				Min: limits.Min, Max: limits.Max, ServiceLevel: limits.ServiceLevel,
			}
		}
	}
	return manifest
}

func (t *turn) health(reading sources.Reading, cpu plan.PodCPU) *replicas.Health {
	h := &replicas.Health{
		CPUUsed: cpu.Counted(), MemoryUsed: reading.Value(series.Memory),
		Latency: reading.Value(series.Latency), ErrorRate: reading.Value(series.Errors) / reading.Value(series.Requests),
	}
	for c := range t.target.containers() {
		h.CPURequest += c.Resources.Requests.Cpu().AsApproximateFloat64()
		h.MemoryRequest += c.Resources.Requests.Memory().AsApproximateFloat64()
		h.MemoryLimit += c.Resources.Limits.Memory().AsApproximateFloat64()
	}
	h.Nodes = t.nodes
	if h.CPUAtStart, _ = t.target.cpuAtStart(); t.cpuStuck() {
		h.CPUCeiling = h.CPUAtStart
	}
	for _, size := range []*float64{&h.CPURequest, &h.MemoryLimit} {
		if *size == 0 {
			*size = series.Missing()
		}
	}
	return h
}
