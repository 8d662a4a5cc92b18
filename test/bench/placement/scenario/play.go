package scenario

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/foresail-dev/foresail/scorer/placement"
)

// measuredMinutes is how far back a load-aware scheduler looks: the default of Trimaran's load watcher.
const measuredMinutes = 15

// Scheduler places pods. It is told of every change to the cluster that it did not make.
type Scheduler interface {
	// Begin starts a minute. Forecasts is empty unless new ones were published.
	Begin(now time.Time, forecasts []placement.Forecast) error
	// Place picks one of the nodes that have room for the pod's requests.
	Place(pod *Pod, feasible []*Node) (*Node, error)
	// Remove takes a placed pod away.
	Remove(pod *Pod) error
}

// Pod is one replica.
type Pod struct {
	ID       int
	Workload *Workload
	Node     *Node // nil while pending
}

// Node is one machine, as one scheduler has filled it.
type Node struct {
	placement.Node
	Name string
	Pods []*Pod

	Mean, Deviation placement.Resources // of its recent use
	// Arrived is what pods placed since the last measurement request.
	Arrived     placement.Resources
	requested   placement.Resources
	cpu, memory []float64 // measured, by the minute
}

// Nodes returns the empty cluster.
func Nodes() []*Node {
	var nodes []*Node
	for _, class := range nodeClasses {
		for i := range class.count {
			nodes = append(nodes, &Node{Node: class.node, Name: fmt.Sprintf("%s-%02d", class.name, i)})
		}
	}
	return nodes
}

// Outcome counts node-minutes, but for Unplaced and Arrivals.
type Outcome struct {
	Overload        int // CPU or memory above allocatable
	CPU, Memory     int // each of them
	InUse           int // with a pod
	Arrivals        int // pods
	UnplacedMinutes int // pod-minutes
}

// Add sums another seed's outcome into o.
func (o *Outcome) Add(other Outcome) {
	*o = Outcome{
		o.Overload + other.Overload, o.CPU + other.CPU, o.Memory + other.Memory,
		o.InUse + other.InUse, o.Arrivals + other.Arrivals, o.UnplacedMinutes + other.UnplacedMinutes,
	}
}

// Play gives each scheduler its own cluster and the same three days.
func (s *Scenario) Play(ctx context.Context, schedulers ...Scheduler) ([]Outcome, error) {
	publishers := make([]*publisher, len(s.Workloads))
	for i, w := range s.Workloads {
		var err error
		if publishers[i], err = newPublisher(ctx, w); err != nil {
			return nil, err
		}
	}
	outcomes := make([]Outcome, len(schedulers))
	clusters := make([]*cluster, len(schedulers))
	for i, scheduler := range schedulers {
		clusters[i] = &cluster{Scenario: s, scheduler: scheduler, outcome: &outcomes[i], nodes: Nodes(), pods: map[*Workload][]*Pod{}}
	}
	for minute := range testMinutes {
		var forecasts []placement.Forecast
		for _, p := range publishers {
			if minute%int(placement.PublishPeriod/time.Minute) == 0 {
				forecasts = append(forecasts, p.forecast(minute))
			}
			p.observe(minute)
		}
		for _, c := range clusters {
			if err := c.play(minute, forecasts); err != nil {
				return nil, err
			}
		}
	}
	return outcomes, nil
}

type cluster struct {
	*Scenario
	scheduler Scheduler
	outcome   *Outcome
	nodes     []*Node
	pods      map[*Workload][]*Pod // oldest first
}

func (c *cluster) play(minute int, forecasts []placement.Forecast) error {
	if err := c.scheduler.Begin(timeOf(minute), forecasts); err != nil {
		return err
	}
	for _, w := range c.Workloads {
		if err := c.resize(w, int(at(w.replicas, minute))); err != nil {
			return err
		}
		if minute%day == w.rolloutAt {
			if err := c.rollOut(w); err != nil {
				return err
			}
		}
	}
	c.measure(minute)
	return nil
}

// resize removes the newest pods or adds new ones, and places all that are pending.
func (c *cluster) resize(w *Workload, replicas int) error {
	for len(c.pods[w]) > replicas {
		if err := c.remove(w, len(c.pods[w])-1); err != nil {
			return err
		}
	}
	for len(c.pods[w]) < replicas {
		c.outcome.Arrivals++
		c.pods[w] = append(c.pods[w], &Pod{ID: c.outcome.Arrivals, Workload: w})
	}
	for _, pod := range c.pods[w] {
		if pod.Node == nil {
			if err := c.place(pod); err != nil {
				return err
			}
		}
	}
	return nil
}

// rollOut replaces the pods one by one, each new one placed before an old one goes.
func (c *cluster) rollOut(w *Workload) error {
	replicas := len(c.pods[w])
	for range replicas {
		if err := c.resize(w, replicas+1); err != nil {
			return err
		}
		if err := c.remove(w, 0); err != nil {
			return err
		}
	}
	return c.resize(w, replicas)
}

func (c *cluster) place(pod *Pod) (err error) {
	request := pod.Workload.Request
	feasible := slices.DeleteFunc(slices.Clone(c.nodes), func(n *Node) bool {
		return n.requested.CPU+request.CPU > n.Allocatable.CPU || n.requested.Memory+request.Memory > n.Allocatable.Memory
	})
	if len(feasible) == 0 {
		return nil
	}
	if pod.Node, err = c.scheduler.Place(pod, feasible); err != nil {
		return err
	}
	n := pod.Node
	n.Pods = append(n.Pods, pod)
	n.requested, n.Arrived = n.requested.Plus(request, 1), n.Arrived.Plus(request, 1)
	return nil
}

func (c *cluster) remove(w *Workload, i int) error {
	pod := c.pods[w][i]
	c.pods[w] = slices.Delete(c.pods[w], i, i+1)
	n := pod.Node
	if n == nil {
		return nil
	}
	n.Pods = slices.DeleteFunc(n.Pods, func(p *Pod) bool { return p == pod })
	n.requested = n.requested.Plus(w.Request, -1)
	return c.scheduler.Remove(pod)
}

// measure shares each workload's CPU equally among its placed pods, and counts what is overloaded.
func (c *cluster) measure(minute int) {
	for _, n := range c.nodes {
		n.cpu, n.memory, n.Arrived = append(n.cpu, 0), append(n.memory, 0), placement.Resources{}
	}
	for _, w := range c.Workloads {
		placed := slices.DeleteFunc(slices.Clone(c.pods[w]), func(p *Pod) bool { return p.Node == nil })
		c.outcome.UnplacedMinutes += len(c.pods[w]) - len(placed)
		for _, pod := range placed {
			pod.Node.cpu[minute] += at(w.cpu, minute) / float64(len(placed)) / pod.Node.Speed
			pod.Node.memory[minute] += at(w.memory, minute)
		}
	}
	recent := max(0, minute+1-measuredMinutes)
	for _, n := range c.nodes {
		n.Mean.CPU, n.Deviation.CPU = stat.PopMeanStdDev(n.cpu[recent:], nil)
		n.Mean.Memory, n.Deviation.Memory = stat.PopMeanStdDev(n.memory[recent:], nil)
		cpu, memory := n.cpu[minute] > n.Allocatable.CPU, n.memory[minute] > n.Allocatable.Memory
		c.outcome.Add(Outcome{Overload: count(cpu || memory), CPU: count(cpu), Memory: count(memory), InUse: count(len(n.Pods) > 0)})
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
