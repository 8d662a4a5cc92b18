package scaler

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

// sample is a workload's signals over the step that ends at a time.
type sample struct {
	at time.Time
	sources.Reading
}

// turn is one PredictiveScaler's part in one period.
type turn struct {
	*Controller
	*tracked
	moment
	log *slog.Logger

	target   *target // nil if it is absent
	absent   *managed.Problem
	measured sources.Workload
	reading  sources.Reading
	nodes    *replicas.Nodes
	speed    float64  // of the nodes that its pods run on, or 0 if that is unknown
	late     []sample // of the steps that were missed

	modes  modes
	acted  bool // it made an event, or may have changed the workload
	status v1alpha1.PredictiveScalerStatus
	shared managed.Workload
	sized  resize.Sized
	// observed and verdict are set only if replicas are managed.
	observed plan.Observation
	verdict  plan.Verdict
}

func (c *Controller) newTurn(ps *v1alpha1.PredictiveScaler, now moment) *turn {
	known := c.workloads[ps.UID]
	if known == nil {
		known = c.track(ps, learned{}, nil)
		known.unsaved = true
	}
	known.follow(ps)
	if known.since.IsZero() || known.wasJumped && !now.clockJumped {
		// Whatever holds times from before a jump of the clock starts anew.
		known.since, known.planner, known.model.sum = now.at, nil, ""
	}
	known.wasJumped = now.clockJumped
	if now.newStep {
		known.steps++
	}
	return &turn{Controller: c, tracked: known, moment: now, log: known.logger(c.Log)}
}

// every is true in the first period of one step in n.
func (t *turn) every(n int) bool { return t.newStep && t.steps%n == 0 }

// look finds the workload, and says what is to be measured.
func (t *turn) look(ctx context.Context) {
	if t.target, t.absent = readTarget(ctx, t.client, t.ps); t.absent != nil {
		t.target = nil
		return
	}
	if t.targetUID != t.target.uid {
		t.targetUID, t.planner, t.writers = t.target.uid, nil, writers{}
	}
	t.measured = t.toMeasure()
}

// take decides and acts.
func (t *turn) take(ctx context.Context) {
	t.status = *t.published.DeepCopy()
	t.modes = t.rivals.modes(t.ps, kube.ClusterPaused(ctx, t.client, t.Namespace))
	if t.target == nil {
		t.report(v1alpha1.ConditionReady, t.absent, "", "")
	} else {
		t.decide(ctx)
	}
	t.status.ObservedGeneration, t.status.Mode = t.ps.Generation, t.modes.display(&t.ps.Spec)
	t.report(v1alpha1.ConditionActive, t.modes.limited, v1alpha1.ReasonApplying, "Foresail carries out its decisions.")
	t.metrics.observe(t)
	if t.acted {
		t.publish(ctx) // a release goes by the status, so it must not lag behind what was done
	}
}

func (t *turn) publish(ctx context.Context) {
	if err := t.publishStatus(ctx); err != nil && ctx.Err() == nil {
		t.log.Warn("cannot report", "error", err)
	}
}

func (t *turn) decide(ctx context.Context) {
	t.configure(ctx)
	t.status.Selector = t.target.selector.String()
	scales := t.ps.Spec.Replicas != nil
	t.speed = t.Guide.Speed(ctx, t.target.pods)
	if scales {
		t.decideReplicas(ctx)
	} else {
		t.onlyRecord()
	}
	t.share()
	t.sizeMemory(ctx)
	if scales {
		t.applyReplicas(ctx)
		t.resizeCPU(ctx)
	}
	if t.newStep && !t.clockJumped {
		t.account()
		t.describe()
	}
	t.status.Comparison = t.Ledger.Comparison()
	t.report(v1alpha1.ConditionReady, t.unreadiness(), v1alpha1.ReasonDeciding, "The workload and its metrics are there.")
}

