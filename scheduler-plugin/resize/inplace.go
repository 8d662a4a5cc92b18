package resize

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

const (
	// mostResizes is how many of a workload's pods are resized in one period, as other workloads wait.
	mostResizes = 50
	// patientSteps is how long a pod may lack what it was given, or needs, before that counts as stuck.
	patientSteps = 5
	// retrySteps is how long a size that was turned down is not asked for again.
	retrySteps = 30
)

// trouble is what has lately gone wrong with one pod.
type trouble struct {
	unappliedSince, shortSince time.Time
	// After a first refusal only limits are raised, which takes no room on the
	// node. After a second, nothing is tried. Both end at retryAt.
	refusals int
	refusal  *managed.Problem
	retryAt  time.Time
}

// plan is what is to become of one pod.
type plan struct {
	pod
	sizes map[string]sizing.Size // of the containers that change
	// stuck is why it cannot grow where it is, if a new pod might.
	stuck *managed.Problem
}

func (p *period) resizeAll(ctx context.Context, around *surroundings) {
	if p.w.ClockJumped {
		p.troubles = nil
	}
	troubles := map[types.UID]trouble{}
	var resized, stuck []plan
	for _, one := range p.pods {
		if unsizable(one.Pod) != nil {
			continue
		}
		t := p.troubles[one.UID]
		next := p.plan(ctx, one, around, &t)
		if len(next.sizes) > 0 && len(resized) < mostResizes && p.carryOut(ctx, next, &t) {
			resized = append(resized, next)
		}
		p.note(t.refusal)
		if next.stuck == nil {
			t.shortSince = time.Time{}
		} else if t.shortSince = cmp.Or(t.shortSince, p.w.Time); p.w.Time.Sub(t.shortSince) >= p.steps(patientSteps) {
			stuck = append(stuck, next)
		}
		if t != (trouble{}) {
			troubles[one.UID] = t
		}
	}
	p.troubles = troubles
	if len(resized) > 0 {
		p.w.Announce(corev1.EventTypeNormal, "Resized", "Resize", p.describeResizes(resized))
	}
	p.evictOne(ctx, stuck)
}

func (p *period) plan(ctx context.Context, one pod, around *surroundings, t *trouble) plan {
	next := plan{pod: one, sizes: map[string]sizing.Size{}}
	if one.Spec.NodeName == "" {
		next.unstrand()
		return next
	}
	if t.refusals > 0 && !p.w.Time.Before(t.retryAt) {
		t.refusals, t.refusal = 0, nil
	}
	if p.followUp(&next, t); len(next.sizes) > 0 {
		return next
	}
	room := around.room(one.total, allocatable(one.node))
	if one.node != nil && p.mayGrow(one, around) {
		room.Spares = append(room.Spares, requestSpare(v1alpha1.ReasonNodeFull, unrequested(ctx, p.client, one.node)))
	}
	if t.refusals > 0 {
		room.Spares = append(room.Spares, requestSpare(sizing.Reason(t.refusal.Reason), 0))
	}
	for _, c := range one.containers {
		wish := p.wish(one, c)
		keep := p.w.MemoryMode == v1alpha1.ModeUpOnly || p.unsteady() || t.refusals > 0 || c.restartsOnResize() || c.starting(p.w.Time, p.w.Step)
		wish.KeepRequest, wish.KeepLimit = keep, keep
		fit := room.fit(c, wish)
		next.stuck = cmp.Or(next.stuck, p.shortfall(one, c, fit, t))
		switch {
		case fit.Size == c.current:
		case t.refusals > 1:
			next.stuck = t.refusal
		case c.restartsOnResize() && !p.justRestarted(c):
			// Resizing them all at once would be an outage that no disruption budget could stop.
			next.stuck = managed.Problemf(v1alpha1.ReasonRestartRequired,
				"Container %s of pod %s needs %s, but its resizePolicy would restart it: only new pods get that.", c.Name, one.Name, text(fit.Size))
			p.note(next.stuck)
		default:
			next.sizes[c.Name] = fit.Size
		}
	}
	return next
}

// mayGrow spares the count of a node's pods where no request would rise anyway.
func (p *period) mayGrow(one pod, around *surroundings) bool {
	for i, fit := range p.fitAnywhere(one, around, allocatable(one.node)) {
		if fit.Request > one.containers[i].current.Request {
			return true
		}
	}
	return false
}

