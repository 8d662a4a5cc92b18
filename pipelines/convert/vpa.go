package convert

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

// VPA is a user's VerticalPodAutoscaler.
type VPA struct {
	Autoscaler
	Memory v1alpha1.MemorySpec
}

// vpaSpec is the part of autoscaling.k8s.io/v1 that matters here. The upstream
// types would bring the whole recommender's dependencies with them.
type vpaSpec struct {
	TargetRef    v1alpha1.TargetRef
	UpdatePolicy struct {
		UpdateMode           string
		MinReplicas          *int32
		EvictionRequirements []json.RawMessage
	}
	ResourcePolicy struct{ ContainerPolicies []vpaContainer }
	Recommenders   []struct{ Name string }
}

type vpaContainer struct {
	ContainerName          string
	Mode                   string
	MinAllowed, MaxAllowed corev1.ResourceList
	ControlledResources    []corev1.ResourceName
	ControlledValues       string
}

func (c vpaContainer) controls(name corev1.ResourceName) bool {
	return c.Mode != "Off" && (c.ControlledResources == nil || slices.Contains(c.ControlledResources, name))
}

func readVPA(o object) (*VPA, error) {
	var spec vpaSpec
	if err := json.Unmarshal(o.Spec, &spec); err != nil {
		return nil, fmt.Errorf("spec: %w", err)
	}
	if spec.TargetRef.Name == "" {
		return nil, errors.New("it needs a targetRef")
	}
	v := &VPA{Autoscaler: Autoscaler{Name: o.Metadata.Name, Namespace: o.Metadata.Namespace, Target: spec.TargetRef}}
	v.readContainers(spec.ResourcePolicy.ContainerPolicies)
	update := spec.UpdatePolicy
	if !slices.Contains([]string{"Off", "Initial", "InPlace"}, update.UpdateMode) {
		v.drop("The VPA may evict pods. Foresail resizes them in place, and evicts only with memory.allowEviction.")
	}
	if update.MinReplicas != nil || len(update.EvictionRequirements) > 0 {
		v.drop("The VPA's minReplicas and evictionRequirements have no counterpart: use a PodDisruptionBudget.")
	}
	for _, recommender := range spec.Recommenders {
		v.drop("The recommender %s is replayed as the default one.", recommender.Name)
	}
	return v, nil
}

func (v *VPA) readContainers(containers []vpaContainer) {
	var others vpaContainer
	for _, c := range containers {
		bounds := v1alpha1.MemoryBounds{Min: memoryOf(c.MinAllowed), Max: memoryOf(c.MaxAllowed)}
		if c.ContainerName == "*" {
			others, v.Memory.MemoryBounds = c, bounds
			continue
		}
		v.Memory.Containers = append(v.Memory.Containers, v1alpha1.ContainerRule{
			Name: c.ContainerName, Skip: !c.controls(corev1.ResourceMemory), MemoryBounds: bounds,
		})
	}
	all := append(slices.Clip(containers), others)
	if slices.ContainsFunc(all, func(c vpaContainer) bool { return c.controls(corev1.ResourceCPU) }) {
		v.drop("The VPA also sizes CPU requests. Foresail leaves them as the pod template has them.")
	}
	if slices.ContainsFunc(all, func(c vpaContainer) bool { return c.MinAllowed != nil || c.MaxAllowed != nil }) {
		v.drop("The VPA's minAllowed and maxAllowed bound requests. Here they bound limits too: check that max is above your limit.")
	}
	if slices.ContainsFunc(all, func(c vpaContainer) bool { return c.ControlledValues == "RequestsOnly" }) {
		v.drop("RequestsOnly has no counterpart: Foresail sets the limit as well as the request.")
	}
	if !others.controls(corev1.ResourceMemory) {
		v.drop("The VPA leaves the memory of unnamed containers alone. List them under memory.containers with skip: true.")
	}
}

func memoryOf(resources corev1.ResourceList) *resource.Quantity {
	if quantity, stated := resources[corev1.ResourceMemory]; stated {
		return &quantity
	}
	return nil
}

// Bounds returns the least and most bytes for a container, or zero for none.
// With no name, it is the only one that the VPA names and sizes.
func (v *VPA) Bounds(container string) (least, most float64) {
	rule := v.Memory.Rule(cmp.Or(container, onlySized(v.Memory)))
	return bytesOf(rule.Min), bytesOf(rule.Max)
}

func onlySized(memory v1alpha1.MemorySpec) (container string) {
	sized := slices.DeleteFunc(slices.Clone(memory.Containers), func(c v1alpha1.ContainerRule) bool { return c.Skip })
	if len(sized) != 1 {
		return ""
	}
	return sized[0].Name
}

func bytesOf(quantity *resource.Quantity) float64 {
	if quantity == nil {
		return 0
	}
	return quantity.AsApproximateFloat64()
}
