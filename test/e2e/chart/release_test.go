//go:build e2e

// Package chart_test installs the Helm chart on a real API server, and runs the
// programs as its pods say: with their arguments, files, environment and accounts.
package chart_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

// namespace is not the usual one, so that a name written into a template shows.
const namespace = "autoscaling"

// release is an installed chart. It stands in for what a kubelet and cluster DNS give its pods.
type release struct {
	t         *testing.T
	cluster   *cluster.Cluster
	addresses map[string]string // on loopback, by port
	claims    string            // a directory that holds the volumes
}

func newRelease(t *testing.T, c *cluster.Cluster) *release {
	harness.Check(t, v1alpha1.AddToScheme(c.Client.Scheme()))
	c.Apply(t, "default", "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+", labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	return &release{t, c, map[string]string{}, t.TempDir()}
}

func (r *release) helm(args ...string) string {
	r.t.Helper()
	return harness.Run(r.t, harness.Tool(r.t, "helm"), append(args, "--kubeconfig", r.cluster.Kubeconfig, "--namespace", namespace)...)
}

func (r *release) get(name string, object client.Object) {
	r.t.Helper()
	harness.Eventually(r.t, name, func() error {
		return r.cluster.Client.Get(r.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, object)
	})
}

func (r *release) secret(name string, data map[string]string) {
	harness.Check(r.t, r.cluster.Client.Create(r.t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, StringData: data}))
}

func (r *release) deployment(name string) corev1.PodSpec {
	var d appsv1.Deployment
	r.get(name, &d)
	return d.Spec.Template.Spec
}

func (r *release) trainer() corev1.PodSpec {
	var job batchv1.CronJob
	r.get("foresail-trainer", &job)
	return job.Spec.JobTemplate.Spec.Template.Spec
}

func (r *release) preflight() corev1.PodSpec {
	var pod corev1.Pod
	harness.Check(r.t, yaml.UnmarshalStrict([]byte(r.helm("get", "hooks", "foresail")), &pod))
	return pod.Spec
}

// address returns where one of the pods' ports is.
func (r *release) address(port string) string {
	if r.addresses[port] == "" {
		r.addresses[port] = harness.Address(r.t)
	}
	return r.addresses[port]
}

// service returns where a Service of the scaler leads.
func (r *release) service(name, port string) string {
	var service corev1.Service
	r.get(name, &service)
	var scaler appsv1.Deployment
	r.get("foresail-scaler", &scaler)
	for _, p := range service.Spec.Ports {
		if fmt.Sprint(p.Port) == port && fmt.Sprint(service.Spec.Selector) == fmt.Sprint(scaler.Spec.Template.Labels) {
			return r.address(p.TargetPort.String())
		}
	}
	r.t.Fatalf("the Service %s does not lead from port %s to the scaler", name, port)
	return ""
}

var (
	listening = regexp.MustCompile(`=:(\d+)$`)
	inCluster = regexp.MustCompile(`([-a-z]+)\.` + namespace + `\.svc:(\d+)`)
)

// command returns what the pod runs, once the API server has found the pod fit for a restricted namespace.
func (r *release) command(pod corev1.PodSpec) harness.Command {
	r.t.Helper()
	trial := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "trial"}, Spec: pod}
	harness.Check(r.t, r.cluster.Client.Create(r.t.Context(), trial, client.DryRunAll))
	container := pod.Containers[0]
	if !*container.SecurityContext.ReadOnlyRootFilesystem {
		r.t.Errorf("%s may write to its root", container.Name)
	}
	var mounts []string
	for _, mount := range container.VolumeMounts {
		for _, volume := range pod.Volumes {
			if volume.Name == mount.Name {
				mounts = append(mounts, "="+mount.MountPath, "="+r.mount(volume))
			}
		}
	}
	command := harness.Command{Path: harness.Binary(r.t, container.Command[0]), Args: container.Command[1:]}
	for _, variable := range r.environment(container) {
		command.Env = append(command.Env, strings.NewReplacer(mounts...).Replace(variable))
	}
	for _, arg := range container.Args {
		if found := listening.FindStringSubmatch(arg); found != nil {
			arg = strings.Replace(arg, found[0], "="+r.address(found[1]), 1)
		} else if found := inCluster.FindStringSubmatch(arg); found != nil {
			arg = strings.Replace(arg, found[0], r.service(found[1], found[2]), 1)
		}
		command.Args = append(command.Args, strings.NewReplacer(mounts...).Replace(arg))
	}
	command.Env = append(command.Env, "KUBECONFIG="+r.cluster.KubeconfigFor(r.t, namespace, pod.ServiceAccountName))
	return command
}

func (r *release) mount(volume corev1.Volume) (dir string) {
	dir = r.t.TempDir()
	write := func(name string, content []byte) {
		harness.Check(r.t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	switch {
	case volume.PersistentVolumeClaim != nil:
		r.get(volume.PersistentVolumeClaim.ClaimName, new(corev1.PersistentVolumeClaim))
		return r.claims
	case volume.Secret != nil:
		for name, content := range r.secretData(volume.Secret.SecretName) {
			write(name, content)
		}
	case volume.ConfigMap != nil:
		var config corev1.ConfigMap
		r.get(volume.ConfigMap.Name, &config)
		for name, content := range config.Data {
			write(name, []byte(content))
		}
	}
	return dir
}

func (r *release) secretData(name string) map[string][]byte {
	var secret corev1.Secret
	r.get(name, &secret)
	return secret.Data
}

func (r *release) environment(container corev1.Container) (env []string) {
	for _, from := range container.EnvFrom {
		for name, value := range r.secretData(from.SecretRef.Name) {
			env = append(env, name+"="+string(value))
		}
	}
	for _, variable := range container.Env {
		value := variable.Value
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.SecretKeyRef != nil:
			value = string(r.secretData(from.SecretKeyRef.Name)[from.SecretKeyRef.Key])
		default:
			value = fmt.Sprint(container.Resources.Limits.Memory().Value())
		}
		env = append(env, variable.Name+"="+value)
	}
	return env
}
