//go:build e2e

package scaler_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

const (
	name     = "shop"
	capacity = 10
	// queued is the spec of a load that a test sets directly.
	queued = "load: {query: queue}, replicaCapacity: 10"
	auto   = "mode: Auto, replicas: {max: 30}, " + queued
	// awhile is several periods.
	awhile = 4 * time.Second
)

// shop is one workload and its PredictiveScaler, in a namespace of their own.
type shop struct {
	t         *testing.T
	cluster   *cluster.Cluster
	namespace string
	kind      string // as in targetRef
}

// newShop makes the test parallel.
func newShop(t *testing.T) *shop {
	t.Parallel()
	return shopIn(t, shared)
}

// newSpareShop waits for the spare cluster, and leaves no PredictiveScaler there.
func newSpareShop(t *testing.T) *shop {
	t.Parallel()
	spareTurn.Lock()
	t.Cleanup(spareTurn.Unlock)
	s := shopIn(t, spare())
	t.Cleanup(func() {
		harness.Check(t, s.cluster.Client.DeleteAllOf(context.WithoutCancel(t.Context()), &v1alpha1.PredictiveScaler{}, client.InNamespace(s.namespace)))
	})
	return s
}

func shopIn(t *testing.T, c *cluster.Cluster) *shop {
	s := &shop{t: t, cluster: c, namespace: c.Namespace(t), kind: "kind: Deployment"}
	t.Cleanup(func() {
		if t.Failed() && c == shared {
			t.Logf("the scaler's log:\n%s", strings.Join(s.logLines(), "\n"))
		}
	})
	return s
}

func (s *shop) logLines() (lines []string) {
	for line := range strings.SplitSeq(running.Log(), "\n") {
		if strings.Contains(line, s.namespace) {
			lines = append(lines, line)
		}
	}
	return lines
}

// deploy makes a Deployment that starts no pods, which is all that most cases need.
func (s *shop) deploy(count int32) *shop {
	return s.run(count, func(d *appsv1.Deployment) { d.Spec.Paused = true })
}

func (s *shop) run(count int32, changes ...func(*appsv1.Deployment)) *shop {
	deployment := cluster.Deployment(s.namespace, name, count, cluster.Sized("app", "1", "64Mi", "128Mi"))
	for _, change := range changes {
		change(deployment)
	}
	harness.Check(s.t, s.cluster.Client.Create(s.t.Context(), deployment))
	return s
}

func (s *shop) manifest(scalerName, spec string) string {
	return fmt.Sprintf("apiVersion: foresail.dev/v1alpha1\nkind: PredictiveScaler\nmetadata: {name: %s}\nspec: {targetRef: {%s, name: %s}, %s}",
		scalerName, s.kind, name, spec)
}

func (s *shop) apply(manifests string) *shop {
	s.t.Helper()
	s.cluster.Apply(s.t, s.namespace, manifests)
	return s
}

func (s *shop) spec(spec string) *shop { return s.apply(s.manifest(name, spec)) }

func (s *shop) series() string { return fmt.Sprintf("queue{namespace=%q}", s.namespace) }

// load sets the load, and waits until Prometheus has had it for a whole step.
func (s *shop) load(value float64) *shop {
	s.t.Helper()
	metrics.Set(s.series(), value)
	harness.Eventually(s.t, "Prometheus to have the load", func() error {
		body, err := harness.Get(fmt.Sprintf("%s/api/v1/query?time=%d&query=%s", prometheus.URL, time.Now().Unix()-1, s.series()))
		return contains(body, fmt.Sprintf(`"%v"]`, value), err)
	})
	return s
}

func contains(text, part string, err error) error {
	if err == nil && !strings.Contains(text, part) {
		return fmt.Errorf("no %q in %q", part, text)
	}
	return err
}

// reactive returns the count that the default policy gives a steady load without a model.
func reactive(load, capacity float64) int {
	policy, _ := replicas.New(replicas.DefaultPolicy, replicas.Config{})
	limits := replicas.Limits{Step: time.Second, Capacity: capacity, Max: 1000, ServiceLevel: replicas.DefaultServiceLevel}
	return policy.Decide(replicas.Situation{Limits: limits, Load: load}).Replicas
}

