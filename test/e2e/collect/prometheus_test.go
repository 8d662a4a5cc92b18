//go:build e2e

// Package collect_test reads generated history from a real Prometheus and a real InfluxDB.
package collect_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/harness"
)

var end = time.Date(2026, 3, 12, 12, 0, 0, 0, time.UTC)

const (
	first, second = "shop-7d9f8b6c5d-bbbbb", "shop-7d9f8b6c5d-ccccc"
	// impostor has the name that a pod of shop could have, and another owner. It ends before the last step, as Latest goes by names.
	impostor = "shop-7d9f8b6c5d-ddddd"
)

// scrapes is OpenMetrics text.
type scrapes struct{ strings.Builder }

// add writes a series every 15 s of the last hour. value is given the seconds since then.
func (s *scrapes) add(metric, labels string, value func(seconds float64) float64) {
	for seconds := 0; seconds <= 3600; seconds += 15 {
		if seconds > 3200 && strings.Contains(labels, impostor) {
			return
		}
		fmt.Fprintf(s, "%s{%s} %v %d\n", metric, labels, value(float64(seconds)), end.Unix()-3600+int64(seconds))
	}
}

func steady(v float64) func(float64) float64  { return func(float64) float64 { return v } }
func counter(v float64) func(float64) float64 { return func(s float64) float64 { return 1e4 + v*s } }

func (s *scrapes) addPods() {
	for pod, owner := range map[string]string{first: "shop-7d9f8b6c5d", second: "shop-7d9f8b6c5d", impostor: "other-1", "shop-db-0": "shop-db"} {
		name := fmt.Sprintf(`namespace="prod",pod=%q`, pod)
		s.add("kube_pod_owner", name+`,owner_kind="ReplicaSet",owner_name="`+owner+`"`, steady(1))
		s.add("kube_pod_status_ready", name+`,condition="true"`, steady(1))
		s.add("container_network_receive_bytes_total", name+`,interface="eth0"`, counter(100))
		s.add("container_network_transmit_bytes_total", name+`,interface="eth0"`, counter(200))
		for container, share := range map[string]float64{"app": 1, "proxy": 0.25, "POD": 7, "": 9} {
			labels := name + `,container="` + container + `"`
			s.add("container_cpu_usage_seconds_total", labels, counter(share))
			s.add("container_memory_working_set_bytes", labels, steady(share*1000))
			s.add("container_fs_reads_bytes_total", labels+`,device="a"`, counter(share*4))
			s.add("container_fs_writes_bytes_total", labels+`,device="a"`, counter(share*8))
		}
	}
	s.add("kube_replicaset_owner", `namespace="prod",replicaset="shop-7d9f8b6c5d",owner_kind="Deployment",owner_name="shop"`, steady(1))
	killed := `namespace="prod",container="app",pod="` + first + `"`
	s.add("kube_pod_container_status_restarts_total", killed, func(seconds float64) float64 { return math.Floor(seconds / 3590) })
	s.add("kube_pod_container_status_last_terminated_reason", killed+`,reason="OOMKilled"`, steady(1))
	// This namespace has no kube-state-metrics.
	for _, pod := range []string{first, "shop-db-0"} {
		s.add("container_cpu_usage_seconds_total", `namespace="edge",container="app",pod="`+pod+`"`, counter(3))
	}
}

// addProxies has each proxy answer 50 requests a second, 5 with an error, and 95% within 200 ms.
func (s *scrapes) addProxies() {
	for _, p := range []struct{ requests, ok, failed, buckets, bound, backend string }{
		{"traefik_service_requests_total", `code="200"`, `code="503"`, "traefik_service_request_duration_seconds_bucket", "0.2", `service="prod-%s-80@kubernetes"`},
		{"nginx_ingress_controller_requests", `status="200"`, `status="502"`, "nginx_ingress_controller_request_duration_seconds_bucket", "0.2", `exported_namespace="prod",exported_service="%s"`},
		{"envoy_cluster_upstream_rq_xx", `envoy_response_code_class="2"`, `envoy_response_code_class="5"`, "envoy_cluster_upstream_rq_time_bucket", "200", `envoy_cluster_name="prod_%s_80"`},
		{"haproxy_backend_http_responses_total", `code="2xx"`, `code="5xx"`, "", "", `proxy="prod_%s_http"`},
	} {
		for _, service := range []string{"shop", "shop-db"} {
			backend := fmt.Sprintf(p.backend, service)
			s.add(p.requests, backend+","+p.ok, counter(45))
			s.add(p.requests, backend+","+p.failed, counter(5))
			if p.buckets == "" {
				s.add("haproxy_backend_response_time_average_seconds", backend, steady(0.2))
				continue
			}
			s.add(p.buckets, backend+`,le="`+p.bound+`"`, counter(47.5))
			s.add(p.buckets, backend+`,le="+Inf"`, counter(50))
		}
	}
}

func queueAt(at time.Time) float64 { return float64(100 + at.Hour()) }

// addQueue writes 14 days of a gauge, with an hour missing.
func (s *scrapes) addQueue() {
	for minute := -14 * 1440; minute <= 0; minute++ {
		if at := end.Add(time.Duration(minute) * time.Minute); minute < -3000 || minute >= -2936 {
			fmt.Fprintf(s, "queue{namespace=\"prod\"} %v %d\n", queueAt(at), at.Unix())
		}
	}
	s.add("queue", `namespace="other"`, steady(1e6))
}

