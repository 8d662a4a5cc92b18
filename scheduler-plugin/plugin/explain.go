package plugin

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/util"

	"github.com/foresail-dev/foresail/scorer/placement"
)

// Annotation says, on a bound pod, why it went where it did.
const Annotation = "foresail.dev/placement"

const explanationKey fwk.StateKey = Annotation

type explanation string

func (e explanation) Clone() fwk.StateData { return e }

// Reserve notes how the chosen node is expected to fare, while the snapshot is still this cycle's.
func (p *Plugin) Reserve(_ context.Context, state fwk.CycleState, pod *corev1.Pod, nodeName string) *fwk.Status {
	if node, err := p.handle.SnapshotSharedLister().NodeInfos().Get(nodeName); err == nil {
		c := p.cycleOf(state, pod)
		state.Write(explanationKey, p.explain(c, c.of(node).Assess(c.pod)))
	}
	return nil
}

// Unreserve has nothing to undo: the scheduler takes the pod off the node, and with that out of its Load.
func (*Plugin) Unreserve(context.Context, fwk.CycleState, *corev1.Pod, string) {}

// Bind binds as the stock plugin does, but with the explanation. The API server
// copies a binding's annotations to the pod, so it costs no further write.
func (p *Plugin) Bind(ctx context.Context, state fwk.CycleState, pod *corev1.Pod, nodeName string) *fwk.Status {
	binding := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
	}
	if why, err := state.Read(explanationKey); err == nil {
		binding.Annotations = map[string]string{Annotation: string(why.(explanation))}
	}
	return fwk.AsStatus(util.BindPod(ctx, p.handle.ClientSet(), binding))
}

func (p *Plugin) explain(c *cycle, a placement.Assessment) explanation {
	basis, choice := "its requests", "the only node that fits"
	if c.pod.CPU.Curve != nil || c.pod.Memory.Curve != nil {
		basis = "its forecast"
	}
	if c.scored > 0 {
		choice = fmt.Sprintf("chosen from %d nodes, of which %d would overflow", c.scored, c.overflowing)
	}
	return explanation(fmt.Sprintf("%s: %s. With this pod, counted by %s, CPU peaks at %s and memory at %s; the risk of overload is %.2f%%.",
		strings.ToLower(string(p.profile.Strategy)), choice, basis, p.peak(a.CPU), p.peak(a.Memory), 100*a.Risk()))
}

func (p *Plugin) peak(s placement.Strain) string {
	when := "now"
	if s.PeakSlot > 0 {
		when = p.now().Truncate(placement.SlotWidth).Add(time.Duration(s.PeakSlot) * placement.SlotWidth).UTC().Format("15:04 MST")
	}
	return fmt.Sprintf("%.0f%% (%s)", 100*s.Peak, when)
}
