// Package preflight checks that a cluster and its services can carry Foresail.
// Each check returns what it found, or why it fails.
package preflight

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/skew"
	"github.com/foresail-dev/foresail/scorer/series"
)

// sampledPods is how many running pods the metrics are asked about.
const sampledPods = 100

// Version checks the API server's version against the scheduler's.
func Version(config *rest.Config) (string, error) {
	cluster, err := skew.Cluster(config)
	switch {
	case err != nil:
		return "", err
	case cluster.GreaterThan(skew.Newest.AddMinor(1)):
		return "", fmt.Errorf("the cluster runs Kubernetes %s, and a scheduler of %s may be one version behind at most: upgrade Foresail", cluster, skew.Newest)
	case cluster.LessThan(skew.Newest):
		return fmt.Sprintf("Kubernetes %s, which the scheduler will emulate", cluster), skew.Check(cluster)
	}
	return fmt.Sprint("Kubernetes ", cluster), nil
}

// Resize checks that the API server and every kubelet can change a running pod's memory.
func Resize(ctx context.Context, kube kubernetes.Interface) (string, error) {
	var core metav1.APIResourceList
	if err := kube.Discovery().RESTClient().Get().AbsPath("/api/v1").Do(ctx).Into(&core); err != nil {
		return "", err
	}
	if !slices.ContainsFunc(core.APIResources, func(r metav1.APIResource) bool { return r.Name == "pods/resize" }) {
		return "", errors.New("the API server has no pods/resize: turn on the feature gate InPlacePodVerticalScaling")
	}
	nodes, err := kube.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	for _, node := range nodes.Items {
		if v, err := version.ParseMajorMinor(node.Status.NodeInfo.KubeletVersion); err == nil && v.LessThan(skew.Oldest) {
			return "", fmt.Errorf("node %s runs kubelet %s, and lowering memory in place needs %s", node.Name, v, skew.Oldest)
		}
	}
	return "pods can be resized in place", nil
}

// Metrics checks that the source knows the CPU and memory of pods that run in this cluster.
func Metrics(ctx context.Context, kube kubernetes.Interface, source sources.Source) (string, error) {
	pods, err := kube.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Running", Limit: sampledPods})
	if err != nil {
		return "", err
	}
	if len(pods.Items) == 0 {
		return "", errors.New("no pod is running, so there is nothing to measure")
	}
	var each []sources.Workload
	for _, pod := range pods.Items {
		each = append(each, sources.Pod(pod.Namespace, pod.Name))
	}
	measured := 0
	for _, reading := range source.Latest(ctx, each, time.Now(), time.Minute) {
		if err = cmp.Or(err, reading.Err); series.Present(reading.Value(series.CPU) + reading.Value(series.Memory)) {
			measured++
		}
	}
	if err == nil && measured == 0 {
		err = fmt.Errorf("the source answers, but has CPU and memory for none of %d running pods: does it scrape this cluster's kubelets?", len(each))
	}
	return fmt.Sprintf("CPU and memory of %d of %d running pods", measured, len(each)), err
}

// Bucket writes, reads, lists and removes an object of its own in the site's folder.
func Bucket(ctx context.Context, store bucket.Bucket, site string) (string, error) {
	folder, content := site+"/preflight/", []byte("written by foresail-scaler preflight\n")
	key := folder + rand.Text()
	if err := store.Put(ctx, key, content); err != nil {
		return "", err
	}
	read, err := store.Get(ctx, key)
	if err == nil && !bytes.Equal(read, content) {
		err = fmt.Errorf("%s gave back other bytes than were written", store)
	}
	_, listErr := store.List(ctx, folder)
	return fmt.Sprintf("%s can be written, read and listed", store), cmp.Or(err, listErr, store.Delete(ctx, key))
}

// NATS signs in and looks for JetStream.
func NATS(ctx context.Context, config bus.Config) (string, error) {
	connection, err := bus.Dial(config)
	if err != nil {
		return "", err
	}
	defer connection.Close()
	return fmt.Sprintf("%s takes the credentials and has JetStream", connection), connection.Check(ctx)
}
