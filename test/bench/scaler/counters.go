//go:build bench

package main

import (
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

func family(t harness.T, text, name string) []*dto.Metric {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	harness.Check(t, err)
	return families[name].GetMetric()
}

func apiServerMetric(t harness.T, c *cluster.Cluster, name string) []*dto.Metric {
	text, err := c.Kube.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
	harness.Check(t, err)
	return family(t, string(text), name)
}

// writes returns the API server's own count of attempts to write, by resource.
func writes(t harness.T, c *cluster.Cluster) map[string]int {
	counts := map[string]int{}
	for _, metric := range apiServerMetric(t, c, "apiserver_request_total") {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if slices.Contains([]string{"POST", "PUT", "PATCH", "APPLY", "DELETE"}, labels["verb"]) {
			counts[labels["resource"]] += int(metric.GetCounter().GetValue())
		}
	}
	if counts["pods"] == 0 {
		t.Fatalf("the API server's metrics do not show the pods that were made")
	}
	return counts
}

// timing is the total of a histogram of seconds.
type timing struct{ seconds, count float64 }

func timingOf(metrics []*dto.Metric) (total timing) {
	for _, metric := range metrics {
		total.seconds += metric.GetHistogram().GetSampleSum()
		total.count += float64(metric.GetHistogram().GetSampleCount())
	}
	return total
}

func (t timing) millisSince(before timing) float64 {
	return 1000 * (t.seconds - before.seconds) / (t.count - before.count)
}

func periods(t harness.T, s *scaler.Scaler) timing {
	text, err := harness.Get(s.Metrics + "/metrics")
	harness.Check(t, err)
	return timingOf(family(t, text, "foresail_period_duration_seconds"))
}

// admissions is how long the API server has waited for the webhook.
func admissions(t harness.T, c *cluster.Cluster) timing {
	return timingOf(apiServerMetric(t, c, "apiserver_admission_webhook_admission_duration_seconds"))
}
