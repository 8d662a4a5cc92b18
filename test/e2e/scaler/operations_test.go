//go:build e2e

package scaler_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/scaler"
)

func (s *shop) startScaler(options scaler.Options) *scaler.Scaler {
	options.Prometheus = prometheus.URL
	return scaler.Start(s.t, s.cluster, options)
}

func TestScalerClusterPause(t *testing.T) {
	s := newSpareShop(t).deploy(1).load(25)
	setSwitch := func(value string) {
		s.cluster.Apply(t, scaler.Namespace, fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {%s: %q}", kube.SwitchName, kube.SwitchKey, value))
	}
	setSwitch("true")
	s.spec(auto).startScaler(scaler.Options{})
	s.says(active, v1alpha1.ReasonClusterPaused).wants(reactive(25, capacity))
	harness.Check(t, harness.Equal(s.count(), 1))
	setSwitch("false")
	s.reaches(reactive(25, capacity))
}

func TestScalerRisesBetweenSteps(t *testing.T) {
	s := newSpareShop(t).deploy(1).load(80).spec(auto)
	s.startScaler(scaler.Options{Args: []string{"--step=24h", "--period=1s"}})
	s.because(plan.ReasonSurge).reaches(10)
}

func TestScalerLeaderHandsOver(t *testing.T) {
	s := newSpareShop(t).deploy(1).load(12).spec(auto)
	elect := scaler.Options{Args: []string{"--leader-elect"}}
	leader := s.startScaler(elect)
	s.reaches(reactive(12, capacity))
	standby := s.startScaler(elect)
	s.load(25).reaches(reactive(25, capacity))
	if strings.Contains(standby.Log(), "ScaledUp") {
		t.Fatal("the standby scaled while another held the lease")
	}
	harness.Check(t, harness.Answers(standby.Health+"/healthz")())
	lease := func() string {
		lease, err := s.cluster.Kube.CoordinationV1().Leases(scaler.Namespace).Get(t.Context(), "foresail-scaler", metav1.GetOptions{})
		harness.Check(t, err)
		return *lease.Spec.HolderIdentity
	}
	holder := lease()
	harness.Check(t, leader.Stop())
	if lease() == holder {
		t.Error("a clean stop kept the lease")
	}
	s.load(40).reaches(reactive(40, capacity))
	harness.Check(t, standby.Stop())
}

func TestScalerReleasesWhatWasDeletedWhileItWasDown(t *testing.T) {
	s := newSpareShop(t).deploy(1).load(25).spec(auto)
	process := s.startScaler(scaler.Options{})
	s.reaches(reactive(25, capacity))
	harness.Check(t, process.Stop())
	s.setCount("person", 2).remove(&v1alpha1.PredictiveScaler{})
	process.Restart(t)
	s.reaches(reactive(25, capacity))
}

func TestScalerOutlastsNATSAndTheBucket(t *testing.T) {
	s := newSpareShop(t)
	nats, s3 := harness.StartNATS(t), harness.StartMinIO(t)
	steady := func(at time.Time) float64 { return math.Round(20 + 4*noise(at)) }
	s.deploy(1).follow(steady).spec(auto + ", model: {name: naive}")
	process := s.startScaler(scaler.Options{NATS: nats.URL, S3: s3})
	keys := []string{"AWS_ACCESS_KEY_ID=" + harness.AccessKey, "AWS_SECRET_ACCESS_KEY=" + harness.SecretKey}
	foresail := func(args ...string) {
		args = append(args, "--bucket", process.Bucket, "--s3-endpoint", "http://"+s3.Address)
		if _, stderr, err := (harness.Command{Path: harness.Binary(t, "foresail"), Args: args, Env: keys}).Output(); err != nil {
			t.Fatalf("%v: %s", err, stderr)
		}
	}
	foresail("import", harness.WriteFile(t, "load.csv", history(thisSecond(), 300, steady)), "--workload", s.key().String())
	foresail("train", "--nats-url", nats.URL)
	s.says(forecasting, v1alpha1.ReasonModelTrusted)

	nats.Stop()
	s3.Kill()
	exports := func(line string) {
		harness.Eventually(t, line, func() error {
			text, err := harness.Get(process.Metrics + "/metrics")
			return contains(text, line, err)
		})
	}
	exports("foresail_nats_connected 0")
	s.load(90).status("enough replicas", func(r *v1alpha1.ReplicasStatus) bool { return r.Current >= 9 })
	process.Restart(t)
	exports(`foresail_model_age_seconds{name="shop"`)
	s.load(290).reaches(30)
	if strings.Contains(process.Log(), harness.SecretKey) {
		t.Error("the log holds the bucket's secret")
	}
}

func TestScalerBadFlagsGetOneLine(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{
		"--step=7s":              "divide a day",
		"--period=25s":           "divide the step",
		"--log-level=loud":       "debug, info, warn or error",
		"--site=No.Such":         "site",
		"--prometheus=nowhere":   "Prometheus",
		"--bucket=s3://foresail": "--s3-endpoint",
		"--kubeconfig=missing":   "missing",
	} {
		args := []string{"--kubeconfig", running.Kubeconfig, "--data-dir", t.TempDir(), "--bucket", t.TempDir(), "--metrics-address=0", "--health-address=0", flag}
		_, stderr, err := harness.Command{Path: running.Path, Args: args}.Output()
		if err == nil || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: got %v and %q, want one line with %q", flag, err, stderr, want)
		}
	}
}
