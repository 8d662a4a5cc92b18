package scaler

import (
	"log/slog"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scorer/series"
)

func newIdleController(dir string) *Controller {
	c := &Controller{workloads: map[types.UID]*tracked{}}
	c.Memory = new(resize.Memory)
	c.Site, c.Log = "default", slog.New(slog.DiscardHandler)
	c.states = newShelf(dir, c.Log)
	return c
}

func TestStateOutlastsARestartAndDamageCostsOneWorkload(t *testing.T) {
	dir := t.TempDir()
	before := newIdleController(dir)
	for _, name := range []string{"kept", "damaged"} {
		w := before.track(newScaler(name, 0, v1alpha1.ModeAuto), learned{}, nil)
		w.since, w.published.Replicas = noon, &v1alpha1.ReplicasStatus{Asleep: true}
		w.Ledger.Saw(17)
		w.Recent.Add(noon, time.Minute, map[series.Signal]float64{series.Load: 5})
		w.Recent.Add(noon.Add(2*time.Minute), time.Minute, map[series.Signal]float64{series.Load: 7})
	}
	before.saveAll(t.Context())
	if err := before.states.files.Put(t.Context(), "default/damaged", []byte("\x82\x01half a fil")); err != nil {
		t.Fatal(err)
	}

	after := newIdleController(dir)
	after.restore(t.Context())
	w := after.workloads["kept"]
	if len(after.workloads) != 1 || w == nil {
		t.Fatalf("restored %v", after.workloads)
	}
	load := w.Recent.Columns[0]
	if w.Ledger.Peak() != 17 || !w.published.Replicas.Asleep || w.ps.Spec.Replicas.Max != 9 || load[0] != 5 || series.Present(load[1]) || load[2] != 7 {
		t.Errorf("restored %+v", w)
	}
}
