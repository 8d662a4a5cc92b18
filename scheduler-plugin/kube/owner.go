package kube

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WorkloadOf returns the workload that a pod belongs to, as "Kind/name". It goes
// by a ReplicaSet's name to its Deployment, which spares a cache of ReplicaSets.
func WorkloadOf(pod metav1.Object) string {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return ""
	}
	name, hashed := strings.CutSuffix(owner.Name, "-"+pod.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey])
	if owner.Kind == "ReplicaSet" && hashed {
		return "Deployment/" + name
	}
	return owner.Kind + "/" + owner.Name
}
