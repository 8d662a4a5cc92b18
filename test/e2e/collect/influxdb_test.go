//go:build e2e

package collect_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/harness"
)

// telegraf returns an hour of what its kubernetes input writes, and of a queue.
func telegraf() string {
	var lines strings.Builder
	for seconds := int64(0); seconds < 3600; seconds += 10 {
		at := end.Unix() - 3600 + seconds
		for _, pod := range []string{first, second, "shop-db-0"} {
			for container, quarters := range map[string]int{"app": 4, "proxy": 1} {
				fmt.Fprintf(&lines, "kubernetes_pod_container,namespace=prod,pod_name=%s,container_name=%s cpu_usage_nanocores=%di,memory_working_set_bytes=%di %d\n",
					pod, container, quarters*250_000_000, quarters*250, at)
			}
			fmt.Fprintf(&lines, "kubernetes_pod_network,namespace=prod,pod_name=%s rx_bytes=%di,tx_bytes=%di %d\n", pod, 100*seconds, 200*seconds, at)
		}
		fmt.Fprintf(&lines, "queue,namespace=prod,part=a depth=3,note=\"x\" %d\nqueue,namespace=prod,part=b depth=4 %[1]d\nqueue,namespace=other depth=99 %[1]d\n", at)
	}
	return lines.String()
}

func TestCollectFromInfluxDB(t *testing.T) {
	t.Parallel()
	server := harness.StartInfluxDB(t)
	server.Write(t, "telegraf", telegraf())
	source, err := sources.Config{InfluxDB: server.URL, Database: "telegraf", Rate: 200}.Open()
	harness.Check(t, err)

	const depth = "SELECT mean(depth) FROM queue"
	shop := sources.Workload{Namespace: "prod", Name: "shop", Query: depth}
	expect(t, source, shop, map[series.Signal]float64{
		series.Load: 7, series.CPU: 2.5, series.Memory: 1250, "memory:app": 1000, series.NetworkIn: 200, series.NetworkOut: 400,
	})
	expectAnUncountedSidecar(t, source)
	expectOnlyTheBadQueryFails(t, source, 3, "SELECT mean(note) FROM queue", depth+" WHERE part = 'a'", "SELECT mean(depth) FROM absent")

	samples := imported(t, "--influxdb", server.URL, "--days=1")
	if got := fmt.Sprint(samples.Signals(), len(samples[series.CPU])); got != "[cpu memory memory:app memory:proxy network-in network-out] 60" {
		t.Error(got)
	}

	mistaken, err := sources.Config{InfluxDB: server.URL, Database: "absent"}.Open()
	harness.Check(t, err)
	shop.Signals = []series.Signal{series.CPU}
	if _, err := mistaken.History(t.Context(), shop, sources.Span{From: end, To: end, Step: time.Minute}); err == nil || !strings.Contains(err.Error(), "database not found") {
		t.Errorf("an error that came with status 200 gave %v", err)
	}
}
