package cluster

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/test/harness"
)

// Namespace creates a namespace with a new name, and returns the name.
func (c *Cluster) Namespace(t harness.T) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	harness.Check(t, c.Client.Create(t.Context(), namespace))
	return namespace.Name
}

// Apply is `kubectl apply --server-side -n namespace` for YAML documents.
// A CustomResourceDefinition is served by the time it returns.
func (c *Cluster) Apply(t harness.T, namespace, manifests string) {
	t.Helper()
	harness.Check(t, c.TryApply(t, namespace, manifests))
}

// ApplyFile applies a file of the repository, such as "deploy/crd/foresail.dev_predictivescalers.yaml".
func (c *Cluster) ApplyFile(t harness.T, name string) {
	t.Helper()
	manifests, err := os.ReadFile(harness.Path(name))
	harness.Check(t, err)
	c.Apply(t, "default", string(manifests))
}

// TryApply is Apply for manifests that may be refused.
func (c *Cluster) TryApply(t harness.T, namespace, manifests string) error {
	t.Helper()
	documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object unstructured.Unstructured
		switch err := documents.Decode(&object); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case object.Object == nil:
			continue
		}
		if object.GetNamespace() == "" {
			object.SetNamespace(namespace) // the server drops it from kinds that have none
		}
		err := c.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(&object), client.FieldOwner("test"), client.ForceOwnership)
		if err != nil {
			return err
		}
		if object.GetKind() == "CustomResourceDefinition" {
			c.awaitServed(t, &object)
		}
	}
}

func (c *Cluster) awaitServed(t harness.T, definition *unstructured.Unstructured) {
	t.Helper()
	plural, group, _ := strings.Cut(definition.GetName(), ".")
	harness.Eventually(t, definition.GetName()+" to be served", func() error {
		_, err := c.Client.RESTMapper().KindsFor(schema.GroupVersionResource{Group: group, Resource: plural})
		return err
	})
}

// Pods returns the namespace's pods that match a label selector and are not being deleted, by name.
func (c *Cluster) Pods(t harness.T, namespace, selector string) []corev1.Pod {
	t.Helper()
	list, err := c.Kube.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
	harness.Check(t, err)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// AwaitReady waits until exactly count such pods are ready, and returns them.
func (c *Cluster) AwaitReady(t harness.T, namespace, selector string, count int) (pods []corev1.Pod) {
	t.Helper()
	harness.Eventually(t, "the ready pods of "+namespace+" "+selector, func() error {
		pods = slices.DeleteFunc(c.Pods(t, namespace, selector), func(pod corev1.Pod) bool { return !Ready(&pod) })
		return harness.Equal(len(pods), count)
	})
	return pods
}

// Ready reports whether the pod's Ready condition is true.
func Ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
