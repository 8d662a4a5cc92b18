package compat

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/record"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/trainer"
)

const (
	step     = 10 * time.Minute
	capacity = 250
	// The history ends at these steps when it is first trained on, and in the spool.
	trainedSteps, spooledSteps = 1200, 1230
)

// small keeps the archive so.
var small = map[string]settings.Text{
	"forest": {"trees": "2"}, "lstm": {"units": "4"}, "bilstm": {"units": "4"}, "ensemble": {"members": "linear+arima"},
}

// go test ./test/compat -generate writes the archive with this release's formats, if it is absent.
func TestMain(m *testing.M) {
	wanted := flag.Bool("generate", false, "write "+archive)
	if flag.Parse(); *wanted {
		generate()
	}
	m.Run()
}

func manifestOf(model string) workload.Manifest {
	return workload.Manifest{
		Step: workload.Duration(step), Zone: "Europe/Berlin", Load: series.Load, Memory: model == trainer.DefaultModel,
		Model: workload.Choice{Name: model, Settings: small[model]},
	}
}

func generate() {
	ctx, dir := context.Background(), fixture.Must(os.MkdirTemp("", "foresail-"))
	defer os.RemoveAll(dir)
	b := bucket.NewDir(filepath.Join(dir, "bucket"))
	store := func(name string, m workload.Manifest, from, to int) {
		samples := history.Samples{series.Load: fixture.Wave(1, 1000, step, from, to)}
		if m.Memory || name == "forest" {
			samples[series.CPU], samples[series.Memory.Of("app")] = fixture.Wave(2, 50, step, from, to), fixture.Wave(3, 1e8, step, from, to)
		}
		fixture.OK(errors.Join(history.New(b).Append(ctx, fixture.Key(name), samples), workload.WriteManifest(ctx, b, fixture.Key(name), m)))
	}
	train := func() { fixture.OK(fixture.Must(retrain.Run(ctx, retrain.Options{Bucket: b})).Err()) }
	for _, model := range trainer.Models() {
		store(model, manifestOf(model), 0, trainedSteps)
	}
	for _, policy := range replicas.Names() {
		if m := manifestOf("naive"); replicas.Learns(policy) {
			m.Policy = workload.Policy{Choice: workload.Choice{Name: policy}, Capacity: capacity, Startup: workload.Duration(step)}
			store(policy, m, 0, trainedSteps/2)
		}
	}
	train()

	// A slot that is rolled back, a day in two parts, and history that was never delivered.
	store("linear", manifestOf("linear"), trainedSteps, trainedSteps+5)
	train()
	fixture.Must(registry.New(b).Rollback(ctx, registry.Forecast(fixture.Key("linear"), series.Load)))
	store("linear", manifestOf("linear"), trainedSteps+5, trainedSteps+10)
	spool(filepath.Join(dir, "spool"))

	fixture.OK(os.WriteFile(filepath.Join(dir, readingsFile), fixture.Must(json.MarshalIndent(read(b), "", " ")), 0o600))
	file := fixture.Must(os.OpenFile(archive, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666))
	packed := zip.NewWriter(file)
	fixture.OK(errors.Join(packed.AddFS(os.DirFS(dir)), packed.Close(), file.Close()))
}

// spool records for a bucket that takes nothing.
func spool(dir string) {
	ctx := context.Background()
	r := fixture.Must(record.Open(ctx, record.Options{Site: workload.DefaultSite, Dir: dir, Bucket: bucket.NewDir(os.DevNull)}))
	fixture.OK(r.Declare(fixture.Key("auto"), manifestOf("auto")))
	for _, sample := range fixture.Wave(1, 1000, step, trainedSteps, spooledSteps) {
		r.Record(fixture.Key("auto"), sample.Time(), map[series.Signal]float64{series.Load: sample.Value})
	}
	if r.Flush(ctx) == nil {
		panic("the spool was delivered")
	}
}
