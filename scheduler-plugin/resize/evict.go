package resize

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
)

// Evictions are evictionSteps apart. Once there have been as many in a row as
// there are pods they are not helping, and each doubles the wait, mostDoublings times.
const (
	evictionSteps = 5
	mostDoublings = 8
)

// evictionPace spaces a workload's evictions.
type evictionPace struct {
	Last   time.Time
	InARow int
}

// evictOne replaces one of the pods that cannot grow where they are, if that is allowed and would help.
func (p *period) evictOne(ctx context.Context, stuck []plan) {
	since := p.w.Time.Sub(p.eviction.Last).Abs()
	if since > 2*p.steps(evictionSteps<<mostDoublings) {
		p.eviction = evictionPace{}
	}
	wait := p.steps(evictionSteps << min(max(p.eviction.InARow-len(p.pods)+1, 0), mostDoublings))
	if !p.spec.AllowEviction || !p.sizesNewPods || since < wait || p.w.RollingOut || len(p.pods) < p.w.Current {
		return
	}
	i := slices.IndexFunc(stuck, func(next plan) bool { return p.othersServe(next.Pod) && p.replacementHelps(ctx, next) })
	if i < 0 {
		return
	}
	pod := stuck[i].Pod
	eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}}
	switch err := p.client.SubResource("eviction").Create(ctx, pod.DeepCopy(), eviction); {
	case err == nil:
		p.eviction = evictionPace{p.w.Time.UTC(), p.eviction.InARow + 1}
		p.w.Announce(corev1.EventTypeNormal, "Evicted", "Evict", "Evicted pod "+pod.Name+". "+stuck[i].stuck.Message)
	case apierrors.IsTooManyRequests(err):
		p.problems = slices.Insert(p.problems, 0, managed.Problemf(v1alpha1.ReasonEvictionBlocked,
			"A disruption budget does not let pod %s be replaced now. %s", pod.Name, stuck[i].stuck.Message))
	case !apierrors.IsNotFound(err) && !apierrors.IsConflict(err):
		p.problems = slices.Insert(p.problems, 0, managed.Problemf(v1alpha1.ReasonResizeFailed, "Cannot evict pod %s: %v.", pod.Name, err))
	}
}

func (p *period) othersServe(leaving *corev1.Pod) bool {
	return !slices.ContainsFunc(p.pods, func(one pod) bool {
		return one.UID != leaving.UID && !kube.Ready(one.Pod)
	})
}

// replacementHelps reports whether a controller would make another pod, and some node has the room that this one lacks.
func (p *period) replacementHelps(ctx context.Context, next plan) bool {
	if metav1.GetControllerOfNoCopy(next.Pod) == nil {
		return false
	}
	if next.stuck.Reason != v1alpha1.ReasonNodeFull && next.stuck.Reason != v1alpha1.ReasonNodeTooSmall {
		return true
	}
	needed := next.total.Request
	for _, c := range next.containers {
		want := p.wants[subject{c.Name, next.class}]
		if c.current.Tied() {
			want.Request = want.Limit
		}
		if most := p.spec.Rule(c.Name).Max; most != nil {
			want.Request = min(want.Request, amount(most))
		}
		needed += max(0, want.Request-c.current.Request)
	}
	return slices.ContainsFunc(nodesFor(ctx, p.client, next.Pod), func(node *corev1.Node) bool {
		larger := next.stuck.Reason == v1alpha1.ReasonNodeFull || allocatable(node) > allocatable(next.node)
		return node.Name != next.Spec.NodeName && larger && unrequested(ctx, p.client, node) >= needed
	})
}
