package replay_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/demo"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scorer/series"
)

func options() replay.Options {
	o := replay.DefaultOptions()
	o.Training.Model, o.Training.TrainFraction, o.Training.Every, o.AlsoMemory = "linear", 0.5, 6*time.Hour, true
	return o
}

func run(t *testing.T, o replay.Options, workloads ...ingest.Workload) []replay.Result {
	t.Helper()
	results, err := replay.Run(t.Context(), workloads, o)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestOnlyTheOracleNoticesAChangeInTheFuture(t *testing.T) {
	const same = 500 // steps of the test part
	o, changed := options(), demo.Generate(2, 1)
	o.Replicas.MetricLag = time.Minute
	for _, column := range changed.Columns {
		for i := 1440 + same; i < len(column); i++ {
			column[i] *= 3
		}
	}
	before, after := run(t, o, demo.Generate(2, 1))[0], run(t, o, changed)[0]
	for _, was := range before.Replicas.Runs {
		is := after.Replicas.Run(was.Policy)
		if slices.Equal(was.Asked[:same], is.Asked[:same]) == (was.Policy == "oracle") {
			t.Errorf("replicas of %s", was.Policy)
		}
	}
	for _, was := range before.Memory.Runs {
		is := after.Memory.Run(was.Policy)
		if slices.Equal(was.Limit[:same], is.Limit[:same]) == (was.Policy == "oracle") {
			t.Errorf("memory of %s", was.Policy)
		}
	}
	if before.Replicas.Trainings != 4 {
		t.Errorf("%d trainings in a day, at one in 6 hours", before.Replicas.Trainings)
	}
}

func TestComparingRanksTheOracleFirstAndChangesNoDecision(t *testing.T) {
	o := options()
	plain := run(t, o, demo.Generate(2, 1))[0]
	o.Compare = true
	ranked := run(t, o, demo.Generate(2, 1))[0]
	if first := ranked.Replicas.Runs[0]; first.Policy != "oracle" || first.Unserved != 0 || ranked.Memory.Runs[0].Policy != "oracle" {
		t.Errorf("first are %s, with %v unserved, and %s", first.Policy, first.Unserved, ranked.Memory.Runs[0].Policy)
	}
	if !slices.Equal(plain.Replicas.Run("foresail").Asked, ranked.Replicas.Run("foresail").Asked) {
		t.Error("the decisions differ")
	}
	if hpa := ranked.Replicas.Run("hpa"); hpa.AgainstTunedHPA.Cost > 1.01 {
		t.Errorf("the HPA beats its own best tuning by %v", hpa.AgainstTunedHPA.Cost)
	}
}

func TestManifestSetsTheBaselineAndFlagsOverrideItsBounds(t *testing.T) {
	o := options()
	o.Replicas.Policies, o.Replicas.Capacity, o.Replicas.KeepMax, o.Replicas.Max = []string{"hpa"}, 200, true, 20
	err := o.Manifests.Read(strings.NewReader(`{"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler",
		"spec": {"scaleTargetRef": {"name": "shop"}, "minReplicas": 9, "maxReplicas": 12, "targetCPUUtilizationPercentage": 50}}`))
	if err != nil {
		t.Fatal(err)
	}
	r := run(t, o, demo.Generate(2, 1))[0].Replicas
	if asked := r.Runs[0].Asked; r.HPATarget != 0.5 || slices.Min(asked) != 9 || slices.Max(asked) != 20 {
		t.Errorf("target %v, from %d to %d replicas", r.HPATarget, slices.Min(asked), slices.Max(asked))
	}
}

func TestCapacityIsPickedFromTheReplicasThatRan(t *testing.T) {
	grid := series.Grid{Start: time.Unix(0, 0), Step: time.Minute}
	constant := func(v float64) series.Series {
		return series.Series{Grid: grid, Values: slices.Repeat([]float64{v}, 400)}
	}
	frame := constant(280).Frame(series.Load)
	for want, history := range map[float64]series.Frame{28: frame, 100: frame.With(series.Replicas, constant(4)), 1: constant(0).Frame(series.Load)} {
		if r := run(t, options(), ingest.Workload{Frame: history})[0].Replicas; r.Capacity != want || r.CapacityNote == "" {
			t.Errorf("picked %v %s, want %v", r.Capacity, r.CapacityNote, want)
		}
	}
}

func TestTheLargestContainerIsReplayedUnlessOneIsNamed(t *testing.T) {
	w := demo.Generate(1, 1)
	constant := func(v float64) series.Series {
		return series.Series{Grid: w.Grid, Values: slices.Repeat([]float64{v}, w.Len())}
	}
	w.Frame = constant(5e8).Frame(series.Memory).With("memory:app", constant(4e8)).With("memory:proxy", constant(1e8))
	for named, want := range map[string]float64{"": 4e8, "proxy": 1e8} {
		o := options()
		o.Memory.Container = named
		if m := run(t, o, w)[0].Memory; m.MeanUsed != want || m.Container == "" {
			t.Errorf("asked for %q, and replayed %q with %v bytes", named, m.Container, m.MeanUsed)
		}
	}
}

func TestSeveralWorkloadsAreSummedAndAShortOneIsSkipped(t *testing.T) {
	short := demo.Generate(1, 3)
	short.Frame = short.Slice(0, 50)
	results := run(t, options(), demo.Generate(1, 1), demo.Generate(1, 2), short)
	if !strings.Contains(results[2].Skipped, "too little history") {
		t.Errorf("the short one: %+v", results[2])
	}
	a, b := results[0].Replicas, results[1].Replicas
	total := replay.TotalReplicas([]*replay.Replicas{a, b})[0]
	if math.Abs(total.ReplicaHours-a.Runs[0].ReplicaHours-b.Runs[0].ReplicaHours) > 1e-9 {
		t.Errorf("total %+v", total)
	}
	if _, err := replay.Run(t.Context(), []ingest.Workload{short, short}, options()); err == nil {
		t.Error("no workload was replayed, and no error says so")
	}
}

func TestDecisionsHaveARowForEachTestSampleAndNoneForAGap(t *testing.T) {
	w := demo.Generate(1, 1)
	for _, column := range w.Columns {
		column[1000], column[1001] = series.Missing(), series.Missing()
	}
	results := run(t, options(), w)
	var counts, limits strings.Builder
	if err := errors.Join(replay.WriteReplicas(&counts, results, []string{"foresail"}), replay.WriteMemory(&limits, results, []string{"foresail"})); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{counts.String(), limits.String()} {
		rows := strings.Split(strings.TrimSpace(text), "\n")
		if len(rows) != 1+719 || !strings.HasPrefix(rows[1], "shop,foresail,2026-03-02T11:59:00Z,") {
			t.Errorf("%d rows, from %q", len(rows), rows[:2])
		}
	}
}

func TestManifestsInCoresApplyOnlyToALoadOfCPU(t *testing.T) {
	o, w := options(), demo.Generate(1, 1)
	err := o.Manifests.Read(strings.NewReader(`
{kind: Deployment, metadata: {name: shop}, spec: {template: {spec: {containers: [{resources: {requests: {cpu: 400}}}, {resources: {limits: {cpu: 500m}}}]}}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
 spec: {scaleTargetRef: {name: shop}, maxReplicas: 30, metrics: [{resource: {name: cpu, target: {averageValue: 267}}}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	w.Frame = w.Target().Frame(series.CPU)
	if r := run(t, o, w)[0].Replicas; r.Capacity != 400.5 || math.Abs(r.HPATarget-2.0/3) > 1e-9 {
		t.Errorf("a replica serves %v, and the HPA aims at %v", r.Capacity, r.HPATarget)
	}
	w.Frame = w.Target().Frame(series.Requests)
	if _, err := replay.Run(t.Context(), []ingest.Workload{w}, o); err == nil || !strings.Contains(err.Error(), "the history is of requests") {
		t.Errorf("got %v", err)
	}
}
