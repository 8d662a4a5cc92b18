// Package compat holds data as earlier releases stored it, which this one must open.
package compat

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/record"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/test/fixture"
)

const (
	// archive is generated data. Once released it must never be made anew: a new format gets another.
	archive      = "testdata/generated-format-1.zip"
	readingsFile = "readings.json"
)

// readings is what a release makes of a bucket, by what was read.
type readings map[string][]float64

func read(b bucket.Bucket) readings {
	ctx, all, models := context.Background(), readings{}, registry.New(b)
	for _, key := range fixture.Must(workload.List(ctx, b, workload.DefaultSite)) {
		m := fixture.Must(workload.ReadManifest(ctx, b, key))
		all[fmt.Sprint("manifest of ", key, ": ", m.Load, " in ", m.Zone, " by ", m.Model, m.Policy.Name)] = []float64{time.Duration(m.Step).Seconds(), m.Policy.Capacity}
		for signal, samples := range fixture.Must(history.New(b).Read(ctx, key, history.Query{})).Samples {
			sum := 0.0
			for _, sample := range samples {
				sum += sample.Value
			}
			all[fmt.Sprint("history of ", key, " ", signal, " from ", samples[0].UnixMilli)] = []float64{float64(len(samples)), sum}
		}
	}
	for ref := range fixture.Must(models.Heads(ctx, workload.DefaultSite)) {
		live := fixture.Must(models.Live(ctx, ref))
		all[fmt.Sprint("live in ", ref, ": ", live.ID(), " pinned ", live.Pinned)] = []float64{}
		for _, v := range fixture.Must(models.Versions(ctx, ref)) {
			all[fmt.Sprint(v.Model, " ", v.ID(), " of ", ref)] = use(v, fixture.Must(models.Load(ctx, v)))
		}
	}
	return all
}

// use returns figures that would change if a model's fields were taken to mean something else.
func use(v registry.Version, payload []byte) []float64 {
	if _, forecasts := v.Signal(); forecasts {
		f := fixture.Must(forecast.Decode(payload)).NewForecaster().Forecast()
		return append(f.Mean, f.Quantile(0, 0.9))
	}
	if v.Pooled() {
		model := fixture.Must(memory.Decode(payload))
		return []float64{float64(model.Containers), float64(model.Pasts[memory.Name("auto", "app")].Latest), model.Validation.Loss}
	}
	policy := fixture.Must(replicas.New(v.Model, replicas.Config{Learned: payload}))
	var counts []float64
	for i, load := range []float64{500, 900, 1400, 1400, 600} {
		limits := replicas.Limits{Step: step, Capacity: capacity, Min: 1, Max: 20, ServiceLevel: replicas.DefaultServiceLevel}
		now := replicas.Situation{Limits: limits, Time: v.Through.Add(time.Duration(i) * step), Load: load, Current: 5, Ready: 5}
		counts = append(counts, float64(policy.Decide(now).Replicas))
	}
	return counts
}

func unpack(t *testing.T) (dir string, b bucket.Bucket) {
	packed := fixture.Must(zip.OpenReader(archive))
	defer packed.Close()
	dir = t.TempDir()
	fixture.OK(os.CopyFS(dir, packed))
	return dir, bucket.NewDir(filepath.Join(dir, "bucket"))
}

func TestFormat1ReadsAsWhenItWasWritten(t *testing.T) {
	dir, b := unpack(t)
	var then readings
	fixture.OK(json.Unmarshal(fixture.Must(os.ReadFile(filepath.Join(dir, readingsFile))), &then))
	now := read(b)
	// The networks sum in single precision, in an order that depends on the processor.
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*math.Abs(b) }
	for what, want := range then {
		if got, found := now[what]; !found || !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: read %v (found: %v), want %v", what, got, found, want)
		}
	}
	if len(then) == 0 || len(now) != len(then) {
		t.Errorf("read %d things, want %d", len(now), len(then))
	}
}

func TestFormat1IsCarriedOn(t *testing.T) {
	ctx := t.Context()
	dir, b := unpack(t)
	recorder := fixture.Must(record.Open(ctx, record.Options{Site: workload.DefaultSite, Dir: filepath.Join(dir, "spool"), Bucket: b}))
	fixture.OK(recorder.Flush(ctx))
	fixture.OK(fixture.Must(retrain.Run(ctx, retrain.Options{Bucket: b})).Err())
	live := fixture.Must(registry.New(b).Live(ctx, registry.Forecast(fixture.Key("auto"), "load")))
	if live.Samples != spooledSteps {
		t.Errorf("the live model has seen %d samples, want %d with those of the spool", live.Samples, spooledSteps)
	}
}
