package retrain_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/test/fixture"
)

func TestNothingNewWritesNothingButMendsNATS(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 0, 200, series.CPU)
	s.add(web, plain, 200, 300, series.CPU)
	s.expect(retrain.Options{}, retrain.Promoted)
	s.expectLive(registry.Forecast(web, series.CPU), "naive", 300)
	s.DieAfter(0)
	nats := fixture.Bus(t)
	fixture.OK(s.expect(retrain.Options{Bus: nats}, retrain.Unchanged).Err())
	fixture.Must(nats.Fetch(t.Context(), fixture.Must(s.models.Live(t.Context(), webLoad))))
}

func TestLostNATSIsReportedAndTheBucketStillGetsTheModel(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 0, 300)
	nats := fixture.Bus(t)
	nats.Close()
	if err := s.expect(retrain.Options{Bus: nats}, retrain.Promoted).Err(); err == nil {
		t.Error("the run passed for a success")
	}
}

func TestNoWorkloadStopsAnother(t *testing.T) {
	s := newSite(t)
	unknown := plain
	unknown.Model.Name = "crystal-ball"
	s.add(fixture.Key("a-unknown-model"), unknown, 0, 300)
	s.add(fixture.Key("b-damaged-manifest"), plain, 0, 300)
	s.add(fixture.Key("c-panics"), plain, 0, 300)
	s.add(fixture.Key("d-short"), plain, 0, 20)
	s.add(fixture.Key("e-damaged-day"), plain, 0, 1000)
	fixture.Damage(s, fixture.Keys(s, "workloads/shop/b-")[0])
	fixture.Damage(s, fixture.Keys(s, "history/shop/e-")[0])
	s.Once(fixture.Get, "history/shop/c-", func() { panic("a fault") })
	summary := s.expect(retrain.Options{}, retrain.Failed, retrain.Failed, retrain.Failed, retrain.Waiting, retrain.Promoted)
	if err := summary.Err(); err == nil || !strings.Contains(err.Error(), "crystal-ball") || len(summary.Results[4].Warnings) != 1 {
		t.Errorf("got %v and %v", err, summary.Results[4].Warnings)
	}
	s.expect(retrain.Options{}, retrain.Failed, retrain.Failed, retrain.Promoted, retrain.Waiting, retrain.Unchanged)
}

func TestADamagedLiveModelIsTrainedAgain(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 0, 300)
	for _, area := range []string{"/live/", ".model"} {
		s.train(retrain.Options{})
		keys := fixture.Keys(s, area)
		fixture.OK(s.Put(t.Context(), keys[len(keys)-1], []byte("{")))
		s.expect(retrain.Options{}, retrain.Promoted)
		s.expectLive(webLoad, "linear", 300)
	}
}

func TestShardsShareAllTheWorkOnce(t *testing.T) {
	s := newSite(t)
	const workloads, shards = 24, 3
	sized := plain
	sized.Memory = true
	for i := range workloads {
		s.add(fixture.Key(fmt.Sprint("web-", i)), sized, 0, 0)
	}
	var names []string
	for shard := range shards {
		results := s.train(retrain.Options{Shard: shard, Shards: shards}).Results
		if len(results) < workloads/shards/2 {
			t.Errorf("shard %d has only %d", shard, len(results))
		}
		for _, result := range results {
			names = append(names, result.Workload)
		}
	}
	if slices.Sort(names); len(names) != workloads+1 || len(slices.Compact(names)) != workloads+1 {
		t.Errorf("trained %v, want each workload and their pool once", names)
	}
}

