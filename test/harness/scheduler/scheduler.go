// Package scheduler runs foresail-scheduler against a test cluster.
package scheduler

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

// The profiles in deploy/scheduler.
const (
	Spread = "foresail-scheduler"
	Pack   = "foresail-pack"
)

// Options says how to run the scheduler.
type Options struct {
	NATS string // URL; empty for none
	// Config is a KubeSchedulerConfiguration with no clientConnection. The default is Example("spread").
	Config string
	// Kubeconfig is a path. The default is the administrator's.
	Kubeconfig string
	Args, Env  []string
}

// Scheduler is a running foresail-scheduler.
type Scheduler struct {
	*harness.Process
	url string
}

// Example returns the configuration "spread" or "pack" of deploy/scheduler.
func Example(t harness.T, name string) string {
	t.Helper()
	config, err := os.ReadFile(harness.Path("deploy/scheduler/" + name + ".yaml"))
	harness.Check(t, err)
	return string(config)
}

// Command returns the command that Start runs, and where it serves.
func Command(t harness.T, c *cluster.Cluster, options Options) (command harness.Command, url string) {
	t.Helper()
	if options.Config == "" {
		options.Config = Example(t, "spread")
	}
	connection := fmt.Sprintf("\nclientConnection: {kubeconfig: %q, qps: -1}\n", cmp.Or(options.Kubeconfig, c.Kubeconfig))
	port := harness.Port(t)
	return harness.Command{
		Path: harness.Binary(t, "foresail-scheduler"),
		// Later flags win, so it serves on loopback whatever Args say.
		Args: slices.Concat([]string{"--nats-url=" + options.NATS, "--authorization-always-allow-paths=/readyz,/metrics"}, options.Args, []string{
			"--config=" + harness.WriteFile(t, "config.yaml", options.Config+connection),
			"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		}),
		Env: options.Env,
	}, fmt.Sprint("https://127.0.0.1:", port)
}

// Start starts the scheduler, and waits until it has read the cluster.
func Start(t harness.T, c *cluster.Cluster, options Options) *Scheduler {
	t.Helper()
	c.CreateNamespace(t, cluster.OwnNamespace)
	command, url := Command(t, c, options)
	s := &Scheduler{url: url}
	command.Ready = func() error {
		_, err := s.Get("/readyz")
		return err
	}
	s.Process = harness.Start(t, command)
	return s
}

// AwaitForecasts waits until the scheduler believes at least count forecasts.
func (s *Scheduler) AwaitForecasts(t harness.T, count int) {
	t.Helper()
	s.awaitGauge(t, "foresail_scheduler_forecasts", count)
}

// AwaitMeasuredNodes waits until it believes the measurements of at least count nodes.
func (s *Scheduler) AwaitMeasuredNodes(t harness.T, count int) {
	t.Helper()
	s.awaitGauge(t, "foresail_scheduler_measured_nodes", count)
}

func (s *Scheduler) awaitGauge(t harness.T, name string, least int) {
	t.Helper()
	harness.Eventually(t, name, func() error {
		metrics, err := s.Get("/metrics")
		if err != nil {
			return err
		}
		_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
		var value int
		if _, err := fmt.Sscan(rest, &value); err != nil {
			return err
		}
		return harness.Equal(min(value, least), least)
	})
}

// selfSigned takes the certificate that the scheduler makes in memory as it starts.
var selfSigned = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}

// Get returns what the scheduler serves at path.
func (s *Scheduler) Get(path string) (string, error) { return harness.GetWith(selfSigned, s.url+path) }
