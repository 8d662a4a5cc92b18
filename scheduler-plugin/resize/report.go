package resize

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

// Sized is the outcome of one period's sizing.
type Sized struct {
	Status *v1alpha1.MemoryStatus
	// Problem is what keeps the pods from the memory that they need, or nil.
	Problem *managed.Problem

	// Foresail and Actual are added to the rolling comparison, in a period with NewStep.
	Foresail, Actual Spent
	// PeakRequest is the most that resizing is expected to ask for one pod, in bytes.
	PeakRequest float64
	// HoldReplicas keeps the count from falling in this period, as when fewer pods would not have the memory.
	HoldReplicas bool
}

// Spent is what one way of sizing memory came to in a step.
type Spent struct {
	Request float64 // bytes, for one pod
	Kills   int
}

// causes completes "The size is set by".
var causes = map[sizing.Reason]string{
	sizing.Reason(memory.ReasonForecast):  "the forecast of its next peak",
	sizing.Reason(memory.ReasonUsage):     "headroom over what it uses",
	sizing.Reason(memory.ReasonKilled):    "its last out-of-memory kill",
	sizing.Reason(memory.ReasonLearning):  "what it had, until there is enough history to lower it",
	sizing.Reason(memory.ReasonNoMetrics): "what it had, as nothing is measured",
	sizing.ReasonStartupPeak:              "what it takes to start",
	sizing.ReasonLoad:                     "the load that each pod is about to carry",
	sizing.ReasonRuntimeHeap:              "its runtime's heap",
	sizing.ReasonTemplate:                 "the template's limit, which only memory.min lets Foresail go below",
	sizing.ReasonMinimum:                  "memory.min",
	v1alpha1.ReasonAtMaximum:              "memory.max",
	v1alpha1.ReasonNodeTooSmall:           "the size of the node",
	v1alpha1.ReasonNodeFull:               "the room left on its node",
	v1alpha1.ReasonLimitRange:             "the namespace's LimitRange",
	v1alpha1.ReasonQuota:                  "the namespace's quota",
}

func (p *period) note(trouble *managed.Problem) {
	if trouble != nil {
		p.problems = append(p.problems, trouble)
	}
}

// lastStatus is what stands while there are no pods, so that the first new one is sized.
func (p *period) lastStatus() *v1alpha1.MemoryStatus {
	status := &v1alpha1.MemoryStatus{Mode: p.w.MemoryMode}
	if last := p.w.Scaler.Status.Memory; last != nil {
		status.Containers = last.Containers
	}
	return status
}

// recommend returns what each container should have, going by the newest pod of each class, wherever that might run.
func (p *period) recommend(ctx context.Context, around *surroundings) []v1alpha1.ContainerStatus {
	var statuses []v1alpha1.ContainerStatus
	var classes []string
	for _, one := range p.pods {
		if one.Spec.NodeName == "" || slices.Contains(classes, one.class) {
			continue
		}
		classes = append(classes, one.class)
		p.note(unsizable(one.Pod))
		fits := p.fitAnywhere(one, around, allocatable(one.node))
		if slices.ContainsFunc(fits, func(f sizing.Fitted) bool { return f.Reason == v1alpha1.ReasonNodeTooSmall }) {
			if other := largest(nodesFor(ctx, p.client, one.Pod)); other != nil {
				fits = p.fitAnywhere(one, around, max(allocatable(one.node), allocatable(other)))
			}
		}
		var wanted, actual float64
		for i, c := range one.containers {
			statuses = append(statuses, p.describe(one, c, fits[i]))
			wanted, actual = wanted+fits[i].Request, actual+c.inForce.Request
		}
		p.sized.Foresail.Request, p.sized.Actual.Request = max(p.sized.Foresail.Request, wanted), max(p.sized.Actual.Request, actual)
		p.sized.PeakRequest = max(p.sized.PeakRequest, one.total.Request-actual+wanted)
	}
	if len(classes) == 0 {
		return p.lastStatus().Containers
	}
	statuses = append(statuses, p.vacantClasses(ctx, classes)...)
	slices.SortStableFunc(statuses, func(a, b v1alpha1.ContainerStatus) int { return strings.Compare(a.NodeClass, b.NodeClass) })
	return statuses
}

// vacantClasses returns the last sizes of the classes that have nodes but no pod just now,
// as when a class's only pod is being replaced: the next one must get its size.
func (p *period) vacantClasses(ctx context.Context, occupied []string) []v1alpha1.ContainerStatus {
	vacant := slices.DeleteFunc(slices.Clone(p.lastStatus().Containers), func(s v1alpha1.ContainerStatus) bool {
		return s.NodeClass == "" || slices.Contains(occupied, s.NodeClass)
	})
	if len(vacant) == 0 {
		return nil
	}
	all := kube.Nodes(ctx, p.client)
	return slices.DeleteFunc(vacant, func(s v1alpha1.ContainerStatus) bool {
		return !slices.ContainsFunc(all, func(node *corev1.Node) bool { return nodes.Class(node) == s.NodeClass })
	})
}

// fitAnywhere takes nothing from the quota, since it changes no pod.
func (p *period) fitAnywhere(one pod, around *surroundings, allocatable float64) []sizing.Fitted {
	trial := *around
	trial.quota = new(*around.quota)
	room := trial.room(one.total, allocatable)
	fits := make([]sizing.Fitted, len(one.containers))
	for i, c := range one.containers {
		fits[i] = room.fit(c, p.wish(one, c))
	}
	return fits
}

func (p *period) describe(one pod, c container, fit sizing.Fitted) v1alpha1.ContainerStatus {
	want := p.wants[subject{c.Name, one.class}]
	if fit.Short {
		p.note(shortOf(one, c, want, fit))
	}
	return v1alpha1.ContainerStatus{
		Name: c.Name, NodeClass: one.class, Request: quantity(fit.Request), Limit: quantity(fit.Limit),
		StartupPeak: quantity(sizing.RoundUp(want.StartupPeak)), Provisional: want.Unsure,
		Reason: string(fit.Reason), Message: "The size is set by " + causes[fit.Reason] + ".",
	}
}

func shortOf(one pod, c container, want sizing.Want, fit sizing.Fitted) *managed.Problem {
	if c.current.Limit == 0 {
		want.Limit = 0
	}
	return managed.Problemf(string(fit.Reason), "Container %s of pod %s is held to %s by %s; its use calls for %s.",
		c.Name, one.Name, text(fit.Size), causes[fit.Reason], text(want.Size))
}

func text(size sizing.Size) string {
	if size.Limit == 0 {
		return fmt.Sprintf("a request of %.0fMi", size.Request/(1<<20))
	}
	return fmt.Sprintf("a request of %.0fMi and a limit of %.0fMi", size.Request/(1<<20), size.Limit/(1<<20))
}

func describeKill(one pod, c container) string {
	return fmt.Sprintf("Container %s of pod %s ran out of memory with %s.", c.Name, one.Name, text(c.inForce))
}

func (p *period) outcome(status *v1alpha1.MemoryStatus) Sized {
	sized := p.sized
	sized.Status = status
	if len(p.problems) > 0 {
		sized.Problem = p.problems[0]
	}
	return sized
}
