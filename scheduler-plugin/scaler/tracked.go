package scaler

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/replicas"
)

// learned is what a workload's samples have taught, and is kept across restarts.
type learned struct {
	Recent     plan.Recent
	Ledger     plan.Ledger
	Efficiency plan.Efficiency
	Startups   placement.Startups
}

// tracked is what the loop knows of one PredictiveScaler from period to period.
type tracked struct {
	learned
	ps        *v1alpha1.PredictiveScaler // as last seen
	published v1alpha1.PredictiveScalerStatus
	key       workload.Key
	targetUID types.UID
	sizer     *resize.Sizer

	// steps counts from a random number, so that workloads take turns at what is not done every step.
	steps int
	// since is the first step of the samples that this process has taken without a break.
	since    time.Time
	lastSeen time.Time
	unsaved  bool

	// What the spec comes to.
	generation int64
	policySum  string // of the learned policy that planner has
	planner    *plan.Planner
	calendar   plan.Calendar
	invalid    *managed.Problem

	model      model
	plateau    plan.PlateauWatch
	writers    writers
	startsSeen time.Time // when the last pod to be timed became ready
	outlookSum string    // of the models behind the forecast for the scheduler
	outlookDue bool
	wasJumped  bool
	// cpuStuckUntil is the step until which pods get no more CPU than they start with.
	cpuStuckUntil int
}

func (c *Controller) track(ps *v1alpha1.PredictiveScaler, known learned, sizerState []byte) *tracked {
	t := &tracked{
		learned: known, ps: ps, published: *ps.Status.DeepCopy(), steps: rand.N(refreshSteps), sizer: c.Memory.NewSizer(sizerState),
		key: workload.Key{Site: c.Site, Namespace: ps.Namespace, Name: ps.Spec.TargetRef.Name},
	}
	if t.Startups == nil {
		t.Startups = placement.Startups{}
	}
	c.workloads[ps.UID] = t
	return t
}

// follow takes the resource as it is now, and drops what a change to it has made untrue.
func (t *tracked) follow(ps *v1alpha1.PredictiveScaler) {
	if t.since.IsZero() {
		// Another replica may have led since the state was saved.
		t.published = *ps.Status.DeepCopy()
		if before := ps.Status.Replicas; before != nil && int(before.RecentPeak) > t.Ledger.Peak() {
			t.Ledger.Saw(int(before.RecentPeak))
		}
	}
	if !equality.Semantic.DeepEqual(t.ps.Spec.Load, ps.Spec.Load) {
		t.Recent, t.Efficiency, t.planner = plan.Recent{}, plan.Efficiency{}, nil
	}
	if !equality.Semantic.DeepEqual(t.ps.Spec.Policy, ps.Spec.Policy) || ps.Spec.Replicas == nil {
		t.planner = nil
	}
	t.unsaved = t.unsaved || t.ps.Generation != ps.Generation || t.ps.Paused() != ps.Paused()
	t.ps, t.lastSeen = ps, time.Now()
}

// configure makes the policy and the calendar. A part of the spec that is wrong
// is left out, so that a typing mistake does not leave a workload to overload.
func (t *turn) configure(ctx context.Context) {
	spec := &t.ps.Spec
	live, _ := t.Models.Live(registry.Policy(t.key))
	if live.SHA256 != t.policySum {
		t.planner = nil
	}
	if t.generation == t.ps.Generation && (t.planner != nil || spec.Replicas == nil) {
		return
	}
	_, zoneErr := time.LoadLocation(spec.TimeZone)
	var calendarErr, policyErr error
	t.calendar, calendarErr = plan.NewCalendar(spec.Events, spec.TimeZone)
	if spec.Replicas != nil {
		var policy replicas.Policy
		if policy, policyErr = t.newPolicy(ctx); policyErr == nil {
			policyErr = t.checkNeeds(policy)
		}
		if policyErr != nil {
			policy, _ = replicas.New(replicas.DefaultPolicy, replicas.Config{}) // it has no settings to be wrong
		}
		if t.planner == nil {
			t.planner = plan.NewPlanner(policy)
		}
	}
	t.generation, t.policySum, t.invalid = t.ps.Generation, live.SHA256, nil
	if err := cmp.Or(zoneErr, calendarErr, policyErr); err != nil {
		t.invalid = managed.Problemf(v1alpha1.ReasonInvalidSpec, "No replica is removed until the spec is mended: %v.", err)
	}
}

func (t *turn) newPolicy(ctx context.Context) (replicas.Policy, error) {
	choice := t.ps.Spec.Policy
	if choice == nil {
		return replicas.New(replicas.DefaultPolicy, replicas.Config{})
	}
	config := replicas.Config{Settings: choice.Settings}
	if _, payload, err := t.Models.Load(ctx, registry.Policy(t.key)); err == nil {
		policy, err := replicas.New(choice.Name, replicas.Config{Settings: choice.Settings, Learned: payload})
		if err == nil {
			return policy, nil
		}
		t.log.Warn("cannot use what the policy has learned", "error", err)
	}
	return replicas.New(choice.Name, config)
}
