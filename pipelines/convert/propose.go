package convert

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

// Proposal is a PredictiveScaler to paste, and what to know before doing so.
type Proposal struct {
	YAML    string   `json:"yaml"`
	Notes   []string `json:"notes,omitempty"`
	Dropped []string `json:"notCarriedOver,omitempty"`
}

// Propose completes spec, which holds what was replayed, from the existing
// autoscalers. The result only recommends, so applying it changes no workload.
func (e Existing) Propose(namespace, name string, spec v1alpha1.PredictiveScalerSpec) (Proposal, error) {
	var p Proposal
	spec.Mode = v1alpha1.ModeRecommend
	spec.TargetRef = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: cmp.Or(spec.TargetRef.Kind, "Deployment"), Name: objectName(name)}
	adopt := func(kind string, a Autoscaler) {
		spec.TargetRef, namespace = a.Target, cmp.Or(a.Namespace, namespace)
		p.Dropped = append(p.Dropped, a.Dropped...)
		p.Notes = append(p.Notes, fmt.Sprintf("Delete the %s %s when you set mode: Auto. While it is there, Foresail only recommends.", kind, a.Name))
	}
	if e.VPA != nil {
		adopt("VPA", e.VPA.Autoscaler)
		spec.Memory = overlay(e.VPA.Memory, spec.Memory)
	}
	if e.HPA != nil {
		adopt("HPA", e.HPA.Autoscaler)
		spec.Replicas = cmp.Or(spec.Replicas, Replicas(e.HPA.Min, e.HPA.Max))
	}
	if e.HPA == nil && e.VPA == nil {
		p.Notes = append(p.Notes, "Check targetRef: it is made from the history's name.")
	}
	text, err := yaml.Marshal(v1alpha1.PredictiveScaler{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: objectName(spec.TargetRef.Name), Namespace: namespace},
		Spec:       spec,
	})
	p.YAML = string(text)
	return p, err
}

// overlay lays the bounds that were replayed over a VPA's. Those of an unnamed
// container belong to the one that VPA.Bounds took it for.
func overlay(memory v1alpha1.MemorySpec, replayed *v1alpha1.MemorySpec) *v1alpha1.MemorySpec {
	if replayed == nil {
		return &memory
	}
	rule := v1alpha1.ContainerRule{Name: onlySized(memory), MemoryBounds: replayed.MemoryBounds}
	if len(replayed.Containers) > 0 {
		rule = replayed.Containers[0]
	}
	memory.Policy, memory.Containers = replayed.Policy, slices.Clone(memory.Containers)
	switch i := slices.IndexFunc(memory.Containers, func(c v1alpha1.ContainerRule) bool { return c.Name == rule.Name }); {
	case i >= 0:
		memory.Containers[i].MemoryBounds = rule.MemoryBounds
	case rule.Name == "":
		memory.MemoryBounds = rule.MemoryBounds
	default:
		memory.Containers = append(memory.Containers, rule)
	}
	return &memory
}

// Replicas returns the bounds as a PredictiveScaler states them.
func Replicas(least, most int) *v1alpha1.ReplicasSpec {
	return &v1alpha1.ReplicasSpec{Min: new(int32(least)), Max: int32(most)}
}

// Mebibytes returns a size as a PredictiveScaler states it, rounded up.
func Mebibytes(bytes float64) *resource.Quantity {
	return resource.NewQuantity(int64(math.Ceil(bytes/(1<<20)))<<20, resource.BinarySI)
}

func objectName(text string) string { return cmp.Or(workload.NameFrom(text), "workload") }
