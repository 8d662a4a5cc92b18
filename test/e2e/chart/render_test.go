//go:build e2e

package chart_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/foresail-dev/foresail/test/harness"
)

func render(t *testing.T, args ...string) (manifests, complaint string, err error) {
	return harness.Command{Path: harness.Tool(t, "helm"), Args: append([]string{"template", "foresail", harness.Path("deploy")}, args...)}.Output()
}

func TestChartRendersTheSameEveryTime(t *testing.T) {
	examples, err := filepath.Glob(harness.Path("deploy/examples/*.values.yaml"))
	harness.Check(t, err)
	for _, values := range append(examples, harness.Path("deploy/values.yaml")) {
		args := []string{"--values", values, "--set", "monitoring.operator=true,monitoring.dashboard=true"}
		first, complaint, err := render(t, args...)
		if second, _, _ := render(t, args...); err != nil || first != second {
			t.Errorf("%s fails or renders differently: %s", values, complaint)
		}
	}
}

func TestChartRefusesBadValues(t *testing.T) {
	for values, want := range map[string]string{
		"scaler.replica=2":                   "replica",
		"scheduler.maxRisk=1":                "maxRisk",
		"scheduler.maxRisk=0.6":              "maxRisk",
		"image.repository=host:5000/a:1":     "image.tag",
		"scaler.step=7m":                     "divide a day",
		"trainer.schedule=hourly":            "schedule",
		"keda.caSecret=authority":            "needs keda.certSecret",
		"site=Harbour":                       "site",
		"nats.url=nats://user:secret@host":   "nats/url",
		"scaler.replicas=2":                  "volume.enabled false",
		"volume.enabled=false":               "history would be lost",
		"bucket.url=s3://history":            "bucket.endpoint",
		"bucket.url=none":                    "needs nats.url",
		"nats.caSecret=authority":            "need nats.url",
		"metrics.prometheus=prometheus:9090": "prometheus",
	} {
		if _, complaint, err := render(t, "--set", values); err == nil || !strings.Contains(complaint, want) {
			t.Errorf("%s: got %q, want %q", values, complaint, want)
		}
	}
}

func TestChartTakesValuesAsTheyAreTyped(t *testing.T) {
	manifests, complaint, _ := render(t, "--set", "scheduler.maxRisk=0.05,image.repository=host:5000/a,scaler.step=2h,podAnnotations.team=edge")
	if !strings.Contains(manifests, "maxRisk: 0.05\n") || strings.Count(manifests, `"team":"edge"`) != 4 {
		t.Error(complaint, manifests)
	}
}

// Flags for services that the other tests do not have must at least be known.
func TestChartPassesOnlyKnownFlags(t *testing.T) {
	manifests, complaint, err := render(t, "--set", strings.Join([]string{
		"metrics.influxdb=http://127.0.0.1", "metrics.database=a", "metrics.selector=a", "metrics.tenant=a", "metrics.username=a", "metrics.passwordSecret=a",
		"metrics.tokenSecret=a", "metrics.caSecret=a", "metrics.certSecret=a", "keda.enabled=true", "keda.certSecret=a", "keda.caSecret=a", "bucket.region=a", "bucket.iam=true",
		"nats.url=nats://127.0.0.1", "nats.domain=a", "nats.credentialsSecret=a", "nats.certSecret=a",
	}, ","))
	if err != nil {
		t.Fatal(complaint)
	}
	var help string
	for line := range strings.Lines(manifests) {
		line = strings.Trim(line, " \n]")
		if command, found := strings.CutPrefix(line, "- command: ["); found {
			words := strings.Split(command, ", ")
			help = harness.Run(t, harness.Binary(t, words[0]), append(words[1:], "--help")...)
		} else if arg, found := strings.CutPrefix(line, `- "--`); found {
			if flag, _, _ := strings.Cut(arg, "="); !strings.Contains(help, " --"+flag+" ") {
				t.Errorf("--%s is not in the help that starts %.80q", flag, help)
			}
		}
	}
}

func TestChartLeafExampleParses(t *testing.T) {
	for name, value := range map[string]string{"LISTEN": "127.0.0.1:4222", "FORESAIL_NATS_TOKEN": "token", "STORE_DIR": t.TempDir(), "HUB_URL": "nats-leaf://127.0.0.1:7422"} {
		t.Setenv(name, `"`+value+`"`)
	}
	options, err := server.ProcessConfigFile(harness.Path("deploy/examples/edge-leaf.conf"))
	harness.Check(t, err)
	values, err := os.ReadFile(harness.Path("deploy/examples/edge.values.yaml"))
	harness.Check(t, err)
	if len(options.LeafNode.Remotes) != 1 || !strings.Contains(string(values), "site: "+options.JetStreamDomain+"\n") {
		t.Errorf("it has the domain %q and %d hubs", options.JetStreamDomain, len(options.LeafNode.Remotes))
	}
}

func TestChartProgramsTellTheirVersion(t *testing.T) {
	for _, name := range []string{"foresail", "foresail-scaler", "foresail-scheduler"} {
		words := strings.Fields(harness.Run(t, harness.Binary(t, name), "version"))
		if recorded := harness.Run(t, "go", "version", "-m", harness.Binary(t, name)); words[0] != name || !strings.Contains(recorded, "foresail\t"+words[1]+"\t") {
			t.Errorf("%s says %v, and holds:\n%.300s", name, words, recorded)
		}
	}
}
