package guide

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/series"
)

// round is a request for one survey.
type round struct {
	at   time.Time
	sets [][]types.UID // of pods that run the same code on equal shares of one load
}

// replicaSets leaves out StatefulSets and DaemonSets, whose pods each have work of their own.
func replicaSets(workloads []*managed.Workload) (sets [][]types.UID) {
	for _, w := range workloads {
		if !ownsReplicaSets(w) || w.RollingOut {
			continue
		}
		var set []types.UID
		for i := range w.Pods {
			if kube.Ready(&w.Pods[i]) {
				set = append(set, w.Pods[i].UID)
			}
		}
		sets = append(sets, set)
	}
	return sets
}

func ownsReplicaSets(w *managed.Workload) bool {
	return len(w.Pods) > 0 && slices.ContainsFunc(w.Pods[0].OwnerReferences, func(o metav1.OwnerReference) bool { return o.Kind == "ReplicaSet" })
}

// survey follows what every running pod uses, managed or not, and how fast each class of node is.
type survey struct {
	source sources.Source
	step   time.Duration
	gauges map[types.UID]*placement.Gauge
	speeds placement.Speeds
}

// sighting is a pod's latest measurement, once enough have been taken to believe it.
type sighting struct {
	pod   *corev1.Pod
	cores float64
	usage placement.PodUsage
}

// take returns a message for each node, or none if the source fails: the last ones then run out.
func (s *survey) take(ctx context.Context, r round, machines []corev1.Node, pods []corev1.Pod) ([]placement.NodeUsage, error) {
	sightings, err := s.sight(ctx, r.at, pods)
	if err != nil {
		return nil, err
	}
	classes := map[string]string{}
	for i := range machines {
		classes[machines[i].Name] = nodes.Class(&machines[i])
	}
	for _, set := range r.sets {
		use := map[string][]float64{}
		for _, uid := range set {
			if seen, ok := sightings[uid]; ok && classes[seen.pod.Spec.NodeName] != "" {
				class := classes[seen.pod.Spec.NodeName]
				use[class] = append(use[class], seen.cores)
			}
		}
		s.speeds.Observe(use)
	}
	speeds := s.speeds.Estimate(referenceSpeeds(machines))
	messages := map[string]placement.NodeUsage{}
	for node, class := range classes {
		messages[node] = placement.NodeUsage{
			Version: placement.Version, Node: node, Issued: time.Now(), Speed: speeds[class], Pods: map[string]placement.PodUsage{},
		}
	}
	for _, seen := range sightings {
		if message, ok := messages[seen.pod.Spec.NodeName]; ok {
			message.Pods[nodes.UsageKey(seen.pod)] = seen.usage
		}
	}
	return slices.Collect(maps.Values(messages)), nil
}

func (s *survey) sight(ctx context.Context, at time.Time, all []corev1.Pod) (map[types.UID]sighting, error) {
	var pods []*corev1.Pod
	var each []sources.Workload
	for i := range all {
		if pod := &all[i]; pod.Status.Phase == corev1.PodRunning {
			pods = append(pods, pod)
			each = append(each, sources.Pod(pod.Namespace, pod.Name))
		}
	}
	gauges, sightings := map[types.UID]*placement.Gauge{}, map[types.UID]sighting{}
	var err error
	for i, reading := range s.source.Latest(ctx, each, at, s.step) {
		pod := pods[i]
		gauge := cmp.Or(s.gauges[pod.UID], new(placement.Gauge))
		gauges[pod.UID], err = gauge, cmp.Or(err, reading.Err)
		used := placement.Resources{CPU: reading.Value(series.CPU), Memory: reading.Value(series.Memory)}
		if !series.Present(used.CPU + used.Memory) {
			continue
		}
		gauge.Observe(used)
		if usage, known := gauge.Usage(); known {
			sightings[pod.UID] = sighting{pod, used.CPU, usage}
		}
	}
	s.gauges = gauges
	return sightings, err
}

// referenceSpeeds returns the labelled speed of each class that has one. With no
// label anywhere, the commonest class stands for speed 1.
func referenceSpeeds(machines []corev1.Node) map[string]float64 {
	labelled, counts := map[string][]float64{}, map[string]int{}
	for i := range machines {
		class := nodes.Class(&machines[i])
		counts[class]++
		if speed := nodes.LabelledSpeed(&machines[i]); speed > 0 {
			labelled[class] = append(labelled[class], speed)
		}
	}
	known := map[string]float64{}
	for class, speeds := range labelled {
		known[class] = placement.MeanSpeed(speeds)
	}
	if len(known) == 0 && len(counts) > 0 {
		known[slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })] = 1
	}
	return known
}
