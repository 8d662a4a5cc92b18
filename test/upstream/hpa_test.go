// Package upstream checks the hpa baseline against Kubernetes' own controller.
// The vpa baseline is checked in the module below, which has its own dependencies.
package upstream

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/shared"
)

const firstReplicas = 3

func manifest(averageValue int, behavior string) string {
	return fmt.Sprintf(`
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 200
  metrics:
  - type: External
    external: {metric: {name: requests}, target: {type: AverageValue, averageValue: "%d"}}
  behavior: %s
`, averageValue, behavior)
}

// runBaseline is runController for our hpa, which reads the same manifest.
func runBaseline(t *testing.T, manifest string, load series.Series) []int {
	var manifests convert.Manifests
	if err := manifests.Read(strings.NewReader(manifest)); err != nil {
		t.Fatal(err)
	}
	hpa := manifests.HPAs[0]
	hpa.Rules.Target = 1
	policy := replicas.Guard(hpa.Rules.Policy())
	limits := replicas.Limits{Step: load.Step, Capacity: hpa.TargetLoad, Min: hpa.Min, Max: hpa.Max}
	counts, current := make([]int, len(load.Values)), firstReplicas
	for i, value := range load.Values {
		now := replicas.Situation{Limits: limits, Time: load.Time(i), Load: value, Current: current, Ready: current}
		current = policy.Decide(now).Replicas
		counts[i] = current
	}
	return counts
}

// generatedLoad wanders, jumps beyond both bounds, stays flat and has gaps.
func generatedLoad(step, length time.Duration) series.Series {
	random := rand.New(rand.NewPCG(uint64(step), 1))
	load := series.Series{Grid: series.Grid{Start: time.Unix(0, 0), Step: step}}
	level := 100.0
	for range length / step {
		switch luck := random.Float64(); {
		case luck < 0.04:
			level = math.Exp(8 * random.Float64())
		case luck < 0.08:
			load.Values = append(load.Values, series.Missing(), series.Missing())
		case luck < 0.7:
			level *= math.Exp(0.12 * random.NormFloat64())
		}
		load.Values = append(load.Values, math.Round(level))
	}
	return load
}

func requireSame(t *testing.T, manifest string, load series.Series) {
	ours, theirs := runBaseline(t, manifest, load), runController(t, manifest, load)
	moves := 0
	for i := range theirs {
		if ours[i] != theirs[i] {
			from := max(0, i-8)
			t.Fatalf("step %d: on load %v we have %v replicas, upstream has %v", i, load.Values[from:i+1], ours[from:i+1], theirs[from:i+1])
		}
		if i > 0 && theirs[i] != theirs[i-1] {
			moves++
		}
	}
	if moves == 0 {
		t.Error("upstream never scaled, so nothing was compared")
	}
}

func TestHPAEqualsUpstream(t *testing.T) {
	for name, behavior := range map[string]string{
		"no behavior":    `null`,
		"empty behavior": `{}`,
		"windows":        `{scaleUp: {stabilizationWindowSeconds: 120}, scaleDown: {stabilizationWindowSeconds: 45}}`,
		"tolerances":     `{scaleUp: {tolerance: 20m}, scaleDown: {tolerance: 300m, stabilizationWindowSeconds: 0}}`,
		"never down":     `{scaleDown: {selectPolicy: Disabled}}`,
		"slow down": `{scaleDown: {policies: [{type: Pods, value: 4, periodSeconds: 60},
			{type: Percent, value: 10, periodSeconds: 60}]}}`,
		"slowest rates": `{scaleUp: {selectPolicy: Min, policies: [{type: Pods, value: 9, periodSeconds: 30},
			{type: Percent, value: 50, periodSeconds: 90}]}, scaleDown: {selectPolicy: Min, stabilizationWindowSeconds: 30,
			policies: [{type: Pods, value: 5, periodSeconds: 90}, {type: Percent, value: 30, periodSeconds: 20}]}}`,
	} {
		for _, step := range []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute} {
			t.Run(fmt.Sprint(name, " at ", step), func(t *testing.T) {
				requireSame(t, manifest(10, strings.ReplaceAll(behavior, "\t", "    ")), generatedLoad(step, min(600*step, 6*time.Hour)))
			})
		}
	}
}

func TestHPAEqualsUpstreamOnADayOfNASA(t *testing.T) {
	workloads, err := ingest.File(shared.Path(t, "traces/nasa-http.csv"), ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	load := workloads[0].Target().Slice(0, 24*60)
	for _, behavior := range []string{"null", "{}"} {
		requireSame(t, manifest(3, behavior), load)
	}
}
