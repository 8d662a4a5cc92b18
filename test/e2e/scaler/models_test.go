//go:build e2e

package scaler_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	stored "github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/harness"
)

func thisSecond() time.Time { return time.Now().Truncate(time.Second) }

// noise is the same for the same second, and lies between 0 and 1.
func noise(at time.Time) float64 { return rand.New(rand.NewPCG(uint64(at.Unix()), 1)).Float64() }

// wave is a generated load between 30 and 150, with a period of 20 seconds.
func wave(at time.Time) float64 {
	return math.Round(85 + 55*math.Sin(2*math.Pi*float64(at.Unix()%20)/20) + 10*noise(at))
}

func (s *shop) follow(load func(time.Time) float64) *shop {
	metrics.Follow(s.series(), func() float64 { return load(time.Now()) })
	return s
}

// declared waits until the scaler has told the trainer of the workload.
func (s *shop) declared(dir string) *shop {
	harness.Eventually(s.t, "the manifest", func() error {
		_, err := workload.ReadManifest(s.t.Context(), bucket.NewDir(dir), s.key())
		return err
	})
	return s
}

func (s *shop) key() workload.Key {
	return workload.Key{Site: workload.DefaultSite, Namespace: s.namespace, Name: name}
}

// recorded counts the samples of each load in the workload's history.
func (s *shop) recorded(dir string) map[float64]int {
	result, err := stored.New(bucket.NewDir(dir)).Read(s.t.Context(), s.key(), stored.Query{})
	harness.Check(s.t, err)
	counts := map[float64]int{}
	for _, sample := range result.Samples[series.Load] {
		counts[sample.Value]++
	}
	return counts
}

// decision is what the scaler logs for each step that has a load.
type decision struct {
	Msg            string
	Step           time.Time
	Load           float64
	Policy, Wanted int
	Forecasting    bool
}

func (s *shop) decisions() (all []decision) {
	for _, line := range s.logLines() {
		var d decision
		if json.Unmarshal([]byte(line), &d) == nil && d.Msg == "decided" {
			all = append(all, d)
		}
	}
	return all
}

