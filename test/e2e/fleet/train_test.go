//go:build e2e

package fleet

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

// killAtWrite runs the trainer, and kills it while its nth write to an area is on the way.
func (s site) killAtWrite(area string, n int32) {
	var writes atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.s3.Address})
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, area) && writes.Add(1) >= n {
			_, _ = io.Copy(io.Discard, r.Body) // so that the server notices the trainer's end
			<-r.Context().Done()
			return
		}
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	trainer := harness.Start(s, s.command("train", "--s3-endpoint", proxy.URL))
	defer trainer.Kill()
	harness.Eventually(s, "the write to "+area, func() error { return harness.Equal(min(writes.Load(), n), n) })
}

func TestFleetOutlastsAKilledTrainerAndTwoAtOnce(t *testing.T) {
	const workloads, steps = 8, 1000
	onEachServer(t, func(s site) {
		s.add(workloads, 0, steps/2)
		s.add(workloads, steps/2, steps)
		for _, area := range []string{"/history/", "/models/", "/live/"} {
			s.killAtWrite(area, 3)
			for ref := range fixture.Must(s.models.Heads(s.Context(), s.name)) {
				live := fixture.Must(s.models.Live(s.Context(), ref))
				for _, v := range append(fixture.Must(s.models.Versions(s.Context(), ref)), live.Version) {
					fixture.Must(s.models.Load(s.Context(), v))
				}
			}
		}
		if live := len(fixture.Must(s.models.Heads(s.Context(), s.name))); live == 0 || live > workloads {
			s.Errorf("%d models are live, so the kills did not come mid-run", live)
		}

		var trainers sync.WaitGroup
		for range 2 {
			trainers.Go(func() { s.train(0) })
		}
		trainers.Wait()
		scaler := s.follow()
		for i := range workloads {
			live, payload := s.awaitDelivery(scaler, registry.Forecast(s.key(i), series.Load))
			if fixture.Must(forecast.Decode(payload)); live.Samples != steps {
				s.Errorf("%s was trained on %d samples, want %d", live.Ref, live.Samples, steps)
			}
		}
		_, payload := s.awaitDelivery(scaler, registry.PooledMemory(s.name, "shop"))
		harness.Check(s, harness.Equal(fixture.Must(memory.Decode(payload)).Containers, workloads))
		// A run that was overtaken in compacting may leave a receipt of the history in parts.
		s.train(0)
		harness.Check(s, harness.Equal(s.train(0).Count(retrain.Unchanged), workloads+1))
	})
}

func TestFleetIsSharedOutAndExitsTruthfully(t *testing.T) {
	const workloads, shards = 6, 3
	s := newSite(t, "MinIO")
	s.add(workloads, 0, 300)
	if late := s.train(2, "--budget=1ns"); late.Count(retrain.Deferred) != workloads+1 {
		t.Errorf("out of time: %+v", late)
	}
	var promoted atomic.Int32
	var pods sync.WaitGroup
	for shard := range shards {
		pods.Go(func() {
			pod := s.command("train", "-o=json", fmt.Sprint("--shards=", shards))
			pod.Env = append(pod.Env, fmt.Sprint("JOB_COMPLETION_INDEX=", shard))
			var summary retrain.Summary
			if err := json.Unmarshal([]byte(s.run(pod, 0)), &summary); err != nil || summary.Count(retrain.Promoted) != len(summary.Results) {
				t.Errorf("shard %d: %+v, %v", shard, summary, err)
			}
			promoted.Add(int32(len(summary.Results)))
		})
	}
	pods.Wait()
	harness.Check(t, harness.Equal(promoted.Load(), workloads+1))

	s.add(workloads, 300, 400)
	fixture.Damage(s.bucket, s.key(0).Folder("workloads")+"manifest.json")
	if summary := s.train(1); summary.Count(retrain.Failed) != 1 || summary.Count(retrain.Promoted, retrain.Kept) != workloads {
		t.Errorf("with one damaged manifest: %+v", summary)
	}

	s.add(workloads, 400, 500)
	if summary := s.train(1, "--nats-url=nats://"+harness.Address(t)); summary.Count(retrain.Promoted, retrain.Kept) != workloads+1 {
		t.Errorf("without NATS: %+v", summary)
	}
	s.run(s.command("train", "--s3-endpoint=http://"+harness.Address(t)), 1)
	wrongKey := s.command("train")
	wrongKey.Env = append(wrongKey.Env, "AWS_SECRET_ACCESS_KEY=mistyped")
	s.run(wrongKey, 1)
}

func TestFleetRollbackIsDeliveredAndSurvivesTheNextRun(t *testing.T) {
	onEachServer(t, func(s site) {
		ref, scaler := registry.Forecast(s.key(0), series.Load), s.follow()
		s.add(1, 0, 300)
		s.train(0)
		first, _ := s.awaitDelivery(scaler, ref)
		s.add(1, 300, 400)
		s.train(0)
		if second, _ := s.awaitDelivery(scaler, ref); second.Sequence != 2 {
			s.Fatalf("the second run left %s live", second.ID())
		}
		s.run(s.command("models", "rollback", "shop/web-0"), 0)
		if live, _ := s.awaitDelivery(scaler, ref); live.ID() != first.ID() {
			s.Fatalf("the rollback made %s live", live.ID())
		}
		s.add(1, 400, 500)
		s.train(0)
		if live, _ := s.awaitDelivery(scaler, ref); live.ID() != first.ID() {
			s.Fatalf("the next run made %s live", live.ID())
		}
	})
}
