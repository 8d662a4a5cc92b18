//go:build e2e

package scaler_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

func TestScalerRefusesUnsoundSpecs(t *testing.T) {
	s := newShop(t)
	for spec, want := range map[string]string{
		"mode: Auto":                                          "set replicas, memory or both",
		"mode: Sometimes, replicas: {max: 2}":                 "Unsupported value",
		"replicas: {min: 5, max: 2}":                          "min must not be above max",
		"replicas: {min: 0, max: 2}":                          "needs load",
		"replicas: {max: 2, startup: 2h}":                     "at most 1h",
		"replicas: {max: 2}, serviceLevel: 99":                "serviceLevel",
		"replicas: {max: 2}, replicaCapacity: 0":              "replicaCapacity",
		"memory: {min: 2Gi, max: 1Gi}":                        "min must not be above max",
		"memory: {max: 512}":                                  "give a unit",
		"replicas: {max: 2}, load: {query: a, preset: envoy}": "one of query and preset",
		`replicas: {max: 2}, events: [{name: a, schedule: "0 9 * * *", duration: 1h, replicas: 3}]`: "more than replicas.max",
	} {
		if err := shared.TryApply(t, s.namespace, s.manifest(name, spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", spec, err, want)
		}
	}
	s.spec("replicas: {max: 2}").says(ready, v1alpha1.ReasonTargetNotFound, "Deployment shop")
	if spec := s.get().Spec; spec.Mode != v1alpha1.ModeRecommend || *spec.Replicas.Min != 1 || *spec.ServiceLevel != 0.99 {
		t.Errorf("the defaults are %+v", spec)
	}
	s.kind = "kind: DaemonSet"
	harness.Check(t, contains(fmt.Sprint(shared.TryApply(t, s.namespace, s.manifest("other", "replicas: {max: 2}"))), "memory only", nil))
	harness.Check(t, contains(fmt.Sprint(shared.TryApply(t, s.namespace, s.manifest(name, "memory: {}"))), "targetRef cannot change", nil))
}

func TestScalerRecommendsByDefault(t *testing.T) {
	s := newShop(t).run(2).load(55)
	shared.AwaitReady(t, s.namespace, "", 2)
	want := reactive(55, capacity)
	s.spec("replicas: {max: 30}, "+queued).wants(want).says(active, v1alpha1.ReasonRecommendOnly).says(ready, v1alpha1.ReasonDeciding)
	harness.Eventually(t, "a comparison in which Foresail costs more and misses less", func() error {
		c := s.get().Status.Comparison
		if c == nil || c.Foresail.ReplicaHours <= c.Actual.ReplicaHours || c.Foresail.ShortfallPercent >= c.Actual.ShortfallPercent {
			return fmt.Errorf("it is %+v", c)
		}
		return harness.Equal(c.Actual.ShortfallPercent, plan.Round(100*(55-20)/55.0))
	})
	deployment, err := shared.Kube.AppsV1().Deployments(s.namespace).Get(t.Context(), name, metav1.GetOptions{})
	harness.Check(t, err)
	harness.Check(t, harness.Equal(deployment.Generation, 1))

	body, err := shared.Kube.Discovery().RESTClient().Get().AbsPath("/apis/foresail.dev/v1alpha1/namespaces", s.namespace, "predictivescalers").
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").DoRaw(t.Context())
	harness.Check(t, err)
	var table metav1.Table
	harness.Check(t, json.Unmarshal(body, &table))
	harness.Check(t, contains(fmt.Sprint(table.Rows[0].Cells), fmt.Sprintf("shop shop Recommend 2 %d <nil> <nil> True", want), nil))
}

func TestScalerUpOnlyNeverLowers(t *testing.T) {
	s := newShop(t).deploy(6).load(5).spec("mode: Auto, replicas: {mode: UpOnly, max: 30}, " + queued)
	s.because(plan.ReasonUpOnly).load(55).reaches(reactive(55, capacity))
}

func TestScalerPauseAnnotation(t *testing.T) {
	s := newShop(t).deploy(2).load(12).spec(auto).says(active, v1alpha1.ReasonApplying)
	s.pause("true").says(active, v1alpha1.ReasonPaused).load(40).wants(reactive(40, capacity)).stays(2)
	harness.Check(t, harness.Equal(s.get().Status.Mode, "Paused"))
	s.pause("false").reaches(reactive(40, capacity))
}

func TestScalerTakesOverFromAnHPA(t *testing.T) {
	s := newShop(t).deploy(6).load(12).apply(`
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}, maxReplicas: 9}`)
	s.spec(auto).says(active, v1alpha1.ReasonOwnedByHPA, "HorizontalPodAutoscaler shop").wants(reactive(12, capacity)).stays(6)
	s.remove(&autoscalingv2.HorizontalPodAutoscaler{}).because(plan.ReasonTakingOver)
	harness.Check(t, harness.Equal(s.get().Status.Replicas.Wanted, 6))
	s.reaches(reactive(12, capacity)).announces("ScaledDown", "From 6 to")
}

func TestScalerLeavesMemoryToAVPA(t *testing.T) {
	s := newShop(t).deploy(1).load(25).apply(`
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: sizer}
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}`)
	s.spec(auto+", memory: {}").says(active, v1alpha1.ReasonOwnedByVPA, "sizer").reaches(reactive(25, capacity))
	harness.Check(t, harness.Equal(s.get().Status.Mode, "Auto/Recommend"))
}

func TestScalerSecondScalerOnlyRecommends(t *testing.T) {
	s := newShop(t).deploy(2).load(12).spec(auto).says(active, v1alpha1.ReasonApplying)
	s.apply(s.manifest("twin", "mode: Auto, replicas: {min: 9, max: 9}, "+queued))
	scaler.AwaitReason(t, shared, s.namespace, "twin", active, v1alpha1.ReasonDuplicateScaler)
	s.stays(2)
}

func TestScalerOtherKinds(t *testing.T) {
	t.Parallel()
	for kind, manifest := range map[string]string{
		"kind: StatefulSet": `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: shop}
spec:
  selector: {matchLabels: {app: shop}}
  template: {metadata: {labels: {app: shop}}, spec: {containers: [{name: app, image: app}]}}`,
		"apiVersion: example.com/v1, kind: Pool": "apiVersion: example.com/v1\nkind: Pool\nmetadata: {name: shop}\nspec: {size: 1, selector: app=shop}",
	} {
		t.Run(kind[strings.LastIndex(kind, " ")+1:], func(t *testing.T) {
			s := newShop(t).apply(manifest).load(18)
			s.kind = kind
			s.spec(auto)
			ref := s.get().Spec.TargetRef
			harness.Eventually(t, "the count", func() error {
				var target, scale unstructured.Unstructured
				target.SetAPIVersion(ref.APIVersion)
				target.SetKind(ref.Kind)
				target.SetNamespace(s.namespace)
				target.SetName(name)
				harness.Check(t, shared.Client.SubResource("scale").Get(t.Context(), &target, &scale))
				count, _, _ := unstructured.NestedInt64(scale.Object, "spec", "replicas")
				return harness.Equal(int(count), reactive(18, capacity))
			})
		})
	}
}

func TestScalerGoesOnlyUpOnAMistypedSpec(t *testing.T) {
	s := newShop(t).deploy(1).load(25).spec(auto + ", timeZone: Europe/Berlln")
	s.says(ready, v1alpha1.ReasonInvalidSpec, "Europe/Berlln").reaches(reactive(25, capacity))
	s.spec(auto+", policy: {name: nonesuch}").says(ready, v1alpha1.ReasonInvalidSpec, "nonesuch")
	harness.Check(t, harness.Equal(s.get().Status.Mode, "UpOnly"))
	s.spec(auto).says(ready, v1alpha1.ReasonDeciding)
}

func TestScalerReleasesOnDeletion(t *testing.T) {
	s := newShop(t).deploy(5).load(5).spec(auto).reaches(1)
	harness.Check(t, harness.Equal(len(s.get().Finalizers), 0))
	s.remove(&v1alpha1.PredictiveScaler{}).reaches(5)
}

func TestScalerDeletedWhilePausedWritesNothing(t *testing.T) {
	s := newShop(t).deploy(5).load(5).spec(auto).reaches(1)
	s.pause("true").remove(&v1alpha1.PredictiveScaler{}).stays(1)
}

func TestScalerReleaseCommand(t *testing.T) {
	s := newShop(t).deploy(5).load(5).spec(auto).reaches(1)
	release := []string{"release", "--kubeconfig", running.Kubeconfig, "-n", s.namespace}
	harness.Check(t, contains(harness.Run(t, running.Path, release...), "/shop: paused, replicas raised from 1 to 5", nil))
	s.says(active, v1alpha1.ReasonPaused).stays(5)
	harness.Check(t, contains(harness.Run(t, running.Path, release...), "left as they are", nil))
	_, stderr, err := harness.Command{Path: running.Path, Args: append(release, "nonesuch")}.Output()
	if err == nil || stderr != "foresail-scaler: there is no PredictiveScaler \"nonesuch\"\n" {
		t.Errorf("got %v and %q", err, stderr)
	}
}

func TestScalerKeepsTenantsApart(t *testing.T) {
	s := newShop(t)
	neighbour := shopIn(t, shared).deploy(1).load(90)
	metrics.SetUsage(neighbour.namespace, cluster.Usage{CPU: 0.9})
	s.spec(auto).says(ready, v1alpha1.ReasonTargetNotFound)
	s.deploy(1).says(ready, v1alpha1.ReasonNoMetrics)
	s.spec(fmt.Sprintf("mode: Auto, replicas: {max: 30}, load: {query: '%s'}", neighbour.series())).says(ready, v1alpha1.ReasonNoMetrics, "only its own")
	s.spec(`mode: Auto, replicas: {max: 30}, replicaCapacity: 10, load: {query: 'queue{namespace=~".+"}'}`).load(12).reaches(reactive(12, capacity))
	neighbour.stays(1)

	// No field can name a server or a namespace.
	for _, manifest := range []string{
		s.manifest("a", "replicas: {max: 2}, load: {query: queue, server: '"+prometheus.URL+"'}"),
		strings.Replace(s.manifest("b", auto), "targetRef: {", "targetRef: {namespace: "+neighbour.namespace+", ", 1),
	} {
		harness.Check(t, contains(fmt.Sprint(shared.TryApply(t, s.namespace, manifest)), "field not declared in schema", nil))
	}
	s.kind = "apiVersion: v1, kind: Node"
	s.apply(s.manifest("node", auto))
	scaler.AwaitReason(t, shared, s.namespace, "node", ready, v1alpha1.ReasonTargetNotScalable)
}
