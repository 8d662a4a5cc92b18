package convert

import (
	"cmp"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

// Template is what a user's Deployment or StatefulSet gives each pod.
type Template struct {
	Name, Namespace string
	CPU             float64 // cores requested
}

func (t *Template) targets(namespace, name string) bool {
	return (&Autoscaler{Namespace: t.Namespace, Target: v1alpha1.TargetRef{Name: t.Name}}).targets(namespace, name)
}

func readTemplate(o object) (*Template, error) {
	var spec struct{ Template corev1.PodTemplateSpec }
	if err := json.Unmarshal(o.Spec, &spec); err != nil {
		return nil, fmt.Errorf("spec: %w", err)
	}
	t := &Template{Name: o.Metadata.Name, Namespace: o.Metadata.Namespace}
	for _, c := range spec.Template.Spec.Containers {
		t.CPU += cmp.Or(c.Resources.Requests.Cpu().AsApproximateFloat64(), c.Resources.Limits.Cpu().AsApproximateFloat64())
	}
	return t, nil
}