// shortfall reports a container that gets less than it needs, and returns the cause if a new pod might escape it.
func (p *period) shortfall(one pod, c container, fit sizing.Fitted, t *trouble) *managed.Problem {
	switch {
	case !fit.Short:
		return nil
	case t.refusals > 0 && string(fit.Reason) == t.refusal.Reason:
		return t.refusal
	}
	short := shortOf(one, c, p.wants[subject{c.Name, one.class}], fit)
	p.note(short)
	if fit.Reason == v1alpha1.ReasonNodeFull || fit.Reason == v1alpha1.ReasonNodeTooSmall {
		return short
	}
	return nil
}

// justRestarted reports a kill so recent that one more restart costs nothing.
func (p *period) justRestarted(c container) bool {
	end := c.lastKill()
	return end != nil && c.starting(p.w.Time, p.w.Step) && p.w.Time.Sub(end.FinishedAt.Time) < p.steps(freshKillSteps)
}

// unstrand takes back what the webhook added to the requests of a pod that fits nowhere. It grows again once it runs.
func (next *plan) unstrand() {
	if !kube.Unschedulable(next.Pod) {
		return
	}
	for _, c := range next.containers {
		if c.original.Request > 0 && c.current.Request > c.original.Request {
			next.sizes[c.Name] = sizing.WithRequest(c.current, c.original.Request)
		}
	}
}

// followUp looks at what the kubelet has made of the last resize.
func (p *period) followUp(next *plan, t *trouble) {
	waiting := slices.DeleteFunc(slices.Clone(next.containers), func(c container) bool {
		return c.current == c.inForce || c.status.State.Running == nil // one that is down reports its last run
	})
	if len(waiting) == 0 {
		t.unappliedSince = time.Time{}
		return
	}
	t.unappliedSince = cmp.Or(t.unappliedSince, p.w.Time)
	cause := p.whyUnapplied(next.pod, waiting[0], p.w.Time.Sub(t.unappliedSince))
	p.note(cause)
	for _, c := range waiting {
		if c.current.Exceeds(c.inForce) {
			next.stuck = cause
		}
		// A kubelet takes all of a resize or none, so a request that has no room keeps back the limit too.
		lacksRoom := cause != nil && cause.Reason != v1alpha1.ReasonResizeNotApplied && c.current.Request > c.inForce.Request
		if lacksRoom && t.refusals == 0 && c.current.Limit > c.inForce.Limit && !c.current.Tied() && c.inForce.Request > 0 {
			next.sizes[c.Name] = sizing.WithRequest(c.current, c.inForce.Request)
		}
	}
	if len(next.sizes) > 0 {
		p.refuse(t, cause)
	}
}

func (p *period) whyUnapplied(one pod, c container, waited time.Duration) *managed.Problem {
	subject := fmt.Sprintf("Container %s of pod %s was given %s", c.Name, one.Name, text(c.current))
	switch pending := kube.PodCondition(one.Pod, corev1.PodResizePending); {
	case pending.Reason == corev1.PodReasonDeferred:
		return managed.Problemf(v1alpha1.ReasonResizeDeferred, "%s, but its node has no room for that now.", subject)
	case pending.Reason == corev1.PodReasonInfeasible:
		return managed.Problemf(v1alpha1.ReasonResizeInfeasible, "%s, but its node cannot give it that.", subject)
	case waited >= p.steps(patientSteps):
		detail := cmp.Or(kube.PodCondition(one.Pod, corev1.PodResizeInProgress).Message, "the kubelet gives no reason")
		return managed.Problemf(v1alpha1.ReasonResizeNotApplied, "%s, but still runs with %s: %s.", subject, text(c.inForce), detail)
	}
	return nil
}

func (p *period) refuse(t *trouble, cause *managed.Problem) {
	t.refusals, t.refusal, t.retryAt = t.refusals+1, cause, p.w.Time.Add(p.steps(retrySteps))
}

func (p *period) carryOut(ctx context.Context, next plan, t *trouble) bool {
	err := apply(ctx, p.client, next.Pod, next.sizes)
	switch {
	case err == nil:
		return true
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err):
		p.refuse(t, managed.Problemf(v1alpha1.ReasonResizeRefused, "The API server refused to resize pod %s: %v.", next.Name, err))
	case !apierrors.IsNotFound(err) && !apierrors.IsConflict(err):
		p.note(managed.Problemf(v1alpha1.ReasonResizeFailed, "Cannot resize pod %s: %v.", next.Name, err))
	}
	return false
}

func (p *period) describeResizes(resized []plan) string {
	var changes []string
	first := resized[0]
	for _, name := range slices.Sorted(maps.Keys(first.sizes)) {
		changes = append(changes, name+" "+text(first.sizes[name]))
	}
	others := ""
	if len(resized) > 1 {
		others = fmt.Sprintf(", and resized %d more", len(resized)-1)
	}
	return fmt.Sprintf("In pod %s, gave %s%s.", first.Name, strings.Join(changes, ", "), others)
}
