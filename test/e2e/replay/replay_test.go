//go:build e2e

// Package replay runs demo, replay and backtest as a user does, and opens their reports in a real browser.
package replay

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/demo"
	"github.com/foresail-dev/foresail/pipelines/report"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

// trace writes so many generated days of load and memory, and returns the path.
func trace(t *testing.T, name string, days int) string {
	w := demo.Generate(days, 1)
	var text strings.Builder
	text.WriteString("timestamp,load,memory\n")
	for i := range w.Len() {
		fmt.Fprintf(&text, "%s,%.0f,%.0f\n", w.Time(i).Format(time.RFC3339), w.Columns[0][i], w.Columns[1][i])
	}
	return harness.WriteFile(t, name, text.String())
}

// openMetrics is a generated day of the pod web-0, which has a sidecar.
func openMetrics() string {
	w := demo.Generate(1, 1)
	var cpu, memory, sidecar strings.Builder
	const pod = `namespace="shop",pod="web-0"`
	burnt := 0.0
	for i := range w.Len() {
		at := w.Time(i).Unix()
		burnt += 60 * w.Columns[0][i] / 1000
		fmt.Fprintf(&cpu, "container_cpu_usage_seconds_total{%s,container=\"web\"} %f %d\n", pod, burnt, at)
		fmt.Fprintf(&memory, "container_memory_working_set_bytes{%s,container=\"web\"} %.0f %d\n", pod, w.Columns[1][i], at)
		fmt.Fprintf(&sidecar, "container_memory_working_set_bytes{%s,container=\"proxy\"} 30000000 %d\n", pod, at)
	}
	return cpu.String() + memory.String() + sidecar.String() + "# EOF\n"
}

const manifests = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}
  minReplicas: 2
  maxReplicas: 30
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}
  resourcePolicy:
    containerPolicies: [{containerName: web, maxAllowed: {memory: 2Gi}}, {containerName: proxy, mode: "Off"}]
`

func replayed(t *testing.T, args ...string) (w report.Workload) {
	var summary report.Replay
	harness.Check(t, json.Unmarshal([]byte(harness.Foresail(t, append([]string{"replay", "--model", "linear", "-o", "json"}, args...)...)), &summary))
	return summary.Workloads[0]
}

func TestPrometheusHistoryBecomesAScalerThatTheAPIServerTakes(t *testing.T) {
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{History: openMetrics()})
	from := []string{"shop/web", "--prometheus", prometheus.URL, "--until", "2026-03-03", "--days", "1", "--kind", "StatefulSet"}
	own := replayed(t, append(from, "-f", harness.WriteFile(t, "autoscalers.yaml", manifests), "--replica-capacity", "0.25")...)
	if r, m := own.Replicas, own.Memory; r.HPATarget != 0.6 || r.Max != 30 || m.Container != "web" || m.Max != 2<<30 || !strings.Contains(own.Verdicts[0].Headline, "your HPA") {
		t.Errorf("replayed %+v and %+v: %s", r, m, own.Verdicts[0].Headline)
	}
	queried := replayed(t, append(from, "--min-replicas", "0", "--query", `sum(rate(container_cpu_usage_seconds_total{namespace="shop"}[5m]))`)...)
	if !strings.Contains(queried.Proposal.YAML, "query: sum(") {
		t.Errorf("the query is not in\n%s", queried.Proposal.YAML)
	}
	plain := replayed(t, trace(t, "My Shop.csv", 1), "--service-level", "0.999", "--time-zone", "Europe/Berlin")

	c := cluster.Start(t, cluster.Options{NoControllers: true})
	c.ApplyFile(t, "deploy/crd/foresail.dev_predictivescalers.yaml")
	c.Apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	for _, w := range []report.Workload{own, queried, plain} {
		c.Apply(t, "shop", w.Proposal.YAML)
	}
}

func TestBadInputGetsOneLineAndLosesNothing(t *testing.T) {
	load, kept := trace(t, "load.csv", 1), harness.WriteFile(t, "report.html", "earlier")
	short := harness.WriteFile(t, "short.csv", "timestamp,value\n2026-01-01T00:00:00Z,1\n2026-01-01T00:01:00Z,2\n2026-01-01T00:02:00Z,2\n")
	for cause, args := range map[string][]string{
		"no such file":          {"replay", filepath.Join(t.TempDir(), "absent.csv")},
		"too little history":    {"backtest", short},
		"unknown policy":        {"replay", load, "--policy", "hpa,nope"},
		"unknown model":         {"backtest", load, "--model", "nope"},
		"has no setting":        {"replay", load, "--set", "hpa.nope=1"},
		"not among those":       {"backtest", load, "--set", "linear.window=3"},
		"train fraction":        {"replay", load, "--train-fraction", "1"},
		"capacity must be":      {"replay", load, "--replica-capacity", "NaN"},
		"is not a range":        {"replay", load, "--min-replicas", "5", "--max-replicas", "2"},
		"from 0s to 24h":        {"replay", load, "--startup", "2000000h"},
		"such as 512Mi":         {"replay", load, "--memory-limit", "512"},
		"not a Kubernetes":      {"replay", load, "-f", load},
		"it is one of the inpu": {"replay", load, "--decisions", load},
		"named for two outputs": {"replay", load, "--decisions", kept},
	} {
		_, stderr, err := harness.Command{Path: harness.Binary(t, "foresail"), Args: append(args, "--report", kept)}.Output()
		if err == nil || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, cause) {
			t.Errorf("want one line with %q, got %v: %s", cause, err, stderr)
		}
	}
	text, _ := os.ReadFile(kept)
	if beside, _ := os.ReadDir(filepath.Dir(kept)); string(text) != "earlier" || len(beside) != 1 {
		t.Errorf("the report now reads %.20q, among %v", text, beside)
	}
}
