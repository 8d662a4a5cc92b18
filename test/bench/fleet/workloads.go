package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/shared"
)

// steps is 14 days of minutes.
const steps = 14 * 24 * 60

// traces is the real series that the workloads are generated from.
type traces struct{ loads, memories []series.Series }

func loadTraces(t harness.T) traces {
	loads := slices.DeleteFunc(read(t, "*.csv", series.Load), func(s series.Series) bool { return s.Step != time.Minute })
	return traces{loads, read(t, "bitbrains/*.csv", series.Memory)}
}

func read(t harness.T, pattern string, signal series.Signal) (all []series.Series) {
	pattern = filepath.Join(shared.Root(), "traces", pattern)
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no traces match %s: set FORESAIL_SHARED", pattern)
	}
	for _, path := range paths {
		found, err := ingest.File(path, ingest.Options{Signal: signal})
		harness.Check(t, err)
		target := found[0].Target()
		target.Values = slices.DeleteFunc(target.Values, func(v float64) bool { return !series.Present(v) })
		all = append(all, target)
	}
	return all
}

// store adds minutes [from, to) of each of a site's workloads, which all share one namespace.
func (all traces) store(t harness.T, s3 *harness.S3, site string, workloads, from, to int) {
	t.Logf("storing %d workloads", workloads)
	b := s3.Open(t)
	manifest := workload.Manifest{Step: workload.Duration(time.Minute), Load: series.Load, Memory: true}
	var writers errgroup.Group
	writers.SetLimit(8)
	for i := range workloads {
		writers.Go(func() error {
			key := workload.Key{Site: site, Namespace: "fleet", Name: fmt.Sprint("workload-", i)}
			samples := history.Samples{
				series.Load:   vary(all.loads[i%len(all.loads)], uint64(i), from, to),
				series.Memory: vary(all.memories[i%len(all.memories)], uint64(i), from, to),
			}
			if err := history.New(b).Append(t.Context(), key, samples); err != nil {
				return err
			}
			return workload.WriteManifest(t.Context(), b, key, manifest)
		})
	}
	harness.Check(t, writers.Wait())
}

// vary gives a trace a seeded start and scale, and 1% of noise, so that no two workloads are alike.
func vary(trace series.Series, seed uint64, from, to int) []series.Sample {
	random := rand.New(rand.NewPCG(seed, 0))
	offset, scale := random.IntN(len(trace.Values)), math.Exp(random.NormFloat64()/2)
	samples := make([]series.Sample, to)
	for i := range samples {
		since := time.Duration(i) * time.Minute
		value := trace.Values[(offset+int(since/trace.Step))%len(trace.Values)]
		samples[i] = series.Sample{UnixMilli: fixture.Start.Add(since).UnixMilli(), Value: value * scale * (1 + random.NormFloat64()/100)}
	}
	return samples[from:]
}
