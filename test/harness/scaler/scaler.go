// Package scaler runs foresail-scaler against a test cluster, with the rights that the chart gives it.
package scaler

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

// Namespace is the scaler's own.
const Namespace = cluster.OwnNamespace

// Options says what a scaler is connected to.
type Options struct {
	Prometheus string // URL; empty for metrics-server
	Bucket     string // as for --bucket; the default is a new directory
	S3         *harness.S3
	NATS       string // URL; the default is the embedded server
	// Args come last, so they override the defaults: steps of 1s, and no leader election.
	Args []string
	Env  []string
}

// Scaler is a running foresail-scaler.
type Scaler struct {
	*harness.Process
	DataDir, Bucket string
	NATS            string // URL of the server that it uses, embedded or not
	Metrics, Health string // URLs, without a path
	Kubeconfig      string // acts as its service account
}

// Install applies the resource's definition and the scaler's rights, and teaches c.Client the type.
func Install(t harness.T, c *cluster.Cluster) {
	t.Helper()
	if c.Client.Scheme().IsVersionRegistered(v1alpha1.GroupVersion) {
		return
	}
	harness.Check(t, v1alpha1.AddToScheme(c.Client.Scheme()))
	c.ApplyChart(t, nil, "crd.yaml", "scaler-rights.yaml")
}

// Start installs the scaler if need be, runs it and waits until it is ready.
func Start(t harness.T, c *cluster.Cluster, options Options) *Scaler {
	t.Helper()
	Install(t, c)
	metrics, health := harness.Address(t), harness.Address(t)
	s := &Scaler{
		DataDir: t.TempDir(), Bucket: cmp.Or(options.Bucket, t.TempDir()), NATS: options.NATS,
		Metrics: "http://" + metrics, Health: "http://" + health, Kubeconfig: c.KubeconfigFor(t, Namespace, "foresail-scaler"),
	}
	command := harness.Command{
		Path: harness.Binary(t, "foresail-scaler"), Env: options.Env, Ready: harness.Answers(s.Health + "/readyz"),
		Args: []string{
			"--kubeconfig=" + s.Kubeconfig, "--data-dir=" + s.DataDir, "--prometheus=" + options.Prometheus,
			"--metrics-address=" + metrics, "--health-address=" + health,
			"--step=1s", "--record-every=1s", "--leader-elect=false",
		},
	}
	if options.S3 != nil {
		s.Bucket = cmp.Or(options.Bucket, "s3://"+harness.Bucket)
		command.Args = append(command.Args, "--s3-endpoint=http://"+options.S3.Address)
		command.Env = append(command.Env, "AWS_ACCESS_KEY_ID="+harness.AccessKey, "AWS_SECRET_ACCESS_KEY="+harness.SecretKey)
	}
	nats := "--nats-url=" + s.NATS
	if s.NATS == "" {
		address := harness.Address(t)
		s.NATS, nats = "nats://"+address, "--nats-listen="+address
	}
	command.Args = append(append(command.Args, "--bucket="+s.Bucket, nats), options.Args...)
	s.Process = harness.Start(t, command)
	return s
}

// Get returns a PredictiveScaler as it is now.
func Get(t harness.T, c *cluster.Cluster, namespace, name string) *v1alpha1.PredictiveScaler {
	t.Helper()
	var ps v1alpha1.PredictiveScaler
	harness.Check(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &ps))
	return &ps
}

// AwaitReason waits until a condition has the reason, for the present spec, and returns its message.
func AwaitReason(t harness.T, c *cluster.Cluster, namespace, name, condition, reason string) (message string) {
	t.Helper()
	harness.Eventually(t, fmt.Sprintf("%s of %s/%s to be %s", condition, namespace, name, reason), func() error {
		ps := Get(t, c, namespace, name)
		found := meta.FindStatusCondition(ps.Status.Conditions, condition)
		if found == nil || found.Reason != reason || found.ObservedGeneration != ps.Generation {
			return fmt.Errorf("it is %+v, with replicas %+v", found, ps.Status.Replicas)
		}
		message = found.Message
		return nil
	})
	return message
}
