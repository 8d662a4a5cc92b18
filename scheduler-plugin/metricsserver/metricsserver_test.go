package metricsserver

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/series"
)

const reply = `{"kind":"PodMetricsList","apiVersion":"metrics.k8s.io/v1beta1","items":[
{"metadata":{"namespace":"prod","name":"shop-0"},"timestamp":"2026-03-12T11:59:50Z","containers":[{"name":"app","usage":{"cpu":"250m","memory":"2Ki"}}]},
{"metadata":{"namespace":"prod","name":"shop-1"},"timestamp":"2026-03-12T11:59:50Z","containers":[{"name":"app","usage":{"cpu":"1","memory":"1Ki"}}]},
{"metadata":{"namespace":"prod","name":"shop-2"},"timestamp":"2026-03-12T11:00:00Z","containers":[{"name":"app","usage":{"cpu":"9","memory":"9Ki"}}]}]}`

func TestLatestLeavesOutStalePodsAndSaysWhatItCannotMeasure(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/metrics.k8s.io/v1beta1/namespaces/prod/pods", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, reply)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	source, err := New(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	shop := sources.Workload{
		Namespace: "prod", Name: "shop", Pods: []string{"shop-0", "shop-1", "shop-2"}, Signals: []series.Signal{series.Load, series.Memory, series.Latency},
	}
	r := source.Latest(t.Context(), []sources.Workload{shop}, time.Date(2026, 3, 12, 12, 0, 0, 0, time.UTC), time.Minute)[0]
	if r.Value(series.Load) != 1.25 || r.Value(series.Memory.Of("app")) != 2048 || !r.Partial || !errors.Is(r.Err, sources.ErrUnsupported) {
		t.Errorf("%+v", r)
	}
}
