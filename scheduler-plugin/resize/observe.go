package resize

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

const (
	// freshKillSteps is how old a kill may be and still count, when it is first seen.
	freshKillSteps = 30
	// aheadSteps is how far ahead memory is raised for the load, and aheadQuantile for which load.
	aheadSteps    = 5
	aheadQuantile = 0.9
	// dangerShare is the share of its limit beyond which a container should get no more load.
	dangerShare = 0.9
)

// period is one workload's sizing in one period.
type period struct {
	*Sizer
	w    *managed.Workload
	spec *v1alpha1.MemorySpec

	pods  []pod // newest first
	wants map[subject]sizing.Want

	sized    Sized
	problems []*managed.Problem
}

// pod is a pod of the workload, with the containers that are to be sized.
type pod struct {
	*corev1.Pod
	node       *corev1.Node // nil if it has none, or that is not known
	class      string
	containers []container
	total      sizing.Size // of the whole pod
}

// podTotal is the size of one version of a pod. Working it out anew would be most of a quiet period.
type podTotal struct {
	version string
	size    sizing.Size
}

type podContainer struct{ pod, container string }

// observe reads the pods and what they use, and has each tracker say what it wants.
func (p *period) observe(ctx context.Context) error {
	if err := p.refresh(p.w); err != nil {
		return err
	}
	p.readPods(ctx)
	p.readHeaps()
	if p.w.NewStep && len(p.pods) > 0 {
		p.forgetAbsent()
	}
	model := p.model(ctx, p.w.Key)
	p.wants = map[subject]sizing.Want{}
	samples := p.samples()
	for key, sample := range samples {
		f, err := p.follow(p.w, key, model)
		if err != nil {
			return err
		}
		p.countWouldBeKill(key, *sample)
		want := f.Observe(*sample)
		if floor := p.w.MemoryLimit; floor > 0 && key.Container == p.pods[0].Spec.Containers[0].Name {
			want.Size, want.Least = want.Max(sizing.Size{Limit: floor}), max(want.Least, floor)
		}
		p.wants[key] = want
	}
	p.guardReplicas()
	return nil
}

