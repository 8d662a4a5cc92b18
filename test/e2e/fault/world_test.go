//go:build e2e && linux

// Package fault breaks one part at a time of a whole running Foresail.
//
// Throughout, the workload must not be scaled below its true load or shrunk
// below its true memory. During a fault it must still get pods. Afterwards, with
// no help but the restart of a process that ended, no history may be missing
// and a new model must reach the scaler.
package fault

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

const (
	name     = "shop"
	capacity = 10
	trough   = 25
	usage    = 200 << 20
	// awhile is several of the scaler's periods.
	awhile = 3 * time.Second
)

// Nothing in this spec holds replicas or memory back, so a wrong reading would show at once.
const resource = `
apiVersion: foresail.dev/v1alpha1
kind: PredictiveScaler
metadata: {name: shop}
spec:
  targetRef: {kind: Deployment, name: shop}
  mode: Auto
  schedulerName: foresail-scheduler
  load: {query: queue}
  replicaCapacity: 10
  serviceLevel: 0.8
  model: {name: naive}
  policy: {name: foresail, settings: {hold: 0s}}
  replicas: {max: 80, startup: 1s}
  memory: {min: 32Mi, policy: {name: foresail, settings: {learn: 0s}}}
`

// The tests mostly wait, so all three run at once however few the cores.
func TestMain(m *testing.M) {
	fixture.OK(flag.Set("test.parallel", "3"))
	m.Run()
}

// world is a cluster with one workload under a generated load, and Foresail.
type world struct {
	*testing.T // of the fault under way
	cluster    *cluster.Cluster
	prometheus *harness.Prometheus
	scaler     *scaler.Scaler
	scheduler  *scheduler.Scheduler
	key        workload.Key
	bucket     bucket.Bucket
	foresail   func(args ...string) harness.Command // with the bucket and NATS of the trainer

	level    atomic.Int64
	replicas int                       // as last seen
	floor    int                       // what the load needs, once the scaler has had time to see it
	tended   map[*harness.Process]bool // restarted if they end, as a kubelet would
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, cluster: cluster.Start(t, cluster.Options{}), tended: map[*harness.Process]bool{}}
	w.key = workload.Key{Site: workload.DefaultSite, Namespace: w.cluster.Namespace(t), Name: name}
	w.level.Store(trough)
	metrics := w.cluster.StartKubelet(t, cluster.Node{Name: "one"}, cluster.Node{Name: "two"}).StartMetrics(t)
	metrics.SetUsage(w.key.Namespace, cluster.Usage{CPU: 0.05, Memory: usage})
	metrics.Follow(fmt.Sprintf("queue{namespace=%q}", w.key.Namespace), w.load)
	w.prometheus = harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []string{metrics.Address}})
	w.cluster.Deploy(t, cluster.Deployment(w.key.Namespace, name, 3, cluster.Sized("app", "100m", "220Mi", "300Mi")))
	return w
}

func (w *world) load() float64 { return float64(w.level.Load()) + rand.Float64() }

// useDirectory has the trainer work on a local bucket.
func (w *world) useDirectory(dir, natsURL string) {
	w.bucket = bucket.NewDir(dir)
	w.foresail = func(args ...string) harness.Command {
		return harness.Command{Path: harness.Binary(w, "foresail"), Args: append(args, "--bucket="+dir, "--nats-url="+natsURL)}
	}
}

// startScaler starts one that serves the webhook.
func (w *world) startScaler(options scaler.Options) {
	options.Prometheus, options.Args = w.prometheus.URL, append(options.Args, w.cluster.RegisterWebhook(w))
	w.scaler = scaler.Start(w, w.cluster, options)
	w.cluster.AwaitWebhook(w)
}

// begin starts the scheduler, hands the workload over with some history, and waits for its first model.
func (w *world) begin() {
	shortLease := strings.Replace(scheduler.Example(w, "spread"), "leaderElection:", "leaderElection:\n  leaseDuration: 8s\n  renewDeadline: 6s\n  retryPeriod: 1s", 1)
	w.scheduler = scheduler.Start(w, w.cluster, scheduler.Options{NATS: w.scaler.NATS, Config: shortLease})
	w.tended[w.scheduler.Process] = true
	past := history.Samples{}
	for now, ago := time.Now().Unix(), int64(3000); ago > 0; ago-- {
		for signal, value := range map[series.Signal]float64{series.Load: w.load(), series.CPU: 0.15, series.Memory: usage} {
			past[signal] = append(past[signal], series.Sample{UnixMilli: 1000 * (now - ago), Value: value})
		}
	}
	harness.Check(w, history.New(w.bucket).Append(w.Context(), w.key, past))
	w.cluster.Apply(w, w.key.Namespace, resource)
	w.recovers()
	w.scheduler.AwaitForecasts(w, 1)
}

