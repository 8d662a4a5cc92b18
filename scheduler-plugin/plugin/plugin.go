// Package plugin is Foresail's kube-scheduler plugin. It scores nodes by the
// risk that forecast use exceeds them. It filters none out, and does no I/O
// before it binds.
package plugin

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
)

// Name is what a KubeSchedulerConfiguration calls the plugin.
const Name = "Foresail"

const cycleKey fwk.StateKey = Name

// Plugin serves one profile.
type Plugin struct {
	handle  fwk.Handle
	profile placement.Profile
	board   *nodes.Board
	now     func() time.Time
	loads   *loads // only scheduling cycles replace it, and they take turns
}

var (
	_ fwk.PreScorePlugin = (*Plugin)(nil)
	_ fwk.ScorePlugin    = (*Plugin)(nil)
	_ fwk.ReservePlugin  = (*Plugin)(nil)
	_ fwk.BindPlugin     = (*Plugin)(nil)
	_ fwk.SignPlugin     = (*Plugin)(nil)
)

// New returns the plugin for a profile with these args. It scores by what is on the board.
func New(args runtime.Object, handle fwk.Handle, board *nodes.Board, now func() time.Time) (*Plugin, error) {
	profile, err := decodeArgs(args)
	if err != nil {
		return nil, err
	}
	return &Plugin{handle: handle, profile: profile, board: board, now: now}, nil
}

// Name implements fwk.Plugin.
func (*Plugin) Name() string { return Name }

// cycle is one pod's attempt. All its nodes are judged on the same View.
type cycle struct {
	*loads
	pod                 placement.Pod
	scored, overflowing int // nodes
}

func (c *cycle) Clone() fwk.StateData { return new(*c) }

// cycleOf begins the cycle if need be: with one feasible node, PreScore does not run.
func (p *Plugin) cycleOf(state fwk.CycleState, pod *corev1.Pod) *cycle {
	if begun, err := state.Read(cycleKey); err == nil {
		return begun.(*cycle)
	}
	view := p.board.View(p.now())
	if p.loads == nil || p.loads.view != view {
		p.loads = &loads{view: view, byNode: map[*corev1.Node]*summed{}}
	}
	c := &cycle{loads: p.loads, pod: view.Pod(pod, nodes.Request(pod))}
	state.Write(cycleKey, c)
	return c
}

// PreScore looks up what the pod is expected to use, and sums the nodes, so that Score only reads the map of them.
func (p *Plugin) PreScore(_ context.Context, state fwk.CycleState, pod *corev1.Pod, feasible []fwk.NodeInfo) *fwk.Status {
	c := p.cycleOf(state, pod)
	for _, node := range feasible {
		c.of(node)
	}
	return nil
}

// Score returns the node's merit, which NormalizeScore brings into range.
func (p *Plugin) Score(_ context.Context, state fwk.CycleState, _ *corev1.Pod, node fwk.NodeInfo) (int64, *fwk.Status) {
	begun, err := state.Read(cycleKey)
	if err != nil {
		return 0, fwk.NewStatus(fwk.Error, "enable "+Name+" under multiPoint: it cannot score without preScore")
	}
	c := begun.(*cycle)
	// A workload's new pods come together, and most nodes are as they were for the one before.
	sum := c.of(node)
	if !sum.scored || sum.pod != c.pod {
		sum.scored, sum.pod, sum.merit = true, c.pod, p.profile.Merit(sum.Assess(c.pod))
	}
	return int64(sum.merit), nil
}

// ScoreExtensions implements fwk.ScorePlugin.
func (p *Plugin) ScoreExtensions() fwk.ScoreExtensions { return p }

// NormalizeScore scores each node against the best.
func (p *Plugin) NormalizeScore(_ context.Context, state fwk.CycleState, pod *corev1.Pod, scores fwk.NodeScoreList) *fwk.Status {
	var best placement.Merit
	for _, s := range scores {
		best = max(best, placement.Merit(s.Score))
	}
	c := p.cycleOf(state, pod)
	c.scored, c.overflowing = len(scores), 0
	for i, s := range scores {
		merit := placement.Merit(s.Score)
		if merit.Overflows() {
			c.overflowing++
		}
		scores[i].Score = merit.Score(best)
	}
	return nil
}

// SignPod names all that a score depends on, so that like pods can be batched.
func (*Plugin) SignPod(_ context.Context, pod *corev1.Pod) ([]fwk.SignFragment, *fwk.Status) {
	return []fwk.SignFragment{
		{Key: "v1.Pod.Namespace", Value: pod.Namespace},
		{Key: fwk.LabelsSignerName, Value: pod.Labels},
		{Key: "v1.Pod.Spec.ForesailRequest()", Value: nodes.Request(pod)},
	}, nil
}

// loads remembers each node's Load under one View.
type loads struct {
	view   *nodes.View
	byNode map[*corev1.Node]*summed
}

// summed is a node's Load, and its merit for the last pod that it was scored for.
type summed struct {
	*placement.Load
	generation int64
	scored     bool
	pod        placement.Pod
	merit      placement.Merit
}

// of sums the node again whenever its generation has moved. The scheduler moves
// it as it reserves or unreserves a pod, so a placement counts from the very
// next cycle, long before the pod is bound or measured.
func (l *loads) of(node fwk.NodeInfo) *summed {
	if last := l.byNode[node.Node()]; last != nil && last.generation == node.GetGeneration() {
		return last
	}
	pods := make([]placement.Pod, len(node.GetPods()))
	for i, info := range node.GetPods() {
		// The scheduler has summed each pod's requests already, which is most of the work.
		request := info.CalculateResource()
		pods[i] = l.view.Pod(info.GetPod(), placement.Resources{CPU: float64(request.Non0CPU) / 1000, Memory: float64(request.Non0Mem)})
	}
	sum := &summed{Load: l.view.Load(node.Node(), pods), generation: node.GetGeneration()}
	l.byNode[node.Node()] = sum
	return sum
}