func (p *period) readPods(ctx context.Context) {
	totals := make(map[types.UID]podTotal, len(p.w.Pods))
	for i := range p.w.Pods {
		one := pod{Pod: &p.w.Pods[i], node: kube.NodeNamed(ctx, p.client, p.w.Pods[i].Spec.NodeName)}
		one.class = classOf(p.w.Scaler, one.node)
		one.containers = slices.DeleteFunc(slices.Collect(containersOf(one.Pod, p.w.Template)), func(c container) bool { return p.spec.Rule(c.Name).Skip })
		total := p.totals[one.UID]
		if total.version == "" || total.version != one.ResourceVersion {
			total = podTotal{one.ResourceVersion, podSize(one.Pod)}
		}
		one.total, totals[one.UID] = total.size, total
		p.pods = append(p.pods, one)
	}
	p.totals = totals
	slices.SortFunc(p.pods, func(a, b pod) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}

// classOf returns the class that a node's pod is sized with. Only a DaemonSet has classes.
func classOf(ps *v1alpha1.PredictiveScaler, node *corev1.Node) string {
	if node == nil || ps.Spec.TargetRef.Kind != "DaemonSet" {
		return ""
	}
	return nodes.Class(node)
}

func (p *period) samples() map[subject]*sizing.Sample {
	used := map[podContainer]float64{}
	for _, u := range p.w.Reading.Memory {
		used[podContainer{u.Pod, u.Container}] = u.Value
	}
	blank := sizing.Sample{
		Time: p.w.Time, NewStep: p.w.NewStep && !p.w.ClockJumped, Hold: p.unsteady(),
		Running: series.Missing(), Starting: series.Missing(),
	}
	blank.Load, blank.NextLoad = p.loadPerPod()
	samples, kills := map[subject]*sizing.Sample{}, map[string]int64{}
	for _, one := range p.pods {
		if one.Spec.NodeName == "" {
			continue
		}
		for _, c := range one.containers {
			key := subject{c.Name, one.class}
			if samples[key] == nil {
				samples[key] = new(blank)
			}
			sample := samples[key]
			sample.Current, sample.Original = sample.Current.Max(c.current), sample.Original.Max(c.original)
			if bytes, measured := used[podContainer{one.Name, c.Name}]; measured {
				peak := &sample.Running
				if c.starting(p.w.Time, p.w.Step) {
					peak = &sample.Starting
				}
				if !(*peak >= bytes) {
					*peak = bytes
				}
			}
			if kill := p.newKill(one, c, kills); kill.Happened && kill.Limit >= sample.Kill.Limit {
				sample.Kill = kill
			}
		}
	}
	p.kills = kills
	return samples
}

// newKill reads kills from the pod's status, which needs no metrics. It notes each in seen, so that it counts once.
func (p *period) newKill(one pod, c container, seen map[string]int64) sizing.Kill {
	end := c.lastKill()
	if end == nil {
		return sizing.Kill{}
	}
	key := string(one.UID) + "/" + c.Name
	seen[key] = end.FinishedAt.Unix()
	last, known := p.kills[key]
	// One that still keeps its container down is never too old.
	stale := !known && c.status.State.Running != nil && p.w.Time.Sub(end.FinishedAt.Time) > freshKillSteps*p.w.Step
	if last == seen[key] || stale {
		return sizing.Kill{}
	}
	p.sized.Actual.Kills++
	p.w.Announce(corev1.EventTypeWarning, "OOMKilled", "Resize", describeKill(one, c))
	return sizing.Kill{
		Happened: true, Limit: c.inForce.Limit, Original: c.original.Limit,
		Starting: end.FinishedAt.Sub(end.StartedAt.Time) < startSteps*p.w.Step,
	}
}

// countWouldBeKill counts a kill that the limit last wanted would have let happen.
func (p *period) countWouldBeKill(key subject, sample sizing.Sample) {
	for _, status := range p.lastStatus().Containers {
		if status.Name == key.Container && status.NodeClass == key.Class && status.Limit != nil {
			wanted := amount(status.Limit)
			if sample.Kill.Happened && wanted <= sample.Kill.Limit || sample.NewStep && (sample.Running > wanted || sample.Starting > wanted) {
				p.sized.Foresail.Kills++
			}
		}
	}
}

// loadPerPod returns the load of one pod now, and the most that one is about to carry.
func (p *period) loadPerPod() (now, next float64) {
	load := p.w.Reading.Value(series.Load)
	if len(p.pods) == 0 || p.w.Next == 0 {
		return series.Missing(), series.Missing()
	}
	coming := load
	if p.w.Forecast != nil {
		coming = max(load, p.w.Forecast.Peak(aheadSteps, aheadQuantile))
	}
	return load / float64(len(p.pods)), coming / float64(p.w.Next)
}

// guardReplicas keeps the count up after a kill, and until the pods that stay have the memory for more load.
func (p *period) guardReplicas() {
	for _, one := range p.pods {
		for _, c := range one.containers {
			want := p.wants[subject{c.Name, one.class}]
			if want.JustKilled || c.inForce.Limit > 0 && want.Expected > dangerShare*c.inForce.Limit {
				p.sized.HoldReplicas = true
			}
		}
	}
}

// readHeaps reads each container's once, as an environment can be long and never changes.
func (p *period) readHeaps() {
	heaps := make(map[podContainer]sizing.Heap, len(p.heaps))
	for _, one := range p.pods {
		for _, c := range one.containers {
			key := podContainer{string(one.UID), c.Name}
			heap, read := p.heaps[key]
			if !read {
				heap = c.heap()
			}
			heaps[key] = heap
		}
	}
	p.heaps = heaps
}

func (p *period) wish(one pod, c container) sizing.Container {
	return sizing.Container{Want: p.wants[subject{c.Name, one.class}], Heap: p.heaps[podContainer{string(one.UID), c.Name}]}
}

// unsteady reports a period in which nothing is lowered.
func (p *period) unsteady() bool { return p.w.ClockJumped || p.w.RollingOut || p.w.Next < p.w.Current }

func (p *period) steps(n int) time.Duration { return time.Duration(n) * p.w.Step }
