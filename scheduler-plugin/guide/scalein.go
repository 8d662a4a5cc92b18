package guide

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
)

const (
	// ownCost repeats a deletion cost that Foresail set, to tell it from anyone else's.
	ownCost = "foresail.dev/deletion-cost"
	// parallelPatches keeps a large scale-in from holding up the scaler's period.
	parallelPatches = 8
)

// BeforeScaleIn gives the pods that should go the lowest deletion costs. It
// leaves alone a workload on which someone else sets them.
func (g *Guide) BeforeScaleIn(ctx context.Context, w *managed.Workload) error {
	if !ownsReplicaSets(w) || w.Next == 0 {
		return nil
	}
	for i := range w.Pods {
		if notes := w.Pods[i].Annotations; notes[corev1.PodDeletionCost] != notes[ownCost] {
			return nil
		}
	}
	costs, err := g.deletionCosts(ctx, w)
	if err != nil {
		return err
	}
	var patches errgroup.Group
	patches.SetLimit(parallelPatches)
	for i := range w.Pods {
		if pod := &w.Pods[i]; pod.Annotations[ownCost] != costs[pod.Name] {
			patches.Go(func() error { return g.setCost(ctx, pod, costs[pod.Name]) })
		}
	}
	return patches.Wait()
}

// deletionCosts chooses among the ready pods: a ReplicaSet removes the others first, whatever they cost.
func (g *Guide) deletionCosts(ctx context.Context, w *managed.Workload) (map[string]string, error) {
	view := g.board.View(time.Now())
	use := func(pod *corev1.Pod) placement.Pod { return view.Pod(pod, nodes.Request(pod)) }
	loads := map[string]*placement.Load{}
	var names []string
	var replicas []placement.Replica
	for i := range w.Pods {
		pod := &w.Pods[i]
		node := kube.NodeNamed(ctx, g.client, pod.Spec.NodeName)
		if node == nil || !kube.Ready(pod) {
			continue
		}
		if loads[node.Name] == nil {
			pods, err := kube.PodsOn(ctx, g.client, node.Name)
			if err != nil {
				return nil, err
			}
			residents := make([]placement.Pod, len(pods))
			for n, resident := range pods {
				residents[n] = use(resident)
			}
			loads[node.Name] = view.Load(node, residents)
		}
		names = append(names, pod.Name)
		replicas = append(replicas, placement.Replica{Pod: use(pod), Load: loads[node.Name], Zone: node.Labels[corev1.LabelTopologyZone]})
	}
	order := placement.Removals(replicas, len(replicas)-w.Next)
	costs := map[string]string{}
	for rank, i := range order {
		costs[names[i]] = strconv.Itoa(rank - len(order))
	}
	return costs, nil
}

// setCost removes the cost if it is empty.
func (g *Guide) setCost(ctx context.Context, pod *corev1.Pod, cost string) error {
	value := "null"
	if cost != "" {
		value = strconv.Quote(cost)
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s,%q:%[2]s}}}`, corev1.PodDeletionCost, value, ownCost)
	named := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	return client.IgnoreNotFound(g.client.Patch(ctx, named, client.RawPatch(types.MergePatchType, patch)))
}
