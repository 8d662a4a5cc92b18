package cluster

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/test/harness"
)

// Sized returns a container with a CPU request, a memory request and a memory limit. Any may be empty.
func Sized(name, cpu, request, limit string) corev1.Container {
	resources := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	set := func(list corev1.ResourceList, name corev1.ResourceName, amount string) {
		if amount != "" {
			list[name] = resource.MustParse(amount)
		}
	}
	set(resources.Requests, corev1.ResourceCPU, cpu)
	set(resources.Requests, corev1.ResourceMemory, request)
	set(resources.Limits, corev1.ResourceMemory, limit)
	return corev1.Container{Name: name, Image: name, Resources: resources}
}

// Deployment returns a Deployment whose pods have the label app=name.
func Deployment(namespace, name string, replicas int32, containers ...corev1.Container) *appsv1.Deployment {
	app := map[string]string{"app": name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: &metav1.LabelSelector{MatchLabels: app},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: app}, Spec: corev1.PodSpec{Containers: containers}},
		},
	}
}

// Deploy creates a Deployment, waits until its pods are ready and returns them.
func (c *Cluster) Deploy(t harness.T, deployment *appsv1.Deployment) []corev1.Pod {
	t.Helper()
	harness.Check(t, c.Client.Create(t.Context(), deployment))
	return c.AwaitReady(t, deployment.Namespace, metav1.FormatLabelSelector(deployment.Spec.Selector), int(*deployment.Spec.Replicas))
}

// Replicas returns the replica count that a Deployment asks for.
func (c *Cluster) Replicas(t harness.T, namespace, name string) int {
	t.Helper()
	scale, err := c.Kube.AppsV1().Deployments(namespace).GetScale(t.Context(), name, metav1.GetOptions{})
	harness.Check(t, err)
	return int(scale.Spec.Replicas)
}
