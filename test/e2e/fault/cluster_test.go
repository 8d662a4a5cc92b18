//go:build e2e && linux

package fault

import (
	"errors"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

// TestFaultsAtTheEdge has a site that reaches only its own NATS leaf, with two scalers.
func TestFaultsAtTheEdge(t *testing.T) {
	t.Parallel()
	w, nats := newWorld(t), startLeaf(t)
	w.useDirectory(t.TempDir(), nats.hubURL)
	options := scaler.Options{
		Prometheus: w.prometheus.URL, Bucket: connect.NoBucket, NATS: nats.leafURL, Args: []string{"--nats-domain=" + hubDomain, "--leader-elect"},
	}
	w.startScaler(options)
	w.tended[w.scaler.Process] = true
	w.begin()

	w.survives("the leaf is cut off", func() {
		nats.cut()
		w.awaitForecastOnTheBoard()
		w.outage(func() { nats.restore(w) })
	})
	standby := scaler.Start(t, w.cluster, options)
	w.tended[standby.Process] = true
	w.survives("the leader and its webhook are killed from a trough through a peak", func() {
		w.ebb()
		w.without(w.scaler.Process, func() {
			w.level.Store(6 * trough)
			w.awaitServed()
			w.recovers()
		})
	})
	w.survives("the API server is killed", func() {
		w.without(w.cluster.APIServer, func() {
			w.surge()
			w.endure(awhile)
		})
		w.awaitServed()
	})
}

// TestFaultsOfTheDefaultInstall has one scaler, with NATS inside it and the bucket on its disk.
func TestFaultsOfTheDefaultInstall(t *testing.T) {
	t.Parallel()
	data, store := newVolume(t), newVolume(t)
	w := newWorld(t)
	w.startScaler(scaler.Options{Bucket: store.dir, Args: []string{"--data-dir=" + data.dir}})
	w.useDirectory(w.scaler.Bucket, w.scaler.NATS)
	w.begin()

	w.survives("the disk is full", func() { w.fillDisks(data, store) })
	w.survives("the scheduler is killed", func() {
		w.awaitRouting()
		w.without(w.scheduler.Process, w.scalesUp)
		w.awaitRouting()
	})
	w.survives("the only scaler and its webhook are killed from a trough through a peak", func() {
		w.ebb()
		w.without(w.scaler.Process, func() {
			w.level.Store(6 * trough)
			w.replacesAPod()
		})
		w.awaitServed()
	})
}

// replacesAPod checks that pods are admitted and scheduled without a decision of the scaler. It returns the new one.
func (w *world) replacesAPod() (replacement corev1.Pod) {
	w.Helper()
	before := w.cluster.Pods(w, w.key.Namespace, "")
	isNew := func(pod corev1.Pod) bool {
		return !slices.ContainsFunc(before, func(old corev1.Pod) bool { return old.UID == pod.UID })
	}
	w.await("a new pod", func(d appsv1.Deployment) error {
		pods := w.cluster.Pods(w, w.key.Namespace, "")
		for _, replacement = range pods {
			if cluster.Ready(&replacement) && isNew(replacement) {
				return nil
			}
		}
		// A deletion that meets a scale-in brings no new pod, so it may take another.
		if len(pods) >= int(*d.Spec.Replicas) && !slices.ContainsFunc(pods, isNew) {
			harness.Check(w, client.IgnoreNotFound(w.cluster.Client.Delete(w.Context(), &pods[0])))
		}
		return errors.New("none is ready")
	})
	return replacement
}

// awaitRouting waits until new pods are bound by Foresail's scheduler.
func (w *world) awaitRouting() {
	w.Helper()
	w.await("a routed pod", func(appsv1.Deployment) error {
		return harness.Equal(w.replacesAPod().Spec.SchedulerName, scheduler.Spread)
	})
}