// onlyRecord is the part of decideReplicas that is left when only memory is sized.
func (t *turn) onlyRecord() {
	for _, s := range t.late {
		t.record(s, false)
	}
	if t.newStep && !t.clockJumped {
		t.record(sample{t.at, t.reading}, false)
	}
	t.status.Replicas, t.status.Model, t.model.follower, t.model.sum = nil, nil, nil, ""
	meta.RemoveStatusCondition(&t.status.Conditions, v1alpha1.ConditionForecasting)
	meta.RemoveStatusCondition(&t.status.Conditions, v1alpha1.ConditionReplicasSettled)
}

// share shows memory and placement what has been decided.
func (t *turn) share() {
	t.shared = managed.Workload{
		Scaler: t.ps, Key: t.key, Time: t.at, Step: t.Step, NewStep: t.newStep, ClockJumped: t.clockJumped, Reading: t.reading,
		MemoryMode: t.modes.memory, Template: t.target.template, Pods: t.target.pods, RollingOut: t.target.rollingOut,
		Current: t.target.replicas, Next: t.target.replicas, Forecast: t.observed.Forecast, Announce: t.announce,
	}
	if t.modes.replicas.Writes() && t.verdict.Reason != "" {
		t.shared.Next, t.shared.MemoryLimit = t.verdict.Replicas, t.memoryFloor()
	}
}

func (t *turn) sizeMemory(ctx context.Context) {
	if t.ps.Spec.Memory == nil {
		t.status.Memory = nil
		meta.RemoveStatusCondition(&t.status.Conditions, v1alpha1.ConditionMemorySettled)
		return
	}
	t.sized = t.sizer.Size(ctx, &t.shared)
	t.status.Memory = t.sized.Status
	t.report(v1alpha1.ConditionMemorySettled, t.sized.Problem, v1alpha1.ReasonSettled, "Nothing keeps the pods from the memory that they need.")
}

// account adds the step to the rolling comparison.
func (t *turn) account() {
	actual := plan.Sizing{Asked: t.target.replicas, Ready: len(t.measured.Pods)}
	foresail := actual
	if t.planner != nil {
		foresail.Asked, foresail.Ready = t.planner.Shadow()
	}
	actual.Memory, actual.Kills = t.sized.Actual.Request*float64(actual.Asked), t.sized.Actual.Kills
	foresail.Memory, foresail.Kills = t.sized.Foresail.Request*float64(foresail.Asked), t.sized.Foresail.Kills
	t.Ledger.Add(t.at, t.Step, t.reading.Value(series.Load), t.observed.Capacity, foresail, actual)
}

func (t *turn) unreadiness() *managed.Problem {
	needed, scales := series.Memory, t.ps.Spec.Replicas != nil
	if scales {
		needed = series.Load
	}
	switch {
	case t.invalid != nil:
		return t.invalid
	case t.clockJumped:
		return managed.Problemf(v1alpha1.ReasonClockJumped, "This node's clock has jumped, so Foresail holds for a few steps.")
	case !series.Present(t.reading.Value(needed)):
		why := "the source has no sample of it"
		// Every source has CPU and memory, so there it is some other signal that it lacks.
		if err := t.reading.Err; err != nil && (t.ps.Spec.Load != nil || !errors.Is(err, sources.ErrUnsupported)) {
			why = err.Error()
		}
		return managed.Problemf(v1alpha1.ReasonNoMetrics, "The %s is unknown: %s.", needed, why)
	case !scales || t.observed.Capacity > 0:
		return nil
	case t.target.cpu(t.reading).Usable() == 0:
		return managed.Problemf(v1alpha1.ReasonNoCapacity, "Give the containers CPU requests, or set spec.replicaCapacity.")
	}
	return managed.Problemf(v1alpha1.ReasonNoCapacity, "The capacity of a replica is learned from a few steps with load and CPU; spec.replicaCapacity gives it at once.")
}
