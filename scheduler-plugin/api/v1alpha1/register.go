// Package v1alpha1 holds the PredictiveScaler resource. It imports no client,
// so that the command line can print one.
//
// +kubebuilder:object:generate=true
// +groupName=foresail.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is the kind of a PredictiveScaler.
const Kind = "PredictiveScaler"

// GroupVersion is where the resource is served.
var GroupVersion = schema.GroupVersion{Group: "foresail.dev", Version: "v1alpha1"}

// AddToScheme registers the types of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PredictiveScaler{}, &PredictiveScalerList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
