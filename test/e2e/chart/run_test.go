//go:build e2e

package chart_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"math"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/bus/embedded"
	"github.com/foresail-dev/foresail/scheduler-plugin/plugin"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

func TestChartWithDefaults(t *testing.T) {
	t.Parallel()
	r := newRelease(t, cluster.Start(t, cluster.Options{}))
	r.install()
	r.runMainJob()

	if connection, err := bus.Dial(bus.Config{Site: "default", URL: "nats://" + r.address("4222")}); err == nil {
		connection.Close()
		t.Error("NATS lets in a client without the token")
	}
	r.upgradeAndUninstall()
}

func TestChartWithOwnServices(t *testing.T) {
	t.Parallel()
	r := newRelease(t, cluster.Start(t, cluster.Options{Version: "1.34"}))
	s3 := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: harness.StartMinIO(t).Address}))
	t.Cleanup(s3.Close)
	nats, err := embedded.Start(embedded.Config{
		Dir: t.TempDir(), Listen: harness.Address(t), User: "foresail", Password: "test", TLS: &tls.Config{Certificates: s3.TLS.Certificates},
	})
	harness.Check(t, err)
	t.Cleanup(nats.Close)
	authority := map[string]string{"ca.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s3.Certificate().Raw}))}
	r.secret("s3-ca", authority)
	r.secret("nats-ca", authority)
	r.secret("s3-keys", map[string]string{"AWS_ACCESS_KEY_ID": harness.AccessKey, "AWS_SECRET_ACCESS_KEY": harness.SecretKey})
	r.secret("nats-login", map[string]string{"FORESAIL_NATS_USER": "foresail", "FORESAIL_NATS_PASSWORD": "test"})
	r.install("--values", harness.Path("deploy/examples/own-services.values.yaml"), "--set", "site=harbour,bucket.endpoint="+s3.URL+",nats.url="+nats.URL())
	r.runMainJob()

	wrong := r.command(r.preflight())
	wrong.Env = append(wrong.Env, "AWS_SECRET_ACCESS_KEY=mistyped", "FORESAIL_NATS_PASSWORD=mistyped")
	wrong.Args = append(wrong.Args, `--prometheus-selector=cluster="another"`)
	if stdout, stderr, err := wrong.Output(); err == nil || strings.Count(stdout, "FAILED") != 3 || strings.Contains(stdout+stderr, "mistyped") {
		t.Errorf("with a wrong selector and wrong credentials, preflight ended with %v:\n%s%s", err, stdout, stderr)
	}
}

// install also starts nodes and Prometheus. The chart's own pods select no node, as the test runs them.
func (r *release) install(args ...string) {
	metrics := r.cluster.StartKubelet(r.t, cluster.Node{Name: "a"}, cluster.Node{Name: "b"}).StartMetrics(r.t)
	metrics.SetUsage("default", cluster.Usage{CPU: 0.2, Memory: 50 << 20})
	prometheus := harness.StartPrometheus(r.t, harness.PrometheusOptions{Targets: []string{metrics.Address}})
	r.helm(slices.Concat([]string{"install", "foresail", harness.Path("deploy")}, args, []string{
		"--set", "scaler.step=1s,keda.enabled=true,nodeSelector.nowhere=here,metrics.prometheus=" + prometheus.URL,
	})...)
}

