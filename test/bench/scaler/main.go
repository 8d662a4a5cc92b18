//go:build bench

// Command scaler measures foresail-scaler, with its default step and period, on
// many PredictiveScalers whose load needs no change.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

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
}

func main() {
	count := flag.Int("scalers", 1000, "how many PredictiveScalers")
	window := flag.Duration("for", 2*time.Minute, "how long to measure, in whole minutes")
	flag.Parse()
	harness.Main(func(t harness.T) int {
		r := measure(t, *count, *window, flag.Args())
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "MEASURE\tVALUE\tTARGET\nPredictiveScalers, forecasting\t%d, %d\t\n", r.Scalers, r.Forecasting)
		fmt.Fprintf(table, "Share of a core\t%.3f\tat most 0.25\nPeak memory, MiB\t%.0f\tat most 300\n", r.CPUShare, r.PeakMiB)
		fmt.Fprintf(table, "Writes to workloads and pods\t%d\t0\nWrites of status\t%d\t\n", r.IdleWrites, r.StatusWrites)
		harness.Check(t, table.Flush())
		harness.Check(t, json.NewEncoder(os.Stdout).Encode(r))
		return 0
	})
}

func measure(t harness.T, count int, window time.Duration, args []string) result {
	// With no controllers and no kubelet, every write to a workload or a pod is the scaler's.
	c := cluster.Start(t, cluster.Options{NoControllers: true})
	scaler.Install(t, c)
	exporter := harness.StartExporter(t)
	exporter.Include(usage(count))
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []string{exporter.Address}})
	t.Logf("making %d workloads and their models", count)
	bucket := publishModels(t, count)
	createWorkloads(t, c, count)

	s := scaler.Start(t, c, scaler.Options{
		Prometheus: prometheus.URL, Bucket: bucket, Args: append([]string{"--step=1m", "--record-every=10m", "--leader-elect"}, args...),
	})
	t.Logf("waiting for every model to be loaded")
	for deadline := time.Now().Add(10 * time.Minute); forecasting(t, c) < count; time.Sleep(5 * time.Second) {
		if time.Now().After(deadline) || !s.Running() {
			t.Fatalf("only %d of %d are forecasting", forecasting(t, c), count)
		}
	}

	t.Logf("measuring for %s", window)
	began, writesBefore := time.Now(), writes(t, c)
	before, err := s.Usage()
	harness.Check(t, err)
	time.Sleep(window)
	after, err := s.Usage()
	harness.Check(t, err)
	elapsed, writesAfter := time.Since(began), writes(t, c)
	return result{
		Scalers: count, CPUShare: float64(after.CPU-before.CPU) / float64(elapsed), PeakMiB: after.PeakMiB, Forecasting: forecasting(t, c),
		IdleWrites:   writesAfter["deployments"] + writesAfter["pods"] - writesBefore["deployments"] - writesBefore["pods"],
		StatusWrites: writesAfter["predictivescalers"] - writesBefore["predictivescalers"],
	}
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

var writeCounter = regexp.MustCompile(`^apiserver_request_total\{.*\bresource="(\w+)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\d+)$`)

// writes returns the API server's own count of attempts to write, by resource.
func writes(t harness.T, c *cluster.Cluster) map[string]int {
	text, err := c.Kube.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
	harness.Check(t, err)
	counts := map[string]int{}
	for line := range strings.SplitSeq(string(text), "\n") {
		if match := writeCounter.FindStringSubmatch(line); match != nil {
			n, err := strconv.Atoi(match[2])
			harness.Check(t, err)
			counts[match[1]] += n
		}
	}
	if counts["pods"] == 0 {
		t.Fatalf("the API server's metrics do not show the pods that were made")
	}
	return counts
}
