package ingest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/scorer/series"
)

// sandbox is what cAdvisor calls the container that only holds a pod's namespaces.
const sandbox = "POD"

// combine returns one workload's signal from the series that each hold a part of
// it. Memory is that of the fullest pod, and is also given for each container.
func combine(signal series.Signal, parts []role, step time.Duration, room *int) (history.Samples, error) {
	// Beside its containers, a series for the whole pod would count them twice.
	if named := slices.DeleteFunc(slices.Clone(parts), func(r role) bool { return r.container == "" || r.container == sandbox }); len(named) > 0 && parts[0].pod != "" {
		parts = named
	}
	if len(parts) == 1 {
		return history.Samples{signal: parts[0].Samples}, nil
	}
	grid, err := commonGrid(parts, step)
	if err != nil {
		return nil, err
	}
	totals, pods := map[series.Signal]stepValues{signal: {}}, map[string]stepValues{}
	for _, part := range parts {
		own, err := onGrid(part.Samples, grid, signal.Merge())
		if err = cmp.Or(err, spend(room, len(own.Values), grid.Step)); err != nil {
			return nil, err
		}
		switch {
		case signal == series.Memory && part.pod != "" && part.container != "":
			pods[part.pod] = pods[part.pod].add(own.Samples())
			totals[signal.Of(part.container)] = totals[signal.Of(part.container)].raise(own.Samples())
		case signal.Kind() == series.Memory && part.pod != "", signal == series.Latency:
			totals[signal].raise(own.Samples())
		default:
			totals[signal].add(own.Samples())
		}
	}
	for _, pod := range pods {
		totals[signal].raise(pod.samples())
	}
	combined := history.Samples{}
	for signal, total := range totals {
		combined[signal] = total.samples()
	}
	return combined, nil
}

// commonGrid starts with the earliest part. A step of zero is that of the longest.
func commonGrid(parts []role, step time.Duration) (grid series.Grid, err error) {
	longest := slices.MaxFunc(parts, func(a, b role) int { return len(a.Samples) - len(b.Samples) })
	if step == 0 {
		step, err = series.InferStep(longest.Samples)
	}
	earliest := slices.MinFunc(parts, func(a, b role) int { return cmp.Compare(a.Samples[0].UnixMilli, b.Samples[0].UnixMilli) })
	return series.Grid{Start: earliest.Samples[0].Time(), Step: step}, err
}

// onGrid resamples to the steps of grid that samples span.
func onGrid(samples []series.Sample, grid series.Grid, merge series.Merge) (series.Series, error) {
	start := series.Sample{UnixMilli: grid.Time(grid.Index(samples[0].Time())).UnixMilli(), Value: series.Missing()}
	return series.Resample(append([]series.Sample{start}, samples...), grid.Step, merge)
}

// stepValues is values by Unix millisecond. Pods come and go, so a part with no sample adds nothing.
type stepValues map[int64]float64

func (v stepValues) add(samples []series.Sample) stepValues {
	return v.take(samples, func(a, b float64) float64 { return a + b })
}

func (v stepValues) raise(samples []series.Sample) stepValues { return v.take(samples, math.Max) }

func (v stepValues) take(samples []series.Sample, join func(a, b float64) float64) stepValues {
	if v == nil {
		v = stepValues{}
	}
	for _, sample := range samples {
		v[sample.UnixMilli] = join(v[sample.UnixMilli], sample.Value)
	}
	return v
}

func (v stepValues) samples() []series.Sample {
	samples := make([]series.Sample, 0, len(v))
	for _, at := range slices.Sorted(maps.Keys(v)) {
		samples = append(samples, series.Sample{UnixMilli: at, Value: v[at]})
	}
	return samples
}
