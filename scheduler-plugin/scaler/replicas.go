package scaler

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

// reasonMemory is the reason of a count that is kept because fewer pods would lack memory.
const reasonMemory replicas.Reason = "Memory"

func (t *turn) writesCount() bool {
	return t.modes.replicas.Writes() && t.ps.Spec.Replicas.Driver != v1alpha1.DriverKEDA
}

func (t *turn) asleep() bool { return t.status.Replicas != nil && t.status.Replicas.Asleep }

func (t *turn) decideReplicas(ctx context.Context) {
	t.refreshModel()
	t.nodes = t.surveyNodes(ctx)
	// Steps that were missed passed with the mode and the count as Foresail left them.
	if left := t.status.Replicas; left != nil && t.planner.Started() {
		for _, s := range t.late {
			t.plan(s, true, left.Mode, int(left.Current))
		}
	}
	t.noticeWriters(ctx)
	if t.writesCount() && t.target.replicas == 0 && !t.asleep() {
		t.modes.replicas, t.modes.limited = v1alpha1.ModeRecommend,
			managed.Problemf(v1alpha1.ReasonTargetAtZero, "Someone else set the workload to zero replicas, so it is left alone until they scale it up.")
	}
	if t.invalid != nil && t.modes.replicas == v1alpha1.ModeAuto {
		t.modes.replicas = v1alpha1.ModeUpOnly
	}
	if t.newStep {
		t.timeStarts(ctx)
	}
	t.plan(sample{t.at, t.reading}, t.newStep, t.modes.replicas, t.target.replicas)
}

// plan shows one sample to the model and the planner.
func (t *turn) plan(s sample, newStep bool, mode v1alpha1.Mode, current int) {
	spec, cpu, ready := &t.ps.Spec, t.target.cpu(s.Reading), len(t.measured.Pods)
	if spec.Load == nil && cpu.Usable() > 0 && series.Present(s.Value(series.Load)) {
		// A sidecar without a request adds no capacity, so its CPU would call for replicas without end.
		s.Values[series.Load] = cpu.Counted()
	}
	load := s.Value(series.Load)
	o := plan.Observation{
		Situation: replicas.Situation{
			Limits: t.limits(cpu), Time: s.at, Load: load, Health: t.health(s.Reading, cpu),
			Current: current, Ready: min(ready, current),
		},
		NewStep: newStep, Mode: mode, Events: t.calendar, CPUNeed: cpu.Need(), Pods: t.target.scheduling(s.at),
		Fallback: int(ptr.Deref(spec.Replicas.Fallback, max(1, spec.Replicas.Minimum()))),
		Partial:  s.Partial, Saturated: cpu.Throttled(ready), RollingOut: t.target.rollingOut, ClockJumped: t.clockJumped,
	}
	if newStep && !t.clockJumped {
		// CPU is capped by its limit, not by the capacity that is counted on.
		o.Saturated = spec.Load != nil && t.plateau.Capped(load, o.Capacity, ready) || o.Saturated
		if !o.Saturated && !s.Partial && !t.target.rollingOut {
			t.Efficiency.Observe(load, cpu.Counted())
		}
		t.record(s, o.Saturated)
	}
	o.Forecast = t.forecast(s)
	t.observed, t.verdict = o, t.planner.Decide(o)
	if newStep && series.Present(load) {
		t.log.Debug("decided", "step", s.at, "load", load, "policy", t.verdict.Policy.Replicas,
			"wanted", t.verdict.Replicas, "reason", t.verdict.Reason, "forecasting", o.Forecast != nil)
	}
}

func (t *turn) limits(cpu plan.PodCPU) replicas.Limits {
	spec := &t.ps.Spec
	limits := replicas.Limits{
		Step: t.Step, Startup: t.startup(), Min: int(spec.Replicas.Minimum()), Max: int(spec.Replicas.Max),
		ServiceLevel: ptr.Deref(spec.ServiceLevel, replicas.DefaultServiceLevel),
	}
	switch perCore, known := t.Efficiency.PerCore(); {
	case spec.ReplicaCapacity != nil:
		// A stated capacity is for a pod as it starts, on a node of speed 1; a learned one has the nodes' speed in it.
		_, growth := t.target.cpuAtStart()
		limits.Capacity = *spec.ReplicaCapacity * growth
		if t.speed > 0 && spec.Load != nil {
			limits.Capacity *= min(t.speed, 1)
		}
	case spec.Load == nil:
		limits.Capacity = cpu.Usable()
	case known:
		limits.Capacity = perCore * cpu.Usable()
	}
	return limits
}

