package scaler

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/rules"
)

// checkNeeds refuses a policy that needs what this spec does not have measured.
func (t *turn) checkNeeds(policy replicas.Policy) error {
	measured := []rules.Measure{rules.CPU, rules.Memory, rules.Nodes}
	if load := t.ps.Spec.Load; load != nil && load.Preset != "" {
		measured = append(measured, rules.Latency, rules.Errors)
	}
	if err := replicas.CheckNeeds(policy, measured...); err != nil {
		return fmt.Errorf("%w, which comes with spec.load.preset", err)
	}
	return nil
}

// nodeSurvey is what pods request on each node. It is taken once a period, and only if a policy asks.
type nodeSurvey struct {
	mu      sync.Mutex
	at      time.Time
	nodes   map[string]rules.Resources
	cluster rules.Resources
}

// surveyNodes returns nil unless the policy looks at nodes and they can be read.
func (t *turn) surveyNodes(ctx context.Context) *replicas.Nodes {
	if choice := t.ps.Spec.Policy; choice == nil || choice.Name != replicas.RulesPolicy || !t.newStep {
		return nil
	}
	s := &t.nodeRequests
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.at.Equal(t.at) {
		if err := s.take(ctx, t.client); err != nil {
			t.log.Warn("cannot read the nodes", "error", err)
			return nil
		}
		s.at = t.at
	}
	found := &replicas.Nodes{Cluster: s.cluster}
	fuller := func(a, b rules.Amount) rules.Amount {
		if a.Limit == 0 || b.Used*a.Limit > a.Used*b.Limit {
			return b
		}
		return a
	}
	for i := range t.target.pods {
		node := s.nodes[t.target.pods[i].Spec.NodeName]
		found.Fullest = rules.Resources{CPU: fuller(found.Fullest.CPU, node.CPU), Memory: fuller(found.Fullest.Memory, node.Memory)}
	}
	return found
}

func (s *nodeSurvey) take(ctx context.Context, c client.Reader) error {
	var list corev1.NodeList
	if err := c.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	s.nodes, s.cluster = map[string]rules.Resources{}, rules.Resources{}
	// The node without a name holds the pods that wait for one.
	for _, node := range append(list.Items, corev1.Node{}) {
		pods, err := kube.PodsOn(ctx, c, node.Name)
		if err != nil {
			return err
		}
		var r rules.Resources
		r.CPU.Limit, r.Memory.Limit = node.Status.Allocatable.Cpu().AsApproximateFloat64(), node.Status.Allocatable.Memory().AsApproximateFloat64()
		for _, pod := range pods {
			// One that fits nowhere must not hold up every other workload.
			if !kube.Unschedulable(pod) {
				requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
				r.CPU.Used += requests.Cpu().AsApproximateFloat64()
				r.Memory.Used += requests.Memory().AsApproximateFloat64()
			}
		}
		if node.Name != "" {
			s.nodes[node.Name] = r
		}
		if !node.Spec.Unschedulable {
			s.cluster.CPU.Used, s.cluster.CPU.Limit = s.cluster.CPU.Used+r.CPU.Used, s.cluster.CPU.Limit+r.CPU.Limit
			s.cluster.Memory.Used, s.cluster.Memory.Limit = s.cluster.Memory.Used+r.Memory.Used, s.cluster.Memory.Limit+r.Memory.Limit
		}
	}
	return nil
}

// memoryFloor returns the part of the policy's limit for a pod that falls to its first container.
func (t *turn) memoryFloor() float64 {
	floor, first := t.verdict.Policy.MemoryLimit, true
	for c := range t.target.containers() {
		if !first {
			floor -= c.Resources.Limits.Memory().AsApproximateFloat64()
		}
		first = false
	}
	return max(0, floor)
}