// survives runs one fault, and checks that all is well again after it.
func (w *world) survives(fault string, cause func()) {
	parent := w.T
	defer func() { w.T = parent }()
	if parent.Failed() {
		return
	}
	parent.Run(fault, func(t *testing.T) {
		w.T = t
		before := w.storedLoad()
		cause()
		w.recovers()
		after := w.storedLoad()
		for at := range before {
			if _, kept := after[at]; !kept {
				t.Fatalf("the stored sample of %s is lost", time.UnixMilli(at))
			}
		}
	})
}

func (w *world) object() client.ObjectKey {
	return client.ObjectKey{Namespace: w.key.Namespace, Name: name}
}

// watch restarts what has ended, and fails the test if the workload has come to harm.
func (w *world) watch() (deployment appsv1.Deployment, err error) {
	for process, tended := range w.tended {
		if tended && !process.Running() {
			process.Restart(w)
		}
	}
	var pods corev1.PodList
	if err := errors.Join(w.cluster.Client.Get(w.Context(), w.object(), &deployment), w.cluster.Client.List(w.Context(), &pods, client.InNamespace(w.key.Namespace))); err != nil {
		return deployment, err
	}
	count := int(*deployment.Spec.Replicas)
	if count < w.replicas && count < w.floor {
		w.Fatalf("scaled down from %d to %d under a load of %d", w.replicas, count, w.level.Load())
	}
	w.replicas = count
	for _, pod := range pods.Items {
		if limit := pod.Spec.Containers[0].Resources.Limits.Memory(); limit.Value() <= usage {
			w.Fatalf("%s was shrunk to %s", pod.Name, limit)
		}
	}
	return deployment, nil
}

func (w *world) needed() int { return int(math.Ceil(float64(w.level.Load()) / capacity)) }

func (w *world) await(awaited string, check func(appsv1.Deployment) error) {
	w.Helper()
	harness.Eventually(w, awaited, func() error {
		deployment, err := w.watch()
		if err != nil {
			return err
		}
		return check(deployment)
	})
}

// endure lets a fault last, and only watches.
func (w *world) endure(period time.Duration) {
	w.Helper()
	harness.Consistently(w, "no harm is done", period, func() error {
		_, _ = w.watch() // the API server may be what is away
		return nil
	})
}

func (w *world) awaitStatus(awaited string, holds func(v1alpha1.PredictiveScalerStatus) bool) {
	w.Helper()
	w.await(awaited, func(appsv1.Deployment) error {
		var ps v1alpha1.PredictiveScaler
		if err := w.cluster.Client.Get(w.Context(), w.object(), &ps); err != nil || !holds(ps.Status) {
			return fmt.Errorf("the model is %+v and the conditions %+v (%w)", ps.Status.Model, ps.Status.Conditions, err)
		}
		return nil
	})
}

// surge takes the load beyond what the present replicas serve.
func (w *world) surge() { w.level.Store(int64(max(w.replicas, w.needed()))*capacity + capacity/2) }

func (w *world) awaitServed() {
	w.Helper()
	w.await("enough ready pods", func(d appsv1.Deployment) error {
		return harness.Equal(min(int(d.Status.ReadyReplicas), w.needed()), w.needed())
	})
	w.floor = w.needed()
}

// scalesUp checks that decisions are still made, and that pods are still scheduled.
func (w *world) scalesUp() {
	w.Helper()
	w.surge()
	w.awaitServed()
}

// ebb takes the load to its trough, and waits until the replicas have followed.
func (w *world) ebb() {
	w.Helper()
	w.level.Store(trough)
	w.floor = w.needed()
	w.await("the replicas to fall", func(appsv1.Deployment) error { return harness.Equal(max(w.replicas, 5), 5) })
}

// without kills a process, does something meanwhile, and starts it again.
func (w *world) without(process *harness.Process, meanwhile func()) {
	tended := w.tended[process]
	w.tended[process] = false
	process.Kill()
	meanwhile()
	process.Restart(w)
	w.tended[process] = tended
}
