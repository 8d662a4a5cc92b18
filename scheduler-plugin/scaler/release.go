package scaler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/replicas"
)

// release leaves a workload safe without Foresail: at its recent peak, and with
// no less memory than its template has. It takes nothing away.
func release(ctx context.Context, c client.Client, ps *v1alpha1.PredictiveScaler, allowed modes) (done string, err error) {
	target, absent := readTarget(ctx, c, ps)
	if absent != nil && absent.Reason == v1alpha1.ReasonTargetUnreadable {
		return "", absent
	}
	if absent != nil {
		return "its workload is gone", nil
	}
	done = "replicas left as they are"
	if status := ps.Status.Replicas; allowed.replicas.Writes() && status != nil && ps.Spec.Replicas.Driver != v1alpha1.DriverKEDA {
		peak := int(max(status.RecentPeak, ps.Spec.Replicas.Minimum(), 1))
		if target.replicas < peak && (target.replicas > 0 || status.Asleep) {
			done, err = fmt.Sprintf("replicas raised from %d to %d", target.replicas, peak), writeScale(ctx, c, ps, target.replicas, peak)
		}
	}
	if allowed.replicas.Writes() {
		err = errors.Join(err, releaseCPU(ctx, c, target.pods))
	}
	if allowed.memory.Writes() {
		done, err = done+", memory no lower than the template's", errors.Join(err, resize.Release(ctx, c, target.template, target.pods))
	}
	return done, err
}

// watchDeletions catches a pause or an edit that comes within the same period as the deletion.
func (c *Controller) watchDeletions(ctx context.Context) error {
	informer, err := c.Manager.GetCache().GetInformer(ctx, &v1alpha1.PredictiveScaler{})
	if err == nil {
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(object any) {
			if ps, ok := object.(*v1alpha1.PredictiveScaler); ok {
				c.deleted.Store(ps.UID, ps)
			}
		}})
	}
	return err
}

// releaseDeleted lets go of the workloads whose PredictiveScaler is not among those present.
// There is no finalizer: the loop remembers, and tries each period until it succeeds.
func (c *Controller) releaseDeleted(ctx context.Context, present []*v1alpha1.PredictiveScaler) {
	c.deleted.Range(func(uid, ps any) bool {
		if t := c.workloads[uid.(types.UID)]; t != nil {
			t.ps = ps.(*v1alpha1.PredictiveScaler)
		}
		c.deleted.Delete(uid)
		return true
	})
	if len(c.workloads) == len(present) || kube.ClusterPaused(ctx, c.client, c.Namespace) {
		return
	}
	kept := make(map[types.UID]bool, len(present))
	for _, ps := range present {
		kept[ps.UID] = true
	}
	for uid, t := range c.workloads {
		if kept[uid] {
			continue
		}
		if err := c.releaseTracked(ctx, t); err != nil {
			t.logger(c.Log).Warn("cannot release the workload; will keep trying", "error", err)
			continue
		}
		if c.rivals.keepers[historyName(t.ps)] == nil {
			c.Recorder.Retire(t.key, c.manifestOf(&t.ps.Spec, replicas.Limits{Step: c.Step}))
			c.forecasts.Remove(t.key.String())
		}
		c.states.queue(c.stateKey(t), nil)
		c.metrics.forget(t.ps)
		delete(c.workloads, uid)
	}
}

func (c *Controller) releaseTracked(ctx context.Context, t *tracked) error {
	ps := t.lastKnown()
	// After so long the peak is no longer recent, and another replica may have released it.
	outdated := time.Since(t.lastSeen) > plan.PeakWindow && (ps.Status.Replicas == nil || !ps.Status.Replicas.Asleep)
	successor := c.rivals.owners[targetKeyOf(ps)]
	allowed := c.rivals.modes(ps, false)
	if successor != nil && !asksToWrite(successor) && !ps.Paused() {
		allowed = c.rivals.besideAutoscalers(ps)
	}
	if outdated || !allowed.replicas.Writes() && !allowed.memory.Writes() {
		return nil
	}
	done, err := release(ctx, c.client, ps, allowed)
	if err == nil {
		t.logger(c.Log).Info("released the workload: " + done)
	}
	return err
}

// Release pauses the PredictiveScalers of a namespace, or of all if it is empty,
// and releases their workloads. It needs no running scaler, and may be repeated.
func Release(ctx context.Context, c client.Client, namespace string, names []string, out io.Writer) error {
	var list v1alpha1.PredictiveScalerList
	var others rivals
	if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return fmt.Errorf("listing PredictiveScalers: %w", err)
	}
	scoped := client.NewNamespacedClient(c, namespace)
	if namespace == "" {
		scoped = c
	}
	if err := errors.Join(others.listHPAs(ctx, scoped), others.listVPAs(ctx, scoped)); err != nil {
		return fmt.Errorf("listing other autoscalers: %w", err)
	}
	for _, name := range names {
		if !slices.ContainsFunc(list.Items, func(ps v1alpha1.PredictiveScaler) bool { return ps.Name == name }) {
			return fmt.Errorf("there is no PredictiveScaler %q", name)
		}
	}
	failed := 0
	for i := range list.Items {
		ps := &list.Items[i]
		if len(names) > 0 && !slices.Contains(names, ps.Name) {
			continue
		}
		done, err := pauseAndRelease(ctx, c, ps, others.besideAutoscalers(ps))
		if err != nil {
			done, failed = "failed: "+err.Error(), failed+1
		}
		fmt.Fprintf(out, "%s/%s: %s\n", ps.Namespace, ps.Name, done)
	}
	if failed > 0 {
		return fmt.Errorf("%d of the workloads were not released", failed)
	}
	return nil
}

func pauseAndRelease(ctx context.Context, c client.Client, ps *v1alpha1.PredictiveScaler, allowed modes) (string, error) {
	if !asksToWrite(ps) {
		return "only recommends, so there is nothing to release", nil
	}
	pause := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"released"}}}`, v1alpha1.PausedAnnotation)
	if err := c.Patch(ctx, ps, client.RawPatch(types.MergePatchType, pause)); err != nil {
		return "", err
	}
	done, err := release(ctx, uncached{c}, ps, allowed)
	return "paused, " + done, err
}

// uncached reads from the API server, which knows nothing of the cache's index of pods.
type uncached struct{ client.Client }

func (u uncached) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return u.Client.List(ctx, list, slices.DeleteFunc(options, func(o client.ListOption) bool {
		_, indexed := o.(client.MatchingFields)
		return indexed
	})...)
}