// applyReplicas writes the verdict if the mode allows, and reports it.
func (t *turn) applyReplicas(ctx context.Context) {
	v, current := &t.verdict, t.target.replicas
	if t.sized.HoldReplicas && t.shared.Next < current {
		v.Message = fmt.Sprintf("Holding %d replicas, though %d would do, until the pods have the memory that they need.", current, v.Replicas)
		v.Replicas, v.Reason, t.shared.Next = current, reasonMemory, current
	}
	t.Ledger.Saw(current)
	before := ptr.Deref(t.status.Replicas, v1alpha1.ReplicasStatus{})
	t.status.Replicas = &v1alpha1.ReplicasStatus{
		Mode: t.modes.replicas, Current: int32(current), Ready: int32(len(t.measured.Pods)), Wanted: int32(v.Replicas),
		Reason: string(v.Reason), Message: v.Message, Capacity: plan.Round(t.observed.Capacity),
		Startup:    metav1.Duration{Duration: t.observed.Startup.Round(time.Second)},
		RecentPeak: int32(t.Ledger.Peak()), Asleep: before.Asleep && current == 0, LastScaleTime: before.LastScaleTime,
	}
	var failed *managed.Problem
	if t.writesCount() && v.Replicas != current && t.stillAllowed(ctx) {
		if err := t.scale(ctx); err != nil && !errors.Is(err, errMoved) {
			failed = managed.Problemf(v1alpha1.ReasonScaleFailed, "Cannot set %d replicas: %v.", v.Replicas, err)
		}
	}
	t.report(v1alpha1.ConditionReplicasSettled, t.unsettled(failed), v1alpha1.ReasonSettled, "Nothing keeps the count from what the load needs.")
}

// stillAllowed catches a pause, an edit or a deletion that came while the metrics were read.
func (t *turn) stillAllowed(ctx context.Context) bool {
	var now v1alpha1.PredictiveScaler
	return t.client.Get(ctx, client.ObjectKeyFromObject(t.ps), &now, client.UnsafeDisableDeepCopy) == nil &&
		now.UID == t.ps.UID && now.Generation == t.ps.Generation && !now.Paused() && !kube.ClusterPaused(ctx, t.client, t.Namespace)
}

func (t *turn) scale(ctx context.Context) error {
	from, to, status := t.target.replicas, t.verdict.Replicas, t.status.Replicas
	t.acted = true
	if to == 0 {
		// Said first: after a crash, a zero that Foresail has not owned up to would never be woken.
		status.Asleep = true
		if err := t.publishStatus(ctx); err != nil {
			return err
		}
	}
	reason := "ScaledUp"
	if to < from {
		reason = "ScaledDown"
		if err := t.Guide.BeforeScaleIn(ctx, &t.shared); err != nil {
			t.log.Warn("cannot choose the pods to remove", "error", err)
		}
	}
	if err := writeScale(ctx, t.client, t.ps, from, to); err != nil {
		t.writers.watching = errors.Is(err, errMoved) // any other failure may have been carried out
		return err
	}
	t.writers.expected = to
	t.Ledger.Saw(to)
	status.Current, status.RecentPeak, status.Asleep, status.LastScaleTime = int32(to), int32(t.Ledger.Peak()), to == 0, new(metav1.Now())
	t.metrics.scalings.WithLabelValues(t.ps.Namespace, t.ps.Name, reason).Inc()
	t.announce(corev1.EventTypeNormal, reason, "Scale", fmt.Sprintf("From %d to %d: %s", from, to, t.verdict.Message))
	return nil
}

func (t *turn) unsettled(failed *managed.Problem) *managed.Problem {
	_, full := t.observed.Pods.Room(t.target.replicas, t.Step)
	switch v := t.verdict; {
	case failed != nil:
		return failed
	case v.Reason == plan.ReasonSiteFull, v.Reason == replicas.ReasonAtMaximum, v.Reason == plan.ReasonSaturated:
		return &managed.Problem{Reason: string(v.Reason), Message: v.Message}
	case full:
		return managed.Problemf(v1alpha1.ReasonSiteFull, "The site has no room for some of the pods, so Foresail asks for no more.")
	}
	return t.writers.problem()
}
