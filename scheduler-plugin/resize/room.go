package resize

import (
	"cmp"
	"context"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

// surroundings is what bounds the pods of one workload: its spec, and its namespace's LimitRanges and quotas.
type surroundings struct {
	spec   *v1alpha1.MemorySpec
	ranges []corev1.LimitRangeItem
	quota  *sizing.Bound // what is left of it; each pod that grows takes from it
}

// survey keeps back as much quota as the given number of pods like this one
// need, so that growth never keeps a pod from being created.
func survey(ctx context.Context, c client.Reader, spec *v1alpha1.MemorySpec, namespace string, pod *corev1.Pod, reserved int) (*surroundings, error) {
	var ranges corev1.LimitRangeList
	var quotas corev1.ResourceQuotaList
	options := []client.ListOption{client.InNamespace(namespace), client.UnsafeDisableDeepCopy}
	if err := cmp.Or(c.List(ctx, &ranges, options...), c.List(ctx, &quotas, options...)); err != nil {
		return nil, err
	}
	s := &surroundings{spec: spec, quota: &sizing.Bound{Reason: v1alpha1.ReasonQuota, Size: sizing.Unbounded}}
	for _, r := range ranges.Items {
		s.ranges = append(s.ranges, r.Spec.Limits...)
	}
	for i := range quotas.Items {
		if quota := &quotas.Items[i]; counts(quota, pod) {
			s.quota.Request = min(s.quota.Request, left(quota, corev1.ResourceMemory), left(quota, corev1.ResourceRequestsMemory))
			s.quota.Limit = min(s.quota.Limit, left(quota, corev1.ResourceLimitsMemory))
		}
	}
	if s.quota.Size != sizing.Unbounded {
		s.quota.Size = s.quota.Plus(podSize(pod), -float64(reserved))
	}
	return s, nil
}

func left(quota *corev1.ResourceQuota, name corev1.ResourceName) float64 {
	hard, set := quota.Spec.Hard[name]
	if !set {
		return math.Inf(1)
	}
	used := quota.Status.Used[name]
	return float64(hard.Value() - used.Value())
}

// counts reports whether the quota may count the pod. Scopes that it does not know are taken to.
func counts(quota *corev1.ResourceQuota, pod *corev1.Pod) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, scope := range quota.Spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope})
	}
	if selector := quota.Spec.ScopeSelector; selector != nil {
		scopes = append(scopes, selector.MatchExpressions...)
	}
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool {
		listed := slices.Contains(scope.Values, pod.Spec.PriorityClassName)
		switch scope.ScopeName {
		case corev1.ResourceQuotaScopeTerminating:
			return pod.Spec.ActiveDeadlineSeconds == nil
		case corev1.ResourceQuotaScopePriorityClass:
			return scope.Operator == corev1.ScopeSelectorOpIn && !listed || scope.Operator == corev1.ScopeSelectorOpNotIn && listed
		}
		return false
	})
}

func podSize(pod *corev1.Pod) sizing.Size {
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	return sizing.Size{Request: bytesOf(resourcehelper.PodRequests(pod, options)), Limit: bytesOf(resourcehelper.PodLimits(pod, options))}
}

func both(bytes float64) sizing.Size { return sizing.Size{Request: bytes, Limit: bytes} }

// requestSpare bounds the growth of requests alone.
func requestSpare(reason sizing.Reason, bytes float64) *sizing.Bound {
	return &sizing.Bound{Reason: reason, Size: sizing.Size{Request: bytes, Limit: math.Inf(1)}}
}

// podRoom is the room of one pod. Its containers take from the same spares.
type podRoom struct {
	sizing.Room
	spec   *v1alpha1.MemorySpec
	podMin float64
}

// room returns what bounds a pod of that size on a node with the given memory, which may be infinite.
func (s *surroundings) room(size sizing.Size, allocatable float64) podRoom {
	r := podRoom{spec: s.spec}
	r.Ceilings = []sizing.Bound{{Reason: v1alpha1.ReasonNodeTooSmall, Size: both(allocatable)}}
	r.Spares = []*sizing.Bound{requestSpare(v1alpha1.ReasonNodeTooSmall, allocatable-size.Request), s.quota}
	for _, item := range s.ranges {
		most := sizing.Bound{Reason: v1alpha1.ReasonLimitRange, Size: both(cmp.Or(bytesOf(item.Max), math.Inf(1)))}
		switch item.Type {
		case corev1.LimitTypeContainer:
			r.Ceilings, r.LeastRequest = append(r.Ceilings, most), max(r.LeastRequest, bytesOf(item.Min))
		case corev1.LimitTypePod:
			most.Size = most.Plus(size, -1)
			r.Spares, r.podMin = append(r.Spares, &most), max(r.podMin, bytesOf(item.Min))
		}
		// A pod's ratio holds if that of each of its containers does.
		if ratio := item.MaxLimitRequestRatio.Memory().AsApproximateFloat64(); ratio > 0 {
			r.Ratio = min(ratio, cmp.Or(r.Ratio, ratio))
		}
	}
	return r
}

// fit completes what is known of the container, and sizes it.
func (r podRoom) fit(c container, wish sizing.Container) sizing.Fitted {
	rule := r.spec.Rule(c.Name)
	wish.Original, wish.Current, wish.Min = c.original, c.current, amount(rule.Min)
	room := r.Room
	room.LeastRequest = max(room.LeastRequest, min(r.podMin, c.original.Request))
	if rule.Max != nil {
		room.Ceilings = append(slices.Clip(room.Ceilings), sizing.Bound{Reason: v1alpha1.ReasonAtMaximum, Size: both(amount(rule.Max))})
	}
	return sizing.Fit(wish, room)
}

// allocatable takes a node that is not known to be large enough.
func allocatable(node *corev1.Node) float64 {
	if node == nil {
		return math.Inf(1)
	}
	return cmp.Or(bytesOf(node.Status.Allocatable), math.Inf(1))
}

// unrequested returns the memory of a node that no pod has requested.
func unrequested(ctx context.Context, c client.Reader, node *corev1.Node) float64 {
	free := allocatable(node)
	pods, _ := kube.PodsOn(ctx, c, node.Name) // without them, the kubelet has the last word
	for _, pod := range pods {
		free -= podSize(pod).Request
	}
	return free
}

// nodesFor returns the nodes that the pod selects and that take new pods.
func nodesFor(ctx context.Context, c client.Reader, pod *corev1.Pod) []*corev1.Node {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	return slices.DeleteFunc(kube.Nodes(ctx, c), func(node *corev1.Node) bool {
		matches, _ := affinity.Match(node)
		return !matches || node.Spec.Unschedulable
	})
}

// largest returns nil if there are no nodes.
func largest(nodes []*corev1.Node) *corev1.Node {
	if len(nodes) == 0 {
		return nil
	}
	return slices.MaxFunc(nodes, func(a, b *corev1.Node) int { return cmp.Compare(allocatable(a), allocatable(b)) })
}
