package convert

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/replicas"
)

const hpaYAML = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web-hpa, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}
  minReplicas: 3
  maxReplicas: 40
  metrics:
  - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 90}}}
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      selectPolicy: Min
      policies: [{type: Pods, value: 2, periodSeconds: 60}]
`

const vpaYAML = `
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web-vpa, namespace: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}
  resourcePolicy:
    containerPolicies:
    - {containerName: "*", minAllowed: {memory: 128Mi}, maxAllowed: {memory: 2Gi}}
    - {containerName: proxy, mode: "Off"}
`

func read(t *testing.T, text string) Manifests {
	t.Helper()
	var m Manifests
	if err := m.Read(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestHPABehaviorIsLaidOverTheDefaults(t *testing.T) {
	want := replicas.DefaultHPA()
	want.Target = 0.6
	want.Down = replicas.HPARules{Window: 10 * time.Minute, Tolerance: 0.1, Slowest: true, Rates: []replicas.HPARate{{Pods: 2, Period: time.Minute}}}
	windows := "\ufeff" + strings.ReplaceAll(hpaYAML, "\n", "\r\n")
	for _, text := range []string{hpaYAML, windows} {
		if got := read(t, text).HPAs[0]; !reflect.DeepEqual(got.Rules, want) || got.Min != 3 || got.Max != 40 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestKubectlListOfOldAndExternalHPAs(t *testing.T) {
	m := read(t, `{"kind": "List", "items": [
		{"kind": "Service"},
		{"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler",
		 "spec": {"scaleTargetRef": {"name": "a"}, "maxReplicas": 5, "targetCPUUtilizationPercentage": 50}},
		{"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
		 "spec": {"scaleTargetRef": {"name": "b"}, "maxReplicas": 5,
		  "metrics": [{"type": "External", "external": {"metric": {"name": "rps"}, "target": {"averageValue": "1500m"}}}]}}]}`)
	if a, b := m.For("", "a", false).HPA, m.For("", "b", false).HPA; a.Rules.Target != 0.5 || a.Min != 1 || b.TargetLoad != 1.5 {
		t.Errorf("got %+v and %+v", a, b)
	}
	if m.For("", "c", true).HPA != nil {
		t.Error("one of two HPAs was given to a workload that neither targets")
	}
}

func TestProposalKeepsTargetAndBoundsAndNamesTheRest(t *testing.T) {
	proposal, err := read(t, hpaYAML+"---"+vpaYAML).For("", "export", true).Propose("", "export", v1alpha1.PredictiveScalerSpec{})
	if err != nil {
		t.Fatal(err)
	}
	var got v1alpha1.PredictiveScaler
	if err := yaml.UnmarshalStrict([]byte(proposal.YAML), &got); err != nil {
		t.Fatal(err)
	}
	spec := got.Spec
	if got.Namespace != "shop" || spec.TargetRef.Kind != "StatefulSet" || spec.Mode != v1alpha1.ModeRecommend || *spec.Replicas.Min != 3 ||
		spec.Replicas.Max != 40 || spec.Memory.Max.String() != "2Gi" || !spec.Memory.Rule("proxy").Skip {
		t.Errorf("got\n%s", proposal.YAML)
	}
	for _, topic := range []string{"metric memory", "target for cpu", "behavior", "CPU requests", "evict"} {
		if !strings.Contains(strings.Join(proposal.Dropped, "\n"), topic) {
			t.Errorf("%q is not among %q", topic, proposal.Dropped)
		}
	}
}

func TestBadManifestsAreRefusedWithTheCause(t *testing.T) {
	change := func(from, to string) string { return strings.Replace(hpaYAML, from, to, 1) }
	for cause, text := range map[string]string{
		"holds no":           "",
		"not a Kubernetes":   "timestamp,value\n1,2\n",
		"minReplica\"":       change("minReplicas", "minReplica"),
		"at least minRep":    change("40", "2"),
		"none of its metric": change("name: cpu", "name: memory"),
		"periodSeconds":      change("periodSeconds: 60", "periodSeconds: 0"),
		"selectPolicy":       change("Min\n", "Least\n"),
		"limit of 8 MiB":     strings.Repeat("#", MaxBytes+1),
	} {
		if err := new(Manifests).Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}