// runMainJob has the example's Deployment grow to its least count, through the webhook and the scheduler, and gives it a model.
func (r *release) runMainJob() {
	t, c := r.t, r.cluster
	r.callWebhookOnLoopback()
	command := r.command(r.deployment("foresail-scaler"))
	command.Ready = harness.Answers("http://" + r.address("8081") + "/readyz")
	running := harness.Start(t, command)
	placing := r.startScheduler()
	c.AwaitWebhook(t)

	c.Deploy(t, cluster.Deployment("default", "shop", 1, cluster.Sized("app", "1", "256Mi", "512Mi")))
	c.ApplyFile(t, "deploy/examples/predictivescaler.yaml")
	turnOn := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"mode":"Auto"}}`))
	harness.Check(t, c.Client.Patch(t.Context(), scaler.Get(t, c, "default", "shop"), turnOn))
	harness.Eventually(t, "a pod that Foresail placed", func() error {
		pods := c.Pods(t, "default", "app=shop")
		if slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Annotations[plugin.Annotation] != "" }) {
			return nil
		}
		// The count may have risen before the webhook had read the status.
		if len(pods) > 1 && pods[0].Spec.SchedulerName == corev1.DefaultSchedulerName && pods[1].Spec.SchedulerName == corev1.DefaultSchedulerName {
			harness.Check(t, c.Client.Delete(t.Context(), &pods[0]))
		}
		return fmt.Errorf("none of %d", len(pods))
	})
	r.train()
	harness.Eventually(t, "the scaler to load the model", func() error {
		return harness.Equal(scaler.Get(t, c, "default", "shop").Status.Model != nil, true)
	})
	placing.AwaitForecasts(t, 1)
	placing.AwaitMeasuredNodes(t, 2)
	harness.Eventually(t, "preflight to pass", func() error {
		stdout, stderr, err := r.command(r.preflight()).Output()
		if err != nil || strings.Count(stdout, " ok ") != 5 {
			return fmt.Errorf("it says %s%s", stdout, stderr)
		}
		return nil
	})
	r.checkDashboardAndAlerts(placing)
	for name, process := range map[string]*harness.Process{"scaler": running, "scheduler": placing.Process} {
		for line := range strings.Lines(process.Log()) {
			if strings.Contains(line, "forbidden") {
				t.Errorf("the %s lacks a right: %s", name, line)
			}
		}
		usage, err := process.Usage()
		harness.Check(t, err)
		t.Logf("the %s's peak memory is %.0f MiB", name, usage.PeakMiB)
	}
}

func (r *release) callWebhookOnLoopback() {
	var configuration admissionv1.MutatingWebhookConfiguration
	r.get("foresail", &configuration)
	before, to := configuration.DeepCopy(), &configuration.Webhooks[0].ClientConfig
	harness.Check(r.t, harness.Equal(to.Service.Namespace, namespace))
	to.URL, to.Service = new("https://"+r.service(to.Service.Name, fmt.Sprint(*to.Service.Port))+*to.Service.Path), nil
	harness.Check(r.t, r.cluster.Client.Patch(r.t.Context(), &configuration, client.MergeFrom(before)))
}

func (r *release) startScheduler() *scheduler.Scheduler {
	pod := r.deployment("foresail-scheduler")
	command := r.command(pod)
	options := scheduler.Options{Args: command.Args, Env: command.Env, Kubeconfig: r.cluster.KubeconfigFor(r.t, namespace, pod.ServiceAccountName)}
	for _, arg := range command.Args {
		if path, found := strings.CutPrefix(arg, "--config="); found {
			config, err := os.ReadFile(path)
			harness.Check(r.t, err)
			options.Config = string(config)
		}
	}
	s := scheduler.Start(r.t, r.cluster, options)
	container := pod.Containers[0]
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		_, err := s.Get(probe.HTTPGet.Path)
		harness.Check(r.t, err)
	}
	return s
}

// train imports a generated hour of history from inside the scaler's pod, and runs each pod of the CronJob.
func (r *release) train() {
	var csv strings.Builder
	csv.WriteString("timestamp,load,cpu\n")
	for ago := 3600; ago > 0; ago-- {
		fmt.Fprintf(&csv, "%d,%.3f,%[2]g\n", time.Now().Unix()-int64(ago), 0.4+math.Sin(float64(ago)/50)/10)
	}
	train := r.command(r.trainer())
	store := r.command(r.deployment("foresail-scaler"))
	store.Path = train.Path
	store.Args = []string{"import", harness.WriteFile(r.t, "shop.csv", csv.String()), "--workload", "default/shop"}
	shards := 1
	for _, arg := range train.Args {
		_, _ = fmt.Sscanf(arg, "--shards=%d", &shards) // most are other flags
	}
	commands := []harness.Command{store}
	for index := range shards {
		shard := train
		shard.Env = append(slices.Clone(train.Env), fmt.Sprint("JOB_COMPLETION_INDEX=", index))
		commands = append(commands, shard)
	}
	for _, command := range commands {
		if stdout, stderr, err := command.Output(); err != nil {
			r.t.Fatalf("foresail %s: %v\n%s%s", command.Args, err, stdout, stderr)
		}
	}
}

func (r *release) upgradeAndUninstall() {
	t, c := r.t, r.cluster
	next := filepath.Join(t.TempDir(), "chart")
	harness.Check(t, os.CopyFS(next, os.DirFS(harness.Path("deploy"))))
	path := filepath.Join(next, "crd", "foresail.dev_predictivescalers.yaml")
	definition, err := os.ReadFile(path)
	harness.Check(t, err)
	harness.Check(t, os.WriteFile(path, []byte(strings.Replace(string(definition), "    - ps\n", "    - ps\n    - later\n", 1)), 0o600))
	// The webhook's address is the test's, so it is left out.
	r.helm("upgrade", "foresail", next, "--reuse-values", "--set", "webhook.enabled=false")
	served, err := c.Kube.Discovery().RESTClient().Get().
		AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/predictivescalers.foresail.dev").DoRaw(t.Context())
	if err != nil || !strings.Contains(string(served), `"later"`) {
		t.Errorf("upgrading left the definition as it was (%v)", err)
	}

	r.helm("uninstall", "foresail")
	var claim corev1.PersistentVolumeClaim
	harness.Check(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "foresail-scaler"}, &claim))
	if claim.DeletionTimestamp != nil || scaler.Get(t, c, "default", "shop").DeletionTimestamp != nil {
		t.Error("uninstalling deletes the history or the PredictiveScalers")
	}
	r.helm("install", "foresail", harness.Path("deploy"), "--set", "nodeSelector.nowhere=here")
}
