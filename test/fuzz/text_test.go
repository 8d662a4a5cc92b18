package fuzz

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/VictoriaMetrics/metricsql"

	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/test/fixture"
)

func FuzzRule(f *testing.F) {
	f.Add("up 2 priority 3 for 3m 95% if service.utilization > 0.8 && service.latency.state == 'high'")
	f.Add("down container 25% if container.cpu.used / container.cpu.limit < 0.3")
	f.Fuzz(func(t *testing.T, rule string) {
		if policy, err := replicas.New(replicas.RulesPolicy, replicas.Config{Settings: settings.Text{"rule.a": rule}}); err == nil {
			checkCounts(t, policy)
		}
	})
}

func FuzzLoadQuery(f *testing.F) {
	f.Add(`sum by (a) (rate(hits_total{code=~"2..",exported_namespace="shop"}[1m] offset 5m)) or {__name__="b" or c!="d"}`)
	f.Add(`max_over_time((a @ end() + b)[5m:1m]) # remark`)
	own := func(f metricsql.LabelFilter) bool {
		return (f.Label == "namespace" || f.Label == "exported_namespace") && f.Value == "shop" && !f.IsNegative && !f.IsRegexp
	}
	f.Fuzz(func(t *testing.T, query string) {
		confined, err := sources.Confine(query, "shop")
		tree, unreadable := metricsql.Parse(confined)
		if err != nil || unreadable != nil {
			return
		}
		metricsql.VisitAll(tree, func(node metricsql.Expr) {
			if selector, ok := node.(*metricsql.MetricExpr); ok {
				open := func(filters []metricsql.LabelFilter) bool { return !slices.ContainsFunc(filters, own) }
				if len(selector.LabelFilterss) == 0 || slices.ContainsFunc(selector.LabelFilterss, open) {
					t.Fatalf("%s sees other namespaces", confined)
				}
			}
		})
	})
}

func FuzzManifests(f *testing.F) {
	f.Add(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {name: a}, maxReplicas: 9,
  metrics: [{resource: {name: cpu, target: {averageUtilization: 60}}}],
  behavior: {scaleUp: {stabilizationWindowSeconds: 60, selectPolicy: Min, policies: [{type: Pods, value: 2, periodSeconds: 60}]}}}}`)
	f.Add(`{kind: VerticalPodAutoscaler, spec: {targetRef: {name: a}, resourcePolicy: {containerPolicies: [{containerName: b, minAllowed: {memory: 1Gi}}]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var manifests convert.Manifests
		if manifests.Read(strings.NewReader(text)) != nil {
			return
		}
		existing := manifests.For("", "a", true)
		if _, err := existing.Propose("", "a", v1alpha1.PredictiveScalerSpec{}); err != nil {
			t.Fatal(err)
		}
		if existing.HPA != nil {
			checkCounts(t, replicas.Guard(existing.HPA.Rules.Policy()))
		}
	})
}

func FuzzForecastMessage(f *testing.F) {
	band := placement.Band{Mean: []float32{1, 2}, Deviation: []float32{0.1, 0}}
	f.Add(fixture.Must(json.Marshal(placement.Forecast{
		Version: placement.Version, Namespace: "a", Name: "b", Selector: "c=d", Start: fixture.Start, StepSeconds: 1800, CPU: band, Memory: band,
	})))
	node := placement.Node{Allocatable: placement.Resources{CPU: 4, Memory: 1 << 30}, Speed: 1}
	f.Fuzz(func(t *testing.T, data []byte) {
		var message placement.Forecast
		if json.Unmarshal(data, &message) != nil || message.Validate() != nil {
			return
		}
		pod := placement.Pod{Claim: message.MemoryRequest}
		pod.CPU.Curve, pod.Memory.Curve = message.Curves(fixture.Start.Add(time.Hour))
		if a := placement.NewLoad(node, []placement.Pod{pod}).Assess(pod); !series.Present(a.Cost + a.Risk()) {
			t.Fatalf("assessed as %+v", a)
		}
	})
}
