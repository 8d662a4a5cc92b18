//go:build e2e

// Package fleet tests the store and `foresail train` against real S3 servers and NATS.
package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/feed"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

const step = 2 * time.Minute

var (
	servers map[string]*harness.S3
	nats    *harness.NATS
	sites   atomic.Int32
)

func TestMain(m *testing.M) {
	harness.Main(func(t harness.T) int {
		servers = map[string]*harness.S3{"MinIO": harness.StartMinIO(t), "SeaweedFS": harness.StartSeaweedFS(t)}
		nats = harness.StartNATS(t)
		harness.Binary(t, "foresail")
		return m.Run()
	})
}

// site is one test's part of the shared servers.
type site struct {
	*testing.T
	name   string
	s3     *harness.S3
	bucket bucket.Bucket
	models *registry.Registry
}

func newSite(t *testing.T, server string) site {
	t.Parallel()
	b := servers[server].Open(t)
	return site{t, fmt.Sprint("site-", sites.Add(1)), servers[server], b, registry.New(b)}
}

func onEachServer(t *testing.T, test func(site)) {
	t.Parallel()
	for server := range servers {
		t.Run(server, func(t *testing.T) { test(newSite(t, server)) })
	}
}

func (s site) key(i int) workload.Key {
	return workload.Key{Site: s.name, Namespace: "shop", Name: fmt.Sprint("web-", i)}
}

// add stores steps [from, to) of generated load and memory for the first n workloads.
func (s site) add(n, from, to int) {
	for i := range n {
		fixture.OK(history.New(s.bucket).Append(s.Context(), s.key(i), history.Samples{
			series.Load: fixture.Wave(uint64(i), 1000, step, from, to), series.Memory: fixture.Wave(uint64(i), 1e9, step, from, to),
		}))
		fixture.OK(workload.WriteManifest(s.Context(), s.bucket, s.key(i), workload.Manifest{Step: workload.Duration(step), Load: series.Load, Memory: true}))
	}
}

func (s site) command(args ...string) harness.Command {
	command := s.s3.Foresail(s, args...)
	command.Env = append(command.Env, "FORESAIL_SITE="+s.name, "FORESAIL_NATS_URL="+nats.URL)
	return command
}

// run returns a command's output, and checks its exit code and that a failure takes one line.
func (s site) run(command harness.Command, wantCode int) string {
	s.Helper()
	stdout, stderr, err := command.Output()
	code := 0
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		code = exit.ExitCode()
	}
	if code != wantCode || strings.Count(stderr, "\n") != min(code, 1) {
		s.Errorf("%v: got %v, want the exit code %d\n%s%s", command.Args, err, wantCode, stdout, stderr)
	}
	return stdout
}

func (s site) train(wantCode int, args ...string) (summary retrain.Summary) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.run(s.command(append([]string{"train", "-o=json"}, args...)...), wantCode)), &summary); err != nil {
		s.Error(err)
	}
	return summary
}

// follow returns what a scaler that reaches only NATS would have.
func (s site) follow() *feed.Feed {
	b := fixture.Must(bus.Dial(bus.Config{Site: s.name, URL: nats.URL}))
	s.Cleanup(b.Close)
	f := fixture.Must(feed.Open(s.Context(), feed.Options{Site: s.name, Dir: s.TempDir(), Bus: b}))
	fixture.Background(s.T, f.Run)
	return f
}

// awaitDelivery waits until f has the version that is live in the bucket, and returns it.
func (s site) awaitDelivery(f *feed.Feed, ref registry.Ref) (registry.Pointer, []byte) {
	s.Helper()
	live := fixture.Must(s.models.Live(s.Context(), ref))
	harness.Eventually(s, "the delivery of "+ref.String(), func() error {
		got, _ := f.Live(ref)
		return harness.Equal(got.Name(), live.Name())
	})
	_, payload, err := f.Load(s.Context(), ref)
	harness.Check(s, err)
	return live, payload
}