func TestScalerMatchesReplay(t *testing.T) {
	const trained, compared = 1500, 30
	s := newShop(t)
	end := thisSecond()
	past := history(end, trained, wave)
	// Both start from the count that an HPA would have.
	s.deploy(int32(math.Ceil(wave(end)/replicas.DefaultHPA().Target/capacity - 1e-9)))
	s.spec("replicas: {max: 30, startup: 3s}, "+queued).declared(running.Bucket).train(running, past).says(forecasting, v1alpha1.ReasonModelTrusted)
	s.follow(wave)
	var live []decision
	harness.Eventually(t, "enough decisions", func() error {
		live = s.decisions()
		return harness.Equal(min(len(live), compared), compared)
	})

	for _, d := range live {
		past += fmt.Sprintf("%s,%v\n", d.Step.Format(time.RFC3339), d.Load)
	}
	out := filepath.Join(t.TempDir(), "decisions.csv")
	harness.Foresail(t, "replay", harness.WriteFile(t, "shop.csv", past), "--policy", "foresail", "--decisions", out,
		"--replica-capacity", fmt.Sprint(capacity), "--startup", "3s", "--max-replicas", "30",
		"--train-fraction", fmt.Sprint((trained+0.5)/float64(trained+len(live))))
	file, err := os.Open(out)
	harness.Check(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	harness.Check(t, err)
	rows = slices.DeleteFunc(rows, func(row []string) bool { return row[1] != replicas.DefaultPolicy })
	harness.Check(t, harness.Equal(len(rows), len(live)))
	counts := map[int]bool{}
	for i, d := range live {
		if rows[i][2] != d.Step.Format(time.RFC3339) || rows[i][3] != strconv.Itoa(d.Wanted) {
			t.Errorf("the scaler decided %+v, and replay %v", d, rows[i])
		}
		counts[d.Wanted] = true
	}
	if len(counts) < 2 || !live[0].Forecasting {
		t.Errorf("the comparison says little unless a model moves the count: %+v", live)
	}
}

func TestScalerSwapsModelsLive(t *testing.T) {
	steady := func(at time.Time) float64 { return math.Round(40 + 4*noise(at)) }
	s := newShop(t).deploy(1).follow(steady).spec(auto + ", model: {name: naive}")
	s.says(forecasting, v1alpha1.ReasonAwaitingModel).declared(running.Bucket)
	s.train(running, history(thisSecond().Add(-time.Minute), 300, steady)).says(forecasting, v1alpha1.ReasonModelTrusted, "naive")
	first := s.get().Status.Model.Version
	s.announces(v1alpha1.ReasonModelTrusted, "naive")

	s.spec(auto + ", model: {name: linear}")
	harness.Eventually(t, "the new model", func() error {
		harness.Foresail(t, "train", s.key().String(), "--bucket", running.Bucket, "--nats-url", running.NATS)
		time.Sleep(awhile / 2)
		model := s.get().Status.Model
		return harness.Equal(model.Name == "linear" && model.Version > first, true)
	})
	for _, metric := range []string{"load", "forecast_load", "forecast_error", "forecast_peak", "replicas_wanted", "model_age_seconds"} {
		harness.Eventually(t, metric, func() error {
			text, err := harness.Get(running.Metrics + "/metrics")
			return contains(text, fmt.Sprintf(`foresail_%s{name="shop",namespace=%q}`, metric, s.namespace), err)
		})
	}
}

func TestScalerSetsAStaleModelAside(t *testing.T) {
	s := newShop(t).deploy(1).spec(auto + ", model: {name: naive}").declared(running.Bucket)
	s.train(running, history(thisSecond().Add(-100*time.Hour), 300, wave))
	s.load(25).says(forecasting, v1alpha1.ReasonModelStale, "present load").reaches(reactive(25, capacity))

	// A workload of the same name in another namespace has no part in that model.
	shopIn(t, shared).deploy(1).load(5).spec(auto).stays(1).says(forecasting, v1alpha1.ReasonAwaitingModel)
}

func TestScalerDistrustsABadModelAndComesBack(t *testing.T) {
	usual := func(at time.Time) float64 { return math.Round(900 + 200*noise(at)) }
	s := newShop(t).deploy(1).spec("replicas: {max: 500}, model: {name: linear}, " + queued).declared(running.Bucket)
	s.train(running, history(thisSecond(), 1000, usual)).says(forecasting, v1alpha1.ReasonModelTrusted)
	s.load(50).says(forecasting, v1alpha1.ReasonModelUntrusted, "present load")
	s.follow(usual).says(forecasting, v1alpha1.ReasonModelTrusted)
}

func TestScalerWakesAheadOfTheLoad(t *testing.T) {
	bursts := func(at time.Time) float64 {
		if at.Unix()%20 < 3 {
			return 8
		}
		return 0
	}
	s := newShop(t).deploy(1).follow(bursts)
	s.spec("mode: Auto, replicas: {min: 0, max: 3, startup: 2s}, model: {name: linear, settings: {window: '20'}}, " + queued)
	s.declared(running.Bucket).train(running, history(thisSecond().Add(-time.Second), 2000, func(at time.Time) float64 { return bursts(at.Add(-time.Second)) }))
	harness.Eventually(t, "a waking with no load yet", func() error {
		all := s.decisions()
		for i := 1; i < len(all); i++ {
			if all[i-1].Wanted == 0 && all[i].Wanted > 0 && all[i].Load == 0 {
				return nil
			}
		}
		return fmt.Errorf("the decisions are %+v", all)
	})
	s.announces("ScaledUp", "From 0 to")
}

func TestScalerPublishesForecasts(t *testing.T) {
	s := newShop(t).run(2).burn(1, 0).spec("replicas: {max: 30}").declared(running.Bucket)
	cpu := history(thisSecond().Add(-time.Minute), 300, func(time.Time) float64 { return 1 })
	harness.Foresail(t, "import", harness.WriteFile(t, "cpu.csv", cpu), "--signal", "cpu", "--workload", s.key().String(), "--bucket", running.Bucket)
	s.train(running, cpu)

	nats, err := bus.Dial(bus.Config{Site: workload.DefaultSite, URL: running.NATS})
	harness.Check(t, err)
	t.Cleanup(nats.Close)
	heard := make(chan placement.Forecast, 100)
	go bus.NewBoard[placement.Forecast](nats, nodes.ForecastBoard).Watch(t.Context(), func(key string, f *placement.Forecast) {
		if key == s.key().String() && f != nil {
			heard <- *f
		}
	})
	harness.Eventually(t, "a forecast", func() error { return harness.Equal(len(heard) > 0, true) })
	if f := <-heard; f.Validate() != nil || f.Selector != "app=shop" || math.Abs(float64(f.CPU.Mean[1])-0.5) > 0.2 {
		t.Errorf("want half a core for each pod of app=shop, got %+v", f)
	}
}
