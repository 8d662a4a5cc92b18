package harness

import (
	"encoding/json"
	"fmt"
	"time"
)

// PrometheusOptions says what a Prometheus holds.
type PrometheusOptions struct {
	// Targets are host:port addresses whose /metrics is scraped.
	Targets []string
	// Interval is the time between scrapes; the default is a second.
	Interval time.Duration
	// History is OpenMetrics text to back-fill: timestamps in seconds, and "# EOF" last.
	History string
}

// Prometheus is a Prometheus server.
type Prometheus struct {
	*Process
	URL string
}

// StartPrometheus starts a Prometheus. Its first scrape comes some five seconds later.
func StartPrometheus(t T, options PrometheusOptions) *Prometheus {
	t.Helper()
	data, address := t.TempDir(), Address(t)
	if options.History != "" {
		// Long blocks, because promtool reads the whole file again for each block.
		Run(t, Tool(t, "promtool"), "tsdb", "create-blocks-from", "--max-block-duration=2000h", "--quiet",
			"openmetrics", WriteFile(t, "history.txt", options.History), data)
	}
	targets, err := json.Marshal(options.Targets)
	Check(t, err)
	config := WriteFile(t, "prometheus.yaml", fmt.Sprintf(`
global: {scrape_interval: %s, scrape_timeout: %[1]s}
scrape_configs:
- job_name: kubelet
  honor_labels: true
  static_configs: [{targets: %s}]
`, max(options.Interval, time.Second), targets))
	url := "http://" + address
	return &Prometheus{URL: url, Process: Start(t, Command{
		Path: Tool(t, "prometheus"),
		Args: []string{
			"--config.file=" + config, "--web.listen-address=" + address,
			"--storage.tsdb.path=" + data, "--storage.tsdb.retention.time=100y",
		},
		Ready: Answers(url + "/-/ready"),
	})}
}
