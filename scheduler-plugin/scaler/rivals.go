package scaler

import (
	"cmp"
	"context"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
)

var vpaList = schema.GroupVersionKind{Group: "autoscaling.k8s.io", Version: "v1", Kind: "VerticalPodAutoscalerList"}

type targetKey struct{ namespace, kind, name string }

func targetKeyOf(ps *v1alpha1.PredictiveScaler) targetKey {
	return targetKey{ps.Namespace, ps.Spec.TargetRef.Kind, ps.Spec.TargetRef.Name}
}

// vpa is what the VerticalPodAutoscalers of one target set, unless they are Off.
type vpa struct {
	memory string // the name of one that does
	cpu    bool
}

// rivals is who else has a say in the cluster's workloads.
type rivals struct {
	hpas map[targetKey]*autoscalingv2.HorizontalPodAutoscaler
	vpas map[targetKey]vpa
	// vpasUnknown is why there has been no list of them, if one was ever asked for.
	vpasUnknown error
	// owners has the one PredictiveScaler that may write to each target.
	owners map[targetKey]*v1alpha1.PredictiveScaler
	// keepers has the one that records each history, which goes by name and not by kind.
	keepers map[client.ObjectKey]*v1alpha1.PredictiveScaler
}

func (r *rivals) listHPAs(ctx context.Context, c client.Reader) error {
	var list autoscalingv2.HorizontalPodAutoscalerList
	if err := c.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	r.hpas = map[targetKey]*autoscalingv2.HorizontalPodAutoscaler{}
	for i := range list.Items {
		hpa := &list.Items[i]
		r.hpas[targetKey{hpa.Namespace, hpa.Spec.ScaleTargetRef.Kind, hpa.Spec.ScaleTargetRef.Name}] = hpa
	}
	return nil
}

// listVPAs asks the API server, as the kind may be installed or removed at any time.
func (r *rivals) listVPAs(ctx context.Context, live client.Reader) error {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(vpaList)
	if err := client.IgnoreNotFound(live.List(ctx, &list)); err != nil && !meta.IsNoMatchError(err) {
		if r.vpas == nil {
			r.vpasUnknown = err
		}
		return err
	}
	r.vpas, r.vpasUnknown = map[targetKey]vpa{}, nil
	for _, item := range list.Items {
		field := func(path ...string) string {
			value, _, _ := unstructured.NestedString(item.Object, path...)
			return value
		}
		if field("spec", "updatePolicy", "updateMode") != "Off" {
			key := targetKey{item.GetNamespace(), field("spec", "targetRef", "kind"), field("spec", "targetRef", "name")}
			found := r.vpas[key]
			if found.cpu = found.cpu || sets(item, corev1.ResourceCPU); sets(item, corev1.ResourceMemory) {
				found.memory = item.GetName()
			}
			r.vpas[key] = found
		}
	}
	return nil
}

// sets is false only for a VPA that keeps the resource out of its control in every container.
func sets(vpa unstructured.Unstructured, resource corev1.ResourceName) bool {
	policies, _, _ := unstructured.NestedSlice(vpa.Object, "spec", "resourcePolicy", "containerPolicies")
	coversAll := false
	for _, item := range policies {
		policy, _ := item.(map[string]any)
		resources, listed, _ := unstructured.NestedStringSlice(policy, "controlledResources")
		if policy["mode"] != "Off" && (!listed || slices.Contains(resources, string(resource))) {
			return true
		}
		coversAll = coversAll || policy["containerName"] == "*"
	}
	return !coversAll
}

