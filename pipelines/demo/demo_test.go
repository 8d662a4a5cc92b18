package demo

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

var shop = workload.Key{Site: workload.DefaultSite, Namespace: workload.DefaultNamespace, Name: "shop"}

func options(dir string) Options {
	o := Options{Replay: replay.DefaultOptions(), Dir: dir, Done: func(string, string) {}}
	o.Replay.AlsoMemory, o.Replay.Training.TrainFraction = true, 0.4
	return o
}

func TestASecondRunDoesNotSeeTheFirstOnesFuture(t *testing.T) {
	const same = 1500 // steps of the test part, which take in a retraining
	o, changed := options(t.TempDir()), Generate(2, 1)
	for i := 1152 + same; i < changed.Len(); i++ {
		changed.Columns[0][i] *= 3
	}
	var asked [][]int
	for _, history := range []ingest.Workload{Generate(2, 1), changed} {
		summary, err := Run(t.Context(), history, o)
		if err != nil {
			t.Fatal(err)
		}
		asked = append(asked, summary.Workloads[0].Replicas.Run("foresail").Asked)
	}
	if !slices.Equal(asked[0][:same], asked[1][:same]) || slices.Equal(asked[0], asked[1]) {
		t.Error("decisions should differ after the change, and only then")
	}

	left := bucket.NewDir(filepath.Join(o.Dir, bucketFolder))
	if stored, err := ingest.Stored(t.Context(), left, shop, 0, ingest.Options{}); err != nil || !slices.Equal(stored.Columns[0], changed.Columns[0]) {
		t.Errorf("the bucket does not hold the trace: %v", err)
	}
	if live, err := registry.New(left).Live(t.Context(), registry.Forecast(shop, series.Load)); err != nil || live.Sequence != 2 {
		t.Errorf("live is %+v: %v", live, err)
	}
}

func TestMemoryAloneRunsThrough(t *testing.T) {
	history := Generate(2, 1)
	history.Signals, history.Columns = history.Signals[1:], history.Columns[1:]
	summary, err := Run(t.Context(), history, options(t.TempDir()))
	if err != nil || len(summary.Verdicts) != 1 || summary.Verdicts[0].Signal != "memory" {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestAShortTraceLeavesNothing(t *testing.T) {
	history, dir := Generate(1, 1), t.TempDir()
	history.Frame = history.Slice(0, 50)
	_, err := Run(t.Context(), history, options(dir))
	if left, _ := os.ReadDir(dir); !errors.Is(err, trainer.ErrTooShort) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestAUsersBucketIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	own := bucket.NewDir(filepath.Join(dir, bucketFolder))
	if _, err := ingest.Store(t.Context(), own, shop, Generate(1, 7), workload.Manifest{}); err != nil {
		t.Fatal(err)
	}
	if _, err := Run(t.Context(), Generate(1, 1), options(dir)); err == nil || !strings.Contains(err.Error(), "no demo put there") {
		t.Errorf("got %v", err)
	}
}
