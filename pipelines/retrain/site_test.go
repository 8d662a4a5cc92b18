package retrain_test

import (
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
)

const step = 2 * time.Minute

var (
	web     = fixture.Key("web")
	webLoad = registry.Forecast(web, series.Load)
	plain   = workload.Manifest{Step: workload.Duration(step), Load: series.Load}
	// linear averages the wave's noise away, so it beats naive.
	linear, naive = workload.Choice{Name: "linear"}, workload.Choice{Name: "naive"}
)

// site is a bucket with generated workloads.
type site struct {
	*testing.T
	*fixture.Bucket
	models *registry.Registry
}

func newSite(t *testing.T) site {
	t.Parallel()
	b := fixture.NewBucket(t)
	return site{t, b, registry.New(b.Dir)}
}

// add stores steps [from, to) of the load and of any further signals.
func (s site) add(key workload.Key, m workload.Manifest, from, to int, signals ...series.Signal) {
	samples := history.Samples{series.Load: fixture.Wave(1, 1000, step, from, to)}
	for _, signal := range signals {
		samples[signal] = fixture.Wave(2, 1e9, step, from, to)
	}
	fixture.OK(history.New(s.Dir).Append(s.Context(), key, samples))
	fixture.OK(workload.WriteManifest(s.Context(), s.Dir, key, m))
}

func (s site) train(options retrain.Options) retrain.Summary {
	if options.Bucket = s.Bucket; options.Model.Name == "" {
		options.Model = linear
	}
	return fixture.Must(retrain.Run(s.Context(), options))
}

// expect trains, and checks the outcomes in the order of the workloads' names.
func (s site) expect(options retrain.Options, want ...retrain.Outcome) retrain.Summary {
	s.Helper()
	summary := s.train(options)
	if !slices.EqualFunc(summary.Results, want, func(r retrain.Result, o retrain.Outcome) bool { return r.Outcome == o }) {
		s.Fatalf("got %+v, want %v", summary.Results, want)
	}
	return summary
}

func (s site) payload(ref registry.Ref) []byte {
	return fixture.Must(s.models.Load(s.Context(), fixture.Must(s.models.Live(s.Context(), ref)).Version))
}

// expectLive checks the kind of a slot's live model, and how many steps it has seen.
func (s site) expectLive(ref registry.Ref, model string, steps int) {
	s.Helper()
	trained := fixture.Must(forecast.Decode(s.payload(ref)))
	if got := int(trained.Through().Sub(fixture.Start)/step) + 1; trained.Model.Name() != model || got != steps {
		s.Fatalf("%s is %s after %d steps, want %s after %d", ref, trained.Model.Name(), got, model, steps)
	}
}