func TestWhatTheBudgetLeavesGoesFirstNextTime(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"a", "b", "c"} {
		s.add(fixture.Key(name), plain, 0, 300)
	}
	if late := s.train(retrain.Options{Budget: time.Nanosecond}); !errors.Is(late.Err(), retrain.ErrOutOfTime) || len(fixture.Keys(s, "/models/")) > 0 {
		t.Errorf("got %+v", late)
	}
	s.expect(retrain.Options{Workloads: []workload.Key{fixture.Key("a"), fixture.Key("b")}}, retrain.Promoted, retrain.Promoted)

	// The two visitors each stop at their first workload, and then the run ends.
	ctx, stop := context.WithCancel(t.Context())
	begun := make(chan string)
	s.Intercept(func(op fixture.Op, key string) error {
		if op == fixture.Get && strings.Contains(key, "/receipts/") {
			begun <- key
			<-ctx.Done()
		}
		return nil
	})
	go func() {
		defer stop()
		if first := <-begun + <-begun; !strings.Contains(first, "shop/c/") {
			t.Errorf("began with %s", first)
		}
	}()
	if _, err := retrain.Run(ctx, retrain.Options{Bucket: s, Workers: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMemoryIsPooledWithinANamespace(t *testing.T) {
	s := newSite(t)
	sized := workload.Manifest{Step: plain.Step, Memory: true}
	s.add(web, sized, 0, 700, series.Memory, "memory:app", "memory:proxy")
	s.add(fixture.Key("imported"), sized, 0, 700, series.Memory)
	s.add(fixture.Key("not-sized"), plain, 0, 700, series.Memory)
	s.add(workload.Key{Site: web.Site, Namespace: "bank", Name: "vault"}, sized, 0, 700, series.Memory)
	fixture.OK(s.train(retrain.Options{}).Err())
	model := fixture.Must(memory.Decode(s.payload(registry.PooledMemory(web.Site, web.Namespace))))
	if got := slices.Sorted(maps.Keys(model.Pasts)); !slices.Equal(got, []string{"imported/", "web/app", "web/proxy"}) {
		t.Errorf("the pool holds %v", got)
	}
	s.add(web, sized, 700, 710, "memory:app")
	if summary := s.train(retrain.Options{}); summary.Count(retrain.Unchanged) != 4 || summary.Results[2].Outcome == retrain.Unchanged {
		t.Errorf("got %+v, want only shop/web and its pool trained", summary.Results)
	}
}

func TestAPooledForestLearnsFromItsNamespaceAlone(t *testing.T) {
	s := newSite(t)
	forest := plain
	forest.Model = workload.Choice{Name: "forest", Settings: settings.Text{"trees": "2", "pooled": "true"}}
	s.add(web, forest, 0, 300, series.CPU)
	fit := func() string {
		fixture.OK(s.models.Remove(t.Context(), web))
		s.expect(retrain.Options{Workloads: []workload.Key{web}}, retrain.Promoted)
		return string(s.payload(webLoad))
	}
	alone := fit()
	if signals := fixture.Must(forecast.Decode([]byte(alone))).Tail.Signals; !slices.Contains(signals, series.CPU) {
		t.Errorf("the forest sees only %v", signals)
	}
	s.add(workload.Key{Site: web.Site, Namespace: "bank", Name: "vault"}, plain, 0, 200, series.CPU)
	if fit() != alone {
		t.Error("it learned from another namespace")
	}
	s.add(fixture.Key("api"), plain, 0, 200, series.CPU)
	if fit() == alone {
		t.Error("it did not learn from its own")
	}
}

func TestRetention(t *testing.T) {
	s := newSite(t)
	const day = int(24 * time.Hour / step)
	options := retrain.Options{Days: 2, KeepDays: 1, Bus: fixture.Bus(t)}
	s.add(web, plain, 0, 3*day)
	s.Age(5)
	s.expect(options, retrain.Promoted)
	if days := fixture.Keys(s, "/history/"); len(days) != 2 {
		t.Errorf("kept %v, want the two days that training reads", days)
	}
	live := fixture.Must(s.models.Live(t.Context(), webLoad))

	retired := plain
	retired.Retired = true
	s.add(web, retired, 3*day, 3*day+1)
	s.expect(options, retrain.Retired)
	s.expectLive(webLoad, "linear", 3*day)
	s.Age(5)
	s.expect(options, retrain.Retired)
	if _, err := options.Bus.Fetch(t.Context(), live); err == nil || len(fixture.Keys(s)) > 0 {
		t.Errorf("left %v, and on NATS: %v", fixture.Keys(s), err == nil)
	}
}