// expect checks that History and Latest both give the values for the step at the end.
func expect(t *testing.T, source sources.Source, w sources.Workload, want map[series.Signal]float64) {
	t.Helper()
	for signal := range want {
		w.Signals = append(w.Signals, signal)
	}
	frame, err := source.History(t.Context(), w, sources.Span{From: end.Add(-10 * time.Minute), To: end, Step: time.Minute})
	harness.Check(t, err)
	past, now := history.FromFrame(frame), source.Latest(t.Context(), []sources.Workload{w}, end, time.Minute)[0]
	harness.Check(t, now.Err)
	for signal, v := range want {
		if samples := past[signal]; len(samples) != 11 || math.Abs(samples[10].Value-v) > 1e-6 ||
			signal.Kind() != series.Kills && math.Abs(samples[0].Value-v) > 1e-6 {
			t.Errorf("the history of %s is %v, want %v last", signal, samples, v)
		}
		if !(math.Abs(now.Value(signal)-v) < 1e-6) {
			t.Errorf("the latest %s is %v, want %v", signal, now.Value(signal), v)
		}
	}
}

// expectAnUncountedSidecar checks that the proxy's CPU is no load, and that a signal which cannot be measured is passed over.
func expectAnUncountedSidecar(t *testing.T, source sources.Source) {
	t.Helper()
	w := sources.Workload{Namespace: "prod", Name: "shop", Signals: []series.Signal{series.Load, series.Latency, series.CPU}, Uncounted: []string{"proxy"}}
	frame, err := source.History(t.Context(), w, sources.Span{From: end, To: end, Step: time.Minute})
	if got := fmt.Sprintf("%v %.3f", frame.Signals, frame.Columns); err != nil || got != "[load cpu] [[2.000] [2.500]]" {
		t.Errorf("got %s and %v", got, err)
	}
}

// expectOnlyTheBadQueryFails asks for a bad query, a good one whose value is want, and one that matches nothing.
func expectOnlyTheBadQueryFails(t *testing.T, source sources.Source, want float64, queries ...string) {
	t.Helper()
	var batch []sources.Workload
	for _, query := range queries {
		batch = append(batch, sources.Workload{Namespace: "prod", Name: "shop", Query: query, Signals: []series.Signal{series.Load}})
	}
	r := source.Latest(t.Context(), batch, end, time.Minute)
	if r[0].Err == nil || r[1].Err != nil || r[1].Value(series.Load) != want || r[2].Err != nil || len(r[2].Values) > 0 {
		t.Errorf("%+v", r)
	}
}

func imported(t *testing.T, args ...string) history.Samples {
	dir := t.TempDir()
	args = append([]string{"import", "prod/shop", "--until", end.Format(time.RFC3339), "--source-rate=200", "--bucket", dir, "-o", "json"}, args...)
	harness.Foresail(t, args...)
	if again := harness.Foresail(t, args...); !strings.Contains(again, `"new": 0`) {
		t.Errorf("the second import stored more: %s", again)
	}
	stored, err := history.New(bucket.NewDir(dir)).Read(t.Context(), workload.Key{Site: "default", Namespace: "prod", Name: "shop"}, history.Query{})
	harness.Check(t, err)
	return stored.Samples
}

func TestCollectFromPrometheus(t *testing.T) {
	t.Parallel()
	var text scrapes
	text.addQueue()
	text.addPods()
	text.addProxies()
	server := harness.StartPrometheus(t, harness.PrometheusOptions{History: text.String() + "# EOF\n"})
	source, err := sources.Config{Prometheus: server.URL, Rate: 200}.Open()
	harness.Check(t, err)

	t.Run("pods by owner", func(t *testing.T) {
		expect(t, source, sources.Workload{Namespace: "prod", Name: "shop", Pods: []string{first, second}}, map[series.Signal]float64{
			series.Load: 2.5, series.CPU: 2.5, series.Memory: 1250, "memory:app": 1000, "memory:proxy": 250, series.Kills: 1, "kills:app": 1,
			series.NetworkIn: 200, series.NetworkOut: 400, series.DiskRead: 10, series.DiskWrite: 20, series.Replicas: 2,
		})
	})
	t.Run("a sidecar without a request", func(t *testing.T) { expectAnUncountedSidecar(t, source) })
	t.Run("pods by name", func(t *testing.T) {
		expect(t, source, sources.Workload{Namespace: "edge", Name: "shop"}, map[series.Signal]float64{series.CPU: 3})
	})
	for _, preset := range sources.Presets() {
		t.Run(preset, func(t *testing.T) {
			w := sources.Workload{Namespace: "prod", Name: "shop", Load: series.Requests, Ingress: sources.Ingress{Preset: preset}}
			expect(t, source, w, map[series.Signal]float64{series.Load: 50, series.Errors: 5, series.Latency: 0.2})
		})
	}
	t.Run("a bad query", func(t *testing.T) {
		expectOnlyTheBadQueryFails(t, source, queueAt(end), "rate(queue)", "queue", "absent_metric")
	})
	t.Run("import of two weeks", func(t *testing.T) {
		samples := imported(t, "--prometheus", server.URL, "--query", "queue")
		// Prometheus looks back five minutes into the gap of 64.
		if got := len(samples[series.Load]); got < 14*1440-60 || got > 14*1440-58 || len(samples["memory:app"]) == 0 {
			t.Errorf("%d samples of load, and the signals %v", got, samples.Signals())
		}
		if last := samples[series.Load][len(samples[series.Load])-1]; !last.Time().Equal(end) || last.Value != queueAt(end) {
			t.Errorf("the last sample is %v", last)
		}
	})
	t.Run("backtest and replay by name", func(t *testing.T) {
		input := []string{"prod/shop", "--prometheus", server.URL, "--until", end.Format(time.RFC3339), "--days=1", "--step=15s", "--model=naive"}
		for command, want := range map[string]string{"backtest": "naive", "replay": "foresail"} {
			if out := harness.Foresail(t, append([]string{command}, input...)...); !strings.Contains(out, want) {
				t.Errorf("%s printed %s", command, out)
			}
		}
	})
}