func (s *shop) get() *v1alpha1.PredictiveScaler { return scaler.Get(s.t, s.cluster, s.namespace, name) }

func (s *shop) count() int { return s.cluster.Replicas(s.t, s.namespace, name) }

func (s *shop) reaches(count int) *shop {
	s.t.Helper()
	harness.Eventually(s.t, "the count", func() error { return harness.Equal(s.count(), count) })
	return s
}

func (s *shop) stays(count int) *shop {
	s.t.Helper()
	harness.Consistently(s.t, "the count stays", awhile, func() error { return harness.Equal(s.count(), count) })
	return s
}

// says waits for a condition's reason, and checks that its message has the given parts.
func (s *shop) says(condition, reason string, parts ...string) *shop {
	s.t.Helper()
	message := scaler.AwaitReason(s.t, s.cluster, s.namespace, name, condition, reason)
	for _, part := range parts {
		harness.Check(s.t, contains(message, part, nil))
	}
	return s
}

func (s *shop) status(awaited string, holds func(*v1alpha1.ReplicasStatus) bool) *shop {
	s.t.Helper()
	harness.Eventually(s.t, awaited, func() error {
		if status := s.get().Status.Replicas; status == nil || !holds(status) {
			return fmt.Errorf("the status is %+v", status)
		}
		return nil
	})
	return s
}

func (s *shop) wants(count int) *shop {
	s.t.Helper()
	return s.status(fmt.Sprint("a wish for ", count), func(r *v1alpha1.ReplicasStatus) bool { return int(r.Wanted) == count })
}

func (s *shop) because(reason replicas.Reason) *shop {
	s.t.Helper()
	return s.status("the reason "+string(reason), func(r *v1alpha1.ReplicasStatus) bool { return r.Reason == string(reason) })
}

func (s *shop) announces(reason, part string) *shop {
	s.t.Helper()
	harness.Eventually(s.t, "the event "+reason, func() error {
		events, err := s.cluster.Kube.EventsV1().Events(s.namespace).List(s.t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
		if err != nil {
			return err
		}
		notes := ""
		for _, event := range events.Items {
			notes += event.Note
		}
		return contains(notes, part, nil)
	})
	return s
}

func (s *shop) patch(object client.Object, manager, patch string) *shop {
	s.t.Helper()
	object.SetNamespace(s.namespace)
	object.SetName(name)
	harness.Check(s.t, s.cluster.Client.Patch(s.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)), client.FieldOwner(manager)))
	return s
}

func (s *shop) setCount(manager string, count int) *shop {
	return s.patch(&appsv1.Deployment{}, manager, fmt.Sprintf(`{"spec":{"replicas":%d}}`, count))
}

func (s *shop) pause(value string) *shop {
	return s.patch(&v1alpha1.PredictiveScaler{}, "person", fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.PausedAnnotation, value))
}

func (s *shop) remove(object client.Object) *shop {
	s.t.Helper()
	object.SetNamespace(s.namespace)
	object.SetName(name)
	harness.Check(s.t, s.cluster.Client.Delete(s.t.Context(), object))
	return s
}

// history writes a generated load, one sample a second up to end, as CSV.
func history(end time.Time, samples int, load func(time.Time) float64) string {
	var text strings.Builder
	text.WriteString("timestamp,load\n")
	for at := end.Add(-time.Duration(samples-1) * time.Second); !at.After(end); at = at.Add(time.Second) {
		fmt.Fprintf(&text, "%s,%v\n", at.UTC().Format(time.RFC3339), load(at))
	}
	return text.String()
}

// train imports history for the workload, and publishes a model of it.
func (s *shop) train(to *scaler.Scaler, csv string) *shop {
	s.t.Helper()
	harness.Foresail(s.t, "import", harness.WriteFile(s.t, "load.csv", csv), "--workload", s.key().String(), "--bucket", to.Bucket)
	harness.Foresail(s.t, "train", s.key().String(), "--bucket", to.Bucket, "--nats-url", to.NATS)
	return s
}
