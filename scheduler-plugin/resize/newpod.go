package resize

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

// NewPod gives a pod that is being created the sizes in the status of ps, as far as its namespace and the nodes allow.
func NewPod(ctx context.Context, c client.Reader, ps *v1alpha1.PredictiveScaler, pod *corev1.Pod) error {
	// The spec may have changed since the status was written.
	mode, status := ps.Spec.MemoryMode(), ps.Status.Memory
	if status == nil || !status.Mode.Writes() || !mode.Writes() || unsizable(pod) != nil {
		return nil
	}
	// The quota does not count this pod yet, nor the others that are on their way, and one more must fit after them.
	coming := 1
	if replicas := ps.Status.Replicas; replicas != nil {
		coming = max(coming, int(max(replicas.Current, replicas.Wanted)-replicas.Ready))
	}
	around, err := survey(ctx, c, ps.Spec.Memory, ps.Namespace, pod, coming+1)
	if err != nil {
		return err
	}
	node := kube.NodeNamed(ctx, c, pod.Spec.NodeName)
	if node == nil {
		node = largest(nodesFor(ctx, c, pod)) // a DaemonSet's pod selects just its own
	}
	room, class := around.room(podSize(pod), allocatable(node)), classOf(ps, node)
	sizes := map[string]sizing.Size{}
	for one := range containersOf(pod, nil) {
		i := slices.IndexFunc(status.Containers, func(s v1alpha1.ContainerStatus) bool { return s.Name == one.Name && s.NodeClass == class })
		if i < 0 || ps.Spec.Memory.Rule(one.Name).Skip {
			continue
		}
		wanted := status.Containers[i]
		fit := room.fit(one, sizing.Container{
			Want:        sizing.Want{Size: sizing.Size{Request: amount(wanted.Request), Limit: amount(wanted.Limit)}, Unsure: wanted.Provisional},
			Heap:        one.heap(),
			KeepRequest: mode == v1alpha1.ModeUpOnly,
			// Sampling can miss the peak of a start, so a pod starts with its template's limit and is
			// lowered later. One that cannot be lowered later goes by the starts that were measured.
			KeepLimit: mode == v1alpha1.ModeUpOnly || !one.restartsOnResize() || wanted.StartupPeak == nil || wanted.Limit == nil,
		})
		if fit.Size != one.current {
			sizes[one.Name] = fit.Size
		}
	}
	if len(sizes) > 0 {
		recordOriginals(pod)
		setSizes(pod, sizes)
	}
	return nil
}
