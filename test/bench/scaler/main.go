//go:build bench

// Command scaler measures foresail-scaler, with its default step and period, on
// many PredictiveScalers whose load needs no change.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

type result struct {
	Scalers      int     `json:"scalers"`
	CPUShare     float64 `json:"cpu_share"`
	PeakMiB      float64 `json:"peak_mib"`
	IdleWrites   int     `json:"idle_writes"`
	StatusWrites int     `json:"status_writes"`
	Forecasting  int     `json:"forecasting"`
	StartSeconds float64 `json:"start_s"`
	PeriodMillis float64 `json:"period_ms"`
	AdmitMillis  float64 `json:"admit_ms"`
}

func main() {
	var f fleet
	flag.IntVar(&f.workloads, "scalers", 1000, "how many PredictiveScalers")
	flag.IntVar(&f.podsEach, "pods", 2, "how many pods each has")
	flag.IntVar(&f.nodes, "nodes", 50, "how many nodes they are spread over")
	window := flag.Duration("for", 2*time.Minute, "how long to measure, in whole minutes")
	flag.Parse()
	harness.Main(func(t harness.T) int {
		r := measure(t, f, *window, flag.Args())
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "MEASURE\tVALUE\tTARGET\nPredictiveScalers, forecasting\t%d, %d\t\n", r.Scalers, r.Forecasting)
		fmt.Fprintf(table, "Share of a core\t%.3f\tat most 0.25\nPeak memory, MiB\t%.0f\tat most 300\n", r.CPUShare, r.PeakMiB)
		fmt.Fprintf(table, "Writes to workloads and pods\t%d\t0\nWrites of status\t%d\t\n", r.IdleWrites, r.StatusWrites)
		fmt.Fprintf(table, "Seconds until all forecast\t%.0f\t\nMilliseconds for a period\t%.0f\t\n", r.StartSeconds, r.PeriodMillis)
		fmt.Fprintf(table, "Milliseconds that the webhook adds to a pod\t%.1f\t\n", r.AdmitMillis)
		harness.Check(t, table.Flush())
		harness.Check(t, json.NewEncoder(os.Stdout).Encode(r))
		return 0
	})
}

func measure(t harness.T, f fleet, window time.Duration, args []string) result {
	// With no controllers and no kubelet, every write to a workload or a pod is the scaler's.
	c := cluster.Start(t, cluster.Options{NoControllers: true})
	scaler.Install(t, c)
	t.Logf("making %d workloads and their models", f.workloads)
	bucket := f.publishModels(t)
	f.create(t, c)
	exporter := harness.StartExporter(t)
	exporter.Include(f.usage())
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []string{exporter.Address}, Interval: scrapeInterval})
	time.Sleep(3 * scrapeInterval)

	started := time.Now()
	s := scaler.Start(t, c, scaler.Options{
		Prometheus: prometheus.URL, Bucket: bucket,
		Args: append([]string{"--step=1m", "--record-every=10m", "--leader-elect", c.RegisterWebhook(t)}, args...),
	})
	t.Logf("waiting for every model to be loaded")
	for ; forecasting(t, c) < f.workloads; time.Sleep(max(5*time.Second, time.Duration(f.workloads)*3*time.Millisecond)) {
		if time.Since(started) > 20*time.Minute || !s.Running() {
			t.Fatalf("only %d of %d are forecasting", forecasting(t, c), f.workloads)
		}
	}
	r := result{Scalers: f.workloads, StartSeconds: time.Since(started).Seconds()}

	t.Logf("measuring for %s", window)
	began, writesBefore, periodsBefore := time.Now(), writes(t, c), periods(t, s)
	before, err := s.Usage()
	harness.Check(t, err)
	time.Sleep(window)
	after, err := s.Usage()
	harness.Check(t, err)
	elapsed, writesAfter := time.Since(began), writes(t, c)
	r.CPUShare, r.PeakMiB, r.Forecasting = float64(after.CPU-before.CPU)/float64(elapsed), after.PeakMiB, forecasting(t, c)
	r.IdleWrites = writesAfter["deployments"] + writesAfter["pods"] - writesBefore["deployments"] - writesBefore["pods"]
	r.StatusWrites = writesAfter["predictivescalers"] - writesBefore["predictivescalers"]
	r.PeriodMillis = periods(t, s).millisSince(periodsBefore)

	c.AwaitWebhook(t)
	admittedBefore := admissions(t, c)
	for i := range 500 {
		harness.Check(t, c.Client.Create(t.Context(), f.pod(i%f.workloads, f.podsEach), client.DryRunAll))
	}
	r.AdmitMillis = admissions(t, c).millisSince(admittedBefore)
	return r
}

// forecasting counts the PredictiveScalers that have their metrics and a model in use.
func forecasting(t harness.T, c *cluster.Cluster) (count int) {
	var list v1alpha1.PredictiveScalerList
	harness.Check(t, c.Client.List(t.Context(), &list))
	for _, ps := range list.Items {
		if meta.IsStatusConditionTrue(ps.Status.Conditions, v1alpha1.ConditionReady) && meta.IsStatusConditionTrue(ps.Status.Conditions, v1alpha1.ConditionForecasting) {
			count++
		}
	}
	return count
}