// rank gives each target to the oldest PredictiveScaler that asks to write. A
// paused one keeps its place, or pausing it would let the next one in.
func (r *rivals) rank(scalers []*v1alpha1.PredictiveScaler) {
	watching := func(ps *v1alpha1.PredictiveScaler) int {
		if asksToWrite(ps) {
			return 0
		}
		return 1
	}
	r.owners, r.keepers = map[targetKey]*v1alpha1.PredictiveScaler{}, map[client.ObjectKey]*v1alpha1.PredictiveScaler{}
	for _, ps := range slices.SortedFunc(slices.Values(scalers), func(a, b *v1alpha1.PredictiveScaler) int {
		return cmp.Or(watching(a)-watching(b), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}) {
		r.owners[targetKeyOf(ps)] = cmp.Or(r.owners[targetKeyOf(ps)], ps)
		r.keepers[historyName(ps)] = cmp.Or(r.keepers[historyName(ps)], ps)
	}
}

func asksToWrite(ps *v1alpha1.PredictiveScaler) bool {
	return ps.Spec.ReplicasMode().Writes() || ps.Spec.MemoryMode().Writes()
}

// mayResize counts any policy but the default, as some set CPU.
func mayResize(ps *v1alpha1.PredictiveScaler) bool {
	return ps.Spec.MemoryMode().Writes() || ps.Spec.ReplicasMode().Writes() && ps.Spec.Policy != nil
}

func historyName(ps *v1alpha1.PredictiveScaler) client.ObjectKey {
	return client.ObjectKey{Namespace: ps.Namespace, Name: ps.Spec.TargetRef.Name}
}

// modes is what Foresail may do to one workload now.
type modes struct {
	replicas, memory v1alpha1.Mode
	paused           bool
	limited          *managed.Problem // why that is less than Auto or UpOnly; nil if it is not
}

// modes returns what is left of the spec's modes once pauses and rivals have had their say.
func (r *rivals) modes(ps *v1alpha1.PredictiveScaler, clusterPaused bool) modes {
	none := modes{replicas: v1alpha1.ModeRecommend, memory: v1alpha1.ModeRecommend}
	switch owner := r.owners[targetKeyOf(ps)]; {
	case clusterPaused:
		none.paused, none.limited = true, managed.Problemf(v1alpha1.ReasonClusterPaused, "The ConfigMap %s pauses Foresail in the whole cluster.", kube.SwitchName)
	case ps.Paused():
		none.paused, none.limited = true, managed.Problemf(v1alpha1.ReasonPaused, "The annotation %s stops every change.", v1alpha1.PausedAnnotation)
	case !asksToWrite(ps):
		none.limited = managed.Problemf(v1alpha1.ReasonRecommendOnly, "Foresail only recommends; set spec.mode to UpOnly or Auto to let it act.")
	case owner != nil && owner.UID != ps.UID:
		none.limited = managed.Problemf(v1alpha1.ReasonDuplicateScaler, "PredictiveScaler %s has the same target, so this one only recommends.", owner.Name)
	default:
		return r.besideAutoscalers(ps)
	}
	return none
}

func (r *rivals) besideAutoscalers(ps *v1alpha1.PredictiveScaler) modes {
	m := modes{replicas: ps.Spec.ReplicasMode(), memory: ps.Spec.MemoryMode()}
	hpa, vpa := r.hpas[targetKeyOf(ps)], r.vpas[targetKeyOf(ps)].memory
	switch {
	case !m.memory.Writes():
	case r.vpasUnknown != nil:
		m.memory, m.limited = v1alpha1.ModeRecommend, managed.Problemf(v1alpha1.ReasonOwnedByVPA,
			"A VerticalPodAutoscaler may set this workload's memory, so Foresail only recommends it until they can be listed: %v.", r.vpasUnknown)
	case vpa != "":
		m.memory, m.limited = v1alpha1.ModeRecommend, managed.Problemf(v1alpha1.ReasonOwnedByVPA,
			"VerticalPodAutoscaler %s sets this workload's memory, so Foresail only recommends it until that is deleted or Off.", vpa)
	case hpa != nil && slices.ContainsFunc(hpa.Spec.Metrics, followsMemoryRequests):
		m.memory, m.limited = v1alpha1.ModeRecommend, managed.Problemf(v1alpha1.ReasonOwnedByHPA,
			"HorizontalPodAutoscaler %s scales on memory utilisation, which a resize would move, so Foresail only recommends memory.", hpa.Name)
	}
	if hpa != nil && m.replicas.Writes() && ps.Spec.Replicas.Driver != v1alpha1.DriverKEDA {
		m.replicas, m.limited = v1alpha1.ModeRecommend, managed.Problemf(v1alpha1.ReasonOwnedByHPA,
			"HorizontalPodAutoscaler %s sets this workload's replicas, so Foresail only recommends them until that is deleted.", hpa.Name)
	}
	return m
}

func followsMemoryRequests(metric autoscalingv2.MetricSpec) bool {
	if m := metric.ContainerResource; m != nil {
		return m.Name == corev1.ResourceMemory && m.Target.Type == autoscalingv2.UtilizationMetricType
	}
	m := metric.Resource
	return m != nil && m.Name == corev1.ResourceMemory && m.Target.Type == autoscalingv2.UtilizationMetricType
}

// display is the mode as the printer column shows it.
func (m modes) display(spec *v1alpha1.PredictiveScalerSpec) string {
	switch {
	case m.paused:
		return "Paused"
	case spec.Replicas == nil:
		return string(m.memory)
	case spec.Memory == nil || m.replicas == m.memory:
		return string(m.replicas)
	}
	return string(m.replicas + "/" + m.memory)
}
