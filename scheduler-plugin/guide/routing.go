package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
)

const (
	// LeaseName is the Lease that a running foresail-scheduler renews, in Foresail's namespace.
	LeaseName = "foresail-scheduler"
	// RoutedAnnotation marks a pod that the webhook, and not its template, gave to that scheduler.
	RoutedAnnotation = "foresail.dev/routed"

	rescuePeriod = 2 * time.Second
)

// Route gives a pod that is being created to the scheduler that ps names, if that lives. It takes
// only pods of the default scheduler that have a controller, which makes another if this one is stranded.
func (g *Guide) Route(ctx context.Context, ps *v1alpha1.PredictiveScaler, pod *corev1.Pod) {
	asked := slices.Contains(g.profiles, ps.Spec.SchedulerName) && !ps.Paused() &&
		(ps.Spec.ReplicasMode().Writes() || ps.Spec.MemoryMode().Writes())
	free := pod.Spec.NodeName == "" && pod.Spec.SchedulerName == corev1.DefaultSchedulerName && metav1.GetControllerOf(pod) != nil
	if asked && free && g.schedulerLives(ctx) && !kube.ClusterPaused(ctx, g.client, g.namespace) {
		pod.Spec.SchedulerName = ps.Spec.SchedulerName
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, RoutedAnnotation, "true")
	}
}

func (g *Guide) schedulerLives(ctx context.Context) bool {
	var lease coordinationv1.Lease
	err := g.client.Get(ctx, client.ObjectKey{Namespace: g.namespace, Name: LeaseName}, &lease)
	return err == nil && fresh(lease.Spec, time.Now())
}

func fresh(lease coordinationv1.LeaseSpec, now time.Time) bool {
	if ptr.Deref(lease.HolderIdentity, "") == "" || lease.RenewTime == nil {
		return false
	}
	// A renewal from the future shows a wrong clock, not a living holder.
	return now.Sub(lease.RenewTime.Time).Abs() <= time.Duration(ptr.Deref(lease.LeaseDurationSeconds, 0))*time.Second
}

func (g *Guide) keepRescuing(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := g.rescue(ctx); err != nil && ctx.Err() == nil {
			g.log.Warn("cannot replace the pods that wait for a dead scheduler", "error", err)
		}
	}, rescuePeriod)
}

// rescue evicts the routed pods that a dead scheduler left unbound, as a pod's
// scheduler cannot be changed. Their replacements go to the default one.
func (g *Guide) rescue(ctx context.Context) error {
	if g.schedulerLives(ctx) || kube.ClusterPaused(ctx, g.client, g.namespace) {
		return nil
	}
	unbound, err := kube.PodsOn(ctx, g.client, "")
	for _, pod := range unbound {
		if pod.Annotations[RoutedAnnotation] == "" || !slices.Contains(g.profiles, pod.Spec.SchedulerName) || metav1.GetControllerOf(pod) == nil {
			continue
		}
		// The version spares a pod that has been bound since the cache saw it.
		eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion},
		}}
		if failure := g.client.SubResource("eviction").Create(ctx, pod.DeepCopy(), eviction); failure == nil {
			g.log.Info("replaced a pod that waited for a dead scheduler", "namespace", pod.Namespace, "pod", pod.Name)
		} else if client.IgnoreNotFound(failure) != nil {
			err = failure
		}
	}
	return err
}

func (g *Guide) warnOfUnknownProfiles(workloads []*managed.Workload) (warned bool) {
	for _, w := range workloads {
		if name := w.Scaler.Spec.SchedulerName; name != "" && !slices.Contains(g.profiles, name) {
			w.Announce(corev1.EventTypeWarning, "UnknownScheduler", "Route", fmt.Sprintf(
				"Pods stay with the default scheduler: %s is not among foresail-scheduler's profiles (%s).", name, strings.Join(g.profiles, ", ")))
			warned = true
		}
	}
	return warned
}
