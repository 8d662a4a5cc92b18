// Package vpa checks the vpa baseline against the Vertical Pod Autoscaler's own recommender.
package vpa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/logic"
	"k8s.io/autoscaler/vertical-pod-autoscaler/pkg/recommender/model"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/shared"
)

// runRecommender returns upstream's target after each sample from split on. Each
// target is the next sample's limit, and usage above it is reported as a kill.
func runRecommender(t *testing.T, used series.Series, split int) (targets []float64, kills int) {
	aggregate := model.NewAggregateContainerState()
	container := model.NewContainerState(model.Resources{}, aggregate)
	states := model.ContainerNameToAggregateStateMap{"app": aggregate}
	// The defaults of the recommender's flags, which live in a package that needs most of Kubernetes.
	recommender := logic.CreatePodResourceRecommender(logic.RecommendationConfig{
		SafetyMarginFraction: 0.15, PodMinMemoryMb: 250, TargetMemoryPercentile: 0.9,
		ConfidenceIntervalCPU: 24 * time.Hour, ConfidenceIntervalMemory: 24 * time.Hour,
	})
	limit := math.Inf(1)
	for i, bytes := range used.Values {
		if bytes > limit {
			kills++
			if err := container.RecordOOM(used.Time(i), model.MemoryAmountFromBytes(limit)); err != nil {
				t.Fatal(err)
			}
		} else if series.Present(bytes) {
			container.AddSample(&model.ContainerUsageSample{
				MeasureStart: used.Time(i), Usage: model.MemoryAmountFromBytes(bytes), Resource: model.ResourceMemory,
			})
		}
		if i >= split {
			limit = model.BytesFromMemoryAmount(recommender.GetRecommendedPodResources(states)["app"].Target[model.ResourceMemory])
			targets = append(targets, limit)
		}
	}
	return targets, kills
}

func requireSame(t *testing.T, used series.Series) (kills int) {
	split := used.Split(0.3)
	for !series.Present(used.Values[split]) {
		split++
	}
	outcomes, err := memory.Simulation{Policy: "vpa"}.Run(t.Context(), []memory.Workload{{Used: used, Split: split}})
	if err != nil {
		t.Fatal(err)
	}
	theirs, kills := runRecommender(t, used, split)
	for i, ours := range outcomes[0].Limit.Values {
		// Upstream truncates to whole bytes at each stage.
		if series.Present(used.Values[split+i]) && !(math.Abs(ours-theirs[i]) <= 4) {
			t.Fatalf("at %s our limit is %.0f bytes, upstream's is %.0f", used.Time(split+i), ours, theirs[i])
		}
	}
	if ours := len(outcomes[0].Kills); ours != kills {
		t.Errorf("we count %d kills, upstream has %d", ours, kills)
	}
	return kills
}

func TestVPAEqualsUpstreamOnBitbrains(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(shared.Path(t, "traces/bitbrains"), "*.csv"))
	if err != nil {
		t.Fatal(err)
	}
	kills := 0
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			workloads, err := ingest.File(path, ingest.Options{Signal: series.Memory})
			if err != nil {
				t.Fatal(err)
			}
			// Upstream ignores a whole day that starts at zero bytes, as a VM's
			// active memory can and a container's working set cannot.
			used := workloads[0].Target()
			for i, bytes := range used.Values {
				used.Values[i] = max(1, bytes)
			}
			kills += requireSame(t, used)
		})
	}
	t.Logf("%d VMs, %d kills", len(paths), kills)
	if kills == 0 {
		t.Error("no kill was compared")
	}
}

// The generated usage starts under VPA's floor, shifts, bursts, and has gaps of days.
func TestVPAEqualsUpstreamOnGeneratedUsage(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			used := series.Series{Grid: series.Grid{Start: time.Unix(1.7e9+int64(seed)*5000, 0), Step: time.Hour}}
			for level := 50e6; len(used.Values) < 90*24; {
				switch luck := random.Float64(); {
				case luck < 0.005:
					level = 20e6 * math.Exp(6*random.Float64())
				case luck < 0.007:
					for range random.IntN(100) {
						used.Values = append(used.Values, series.Missing())
					}
				}
				used.Values = append(used.Values, math.Round(level*math.Exp(0.2*random.ExpFloat64())))
			}
			requireSame(t, used)
		})
	}
}
