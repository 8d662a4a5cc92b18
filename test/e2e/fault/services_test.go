//go:build e2e && linux

package fault

import (
	"context"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

// TestFaultsOfServices has a site with S3 and NATS servers of its own.
func TestFaultsOfServices(t *testing.T) {
	t.Parallel()
	w, s3, nats := newWorld(t), harness.StartMinIO(t), harness.StartNATS(t)
	w.bucket = s3.Open(t)
	w.foresail = func(args ...string) harness.Command {
		command := s3.Foresail(t, args...)
		command.Env = append(command.Env, "FORESAIL_NATS_URL="+nats.URL)
		return command
	}
	w.startScaler(scaler.Options{S3: s3, NATS: nats.URL})
	w.begin()

	w.survives("NATS is killed", func() {
		nats.Stop()
		w.scalesUp()
		w.trainFails(w.foresail("train", "--again"), "NATS")
		w.awaitModel(w.live().Sequence) // through the bucket
		nats.Restart(w)
	})
	w.survives("NATS is wiped", func() {
		nats.Wipe(w)
		w.scalesUp()
		w.awaitForecastOnTheBoard()
	})
	w.survives("the bucket is killed", func() {
		s3.Kill()
		w.outage(func() { s3.Restart(w) })
	})
	w.survives("the bucket hangs", func() {
		fixture.OK(syscall.Kill(s3.Pid(), syscall.SIGSTOP))
		w.outage(func() { fixture.OK(syscall.Kill(s3.Pid(), syscall.SIGCONT)) })
	})
	w.survives("a model and a history object are damaged", w.damage)
	w.survives("a model has an unknown format", w.publishUnknownFormat)
	w.survives("Prometheus is killed", func() {
		w.without(w.prometheus.Process, func() {
			w.awaitStatus("the scaler to say so", func(s v1alpha1.PredictiveScalerStatus) bool {
				return meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionReady).Reason == v1alpha1.ReasonNoMetrics
			})
			w.replacesAPod()
			w.endure(awhile)
		})
		w.scalesUp()
	})
	// Had nothing been able to lower the count, the faults above would have shown little.
	w.ebb()
	if strings.Contains(w.scaler.Log(), harness.SecretKey) {
		t.Error("the scaler's log holds the bucket's secret")
	}
}

func (w *world) awaitModel(sequence int) {
	w.Helper()
	w.awaitStatus("the model", func(s v1alpha1.PredictiveScalerStatus) bool {
		return s.Model != nil && s.Model.Version == int64(sequence)
	})
}

func (w *world) awaitLog(text string) {
	w.Helper()
	w.await("the scaler to log "+text, func(appsv1.Deployment) error { return harness.Equal(strings.Contains(w.scaler.Log(), text), true) })
}

// awaitForecastOnTheBoard sees what a scheduler that starts now would.
func (w *world) awaitForecastOnTheBoard() {
	w.Helper()
	b := fixture.Must(bus.Dial(bus.Config{Site: w.key.Site, URL: w.scaler.NATS, Patient: true}))
	w.Cleanup(b.Close)
	var posted atomic.Bool
	fixture.Background(w.T, func(ctx context.Context) {
		bus.NewBoard[placement.Forecast](b, nodes.ForecastBoard).Watch(ctx, func(string, *placement.Forecast) { posted.Store(true) })
	})
	w.await("a forecast for the scheduler", func(appsv1.Deployment) error { return harness.Equal(posted.Load(), true) })
}

// damage makes a model live whose bytes have gone bad, and adds a bad object to the history.
func (w *world) damage() {
	ctx, models, sound := w.Context(), registry.New(w.bucket), w.live()
	next := sound.Version
	next.Sequence++
	next = fixture.Must(models.Store(ctx, next, []byte("a model that will be damaged")))
	fixture.Damage(w.bucket, fixture.Keys(w.bucket, next.SHA256[:12], ".model")[0])
	fixture.Must(models.Promote(ctx, next))

	old := series.Sample{UnixMilli: sound.Through.AddDate(0, 0, -2).UnixMilli(), Value: trough}
	fixture.OK(history.New(w.bucket).Append(ctx, w.key, history.Samples{series.Load: {old}}))
	fixture.Damage(w.bucket, fixture.Keys(w.bucket, "/history/")[0])

	w.awaitLog("its checksum does not match")
	w.scalesUp()
	w.awaitModel(sound.Sequence)
	if stdout, stderr, err := w.foresail("train", "--days=4").Output(); err != nil || !strings.Contains(stdout, "left out") {
		w.Errorf("train gave %v, and should name the damaged object:\n%s%s", err, stdout, stderr)
	}
}

func (w *world) publishUnknownFormat() {
	sound := w.live()
	fixture.Publish(registry.New(w.bucket), w.slot(), fixture.Must(codec.MarshalVersion(99, "from a later release")))
	w.awaitLog("format version 99")
	w.scalesUp()
	w.awaitModel(sound.Sequence)
}
