//go:build e2e && linux

package fault

import (
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

func (w *world) slot() registry.Ref { return registry.Forecast(w.key, series.Load) }

func (w *world) live() registry.Pointer {
	return fixture.Must(registry.New(w.bucket).Live(w.Context(), w.slot()))
}

// storedLoad returns the load in the bucket, by time.
func (w *world) storedLoad() map[int64]float64 {
	load := map[int64]float64{}
	for _, sample := range fixture.Must(history.New(w.bucket).Read(w.Context(), w.key, history.Query{})).Samples[series.Load] {
		load[sample.UnixMilli] = sample.Value
	}
	return load
}

// trainUntil runs the trainer, as its schedule would, until it succeeds and check passes.
func (w *world) trainUntil(awaited string, check func() error) {
	w.Helper()
	w.await(awaited, func(appsv1.Deployment) error {
		time.Sleep(time.Second)
		if stdout, stderr, err := w.foresail("train", "--allow-empty").Output(); err != nil {
			return fmt.Errorf("%w: %s%s", err, stdout, stderr)
		}
		return check()
	})
}

// recovers waits for the whole round: a sample from now on is stored, trained on, and forecast from.
func (w *world) recovers() {
	w.Helper()
	since := time.Now()
	w.trainUntil("a model of new samples", func() error {
		live, err := registry.New(w.bucket).Live(w.Context(), w.slot())
		if err == nil && live.Through.Before(since) {
			return fmt.Errorf("the live one ends %s too early", since.Sub(live.Through))
		}
		return err
	})
	version := int64(w.live().Sequence)
	w.awaitStatus("the scaler to use it", func(s v1alpha1.PredictiveScalerStatus) bool {
		return s.Model != nil && s.Model.Version == version &&
			meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionReady) && meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionForecasting)
	})
	w.awaitServed()
}

// outage checks that the scaler works on while its history has nowhere to go,
// and that what it measured meanwhile is stored after mend.
func (w *world) outage(mend func()) {
	w.Helper()
	w.scalesUp()
	w.endure(awhile)
	level, end := float64(w.level.Load()), time.Now().Add(-time.Second)
	mend()
	w.trainUntil("the samples of the outage", func() error {
		for at, load := range w.storedLoad() {
			if load >= level && load <= level+1 && at < end.UnixMilli() {
				return nil
			}
		}
		return fmt.Errorf("no load of %v is stored from before %s", level, end)
	})
}

// trainFails checks that the trainer owns up to a fault.
func (w *world) trainFails(command harness.Command, cause string) {
	w.Helper()
	if _, stderr, err := command.Output(); err == nil || !strings.Contains(stderr, cause) {
		w.Errorf("train gave %v and %q, want a failure that names %q", err, stderr, cause)
	}
}
