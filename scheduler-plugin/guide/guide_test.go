package guide

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/kube"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/series"
)

const profile = "foresail-scheduler"

func newGuide(objects ...client.Object) *Guide {
	c := fake.NewClientBuilder().WithObjects(objects...).WithIndex(&corev1.Pod{}, kube.NodeField, kube.NodeOf).Build()
	return &Guide{client: c, namespace: "foresail", profiles: []string{profile}, log: slog.New(slog.DiscardHandler)}
}

func newNode(name, class, cores string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{nodes.ClassLabel: class}},
		Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cores), corev1.ResourceMemory: resource.MustParse("8Gi")}},
	}
}

func newPod(name, node string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: name, UID: types.UID(name), Annotations: map[string]string{},
			OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "web", Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{NodeName: node, SchedulerName: corev1.DefaultSchedulerName, Containers: []corev1.Container{{Name: "app"}}},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}

func newLease(age time.Duration) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "foresail", Name: LeaseName},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("a"), LeaseDurationSeconds: new(int32(600)), RenewTime: &metav1.MicroTime{Time: time.Now().Add(-age)}},
	}
}

func TestRoutingNeedsEveryCondition(t *testing.T) {
	type scene struct {
		ps    *v1alpha1.PredictiveScaler
		pod   *corev1.Pod
		lease *coordinationv1.Lease
		pause *corev1.ConfigMap
	}
	for name, spoil := range map[string]func(scene){
		"":                       func(scene) {},
		"no such profile":        func(s scene) { s.ps.Spec.SchedulerName = "other" },
		"recommending":           func(s scene) { s.ps.Spec.Mode = v1alpha1.ModeRecommend },
		"paused":                 func(s scene) { s.ps.Annotations = map[string]string{v1alpha1.PausedAnnotation: "true"} },
		"all paused":             func(s scene) { s.pause.Data[kube.SwitchKey] = "true" },
		"a scheduler of its own": func(s scene) { s.pod.Spec.SchedulerName = "gang" },
		"a node already":         func(s scene) { s.pod.Spec.NodeName = "a" },
		"no controller":          func(s scene) { s.pod.OwnerReferences = nil },
		"no lease":               func(s scene) { s.lease.Name = "other" },
		"a released lease":       func(s scene) { s.lease.Spec.HolderIdentity = new("") },
		"an old lease":           func(s scene) { *s.lease = *newLease(time.Hour) },
		"a lease from tomorrow":  func(s scene) { *s.lease = *newLease(-24 * time.Hour) },
	} {
		s := scene{
			&v1alpha1.PredictiveScaler{Spec: v1alpha1.PredictiveScalerSpec{Mode: v1alpha1.ModeAuto, Replicas: &v1alpha1.ReplicasSpec{}, SchedulerName: profile}},
			newPod("web", ""), newLease(0),
			&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "foresail", Name: kube.SwitchName}, Data: map[string]string{kube.SwitchKey: "false"}},
		}
		spoil(s)
		newGuide(s.lease, s.pause).Route(t.Context(), s.ps, s.pod)
		if routed := s.pod.Annotations[RoutedAnnotation] != ""; routed != (name == "") || routed != (s.pod.Spec.SchedulerName == profile) {
			t.Errorf("with %q, the pod goes to %s", name, s.pod.Spec.SchedulerName)
		}
	}
}

func TestOnlyRoutedPodsThatADeadSchedulerLeftAreReplaced(t *testing.T) {
	for age, want := range map[time.Duration]string{0: "[bound chosen stranded]", time.Hour: "[bound chosen]"} {
		stranded, bound, chosen := newPod("stranded", ""), newPod("bound", "a"), newPod("chosen", "")
		stranded.Spec.SchedulerName, bound.Spec.SchedulerName, chosen.Spec.SchedulerName = profile, profile, profile
		stranded.Annotations[RoutedAnnotation], bound.Annotations[RoutedAnnotation] = "true", "true"
		g := newGuide(newLease(age), stranded, bound, chosen)
		if err := g.rescue(t.Context()); err != nil {
			t.Fatal(err)
		}
		if left := describePods(t, g, func(pod corev1.Pod) string { return pod.Name }); left != want {
			t.Errorf("with a lease %s old, %s are left", age, left)
		}
	}
}

func describePods(t *testing.T, g *Guide, describe func(corev1.Pod) string) string {
	var list corev1.PodList
	if err := g.client.List(t.Context(), &list); err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, pod := range list.Items {
		all = append(all, describe(pod))
	}
	return fmt.Sprint(all)
}

func TestDeletionCosts(t *testing.T) {
	mark := func(pod *corev1.Pod) { pod.Annotations[corev1.PodDeletionCost], pod.Annotations[ownCost] = "-9", "-9" }
	for name, c := range map[string]struct {
		change func(*corev1.Pod) // the pod on the largest node
		want   string
	}{
		"the tightest nodes first":        {func(*corev1.Pod) {}, "[large: medium:-1 small:-2]"},
		"an earlier mark is taken off":    {mark, "[large: medium:-1 small:-2]"},
		"an unready pod goes in any case": {func(pod *corev1.Pod) { pod.Status.Conditions = nil }, "[large: medium: small:-1]"},
		"someone else's costs stand":      {func(pod *corev1.Pod) { pod.Annotations[corev1.PodDeletionCost] = "5" }, "[large:5 medium: small:]"},
		"only ReplicaSets heed them":      {func(pod *corev1.Pod) { pod.OwnerReferences[0].Kind = "StatefulSet" }, "[large: medium: small:]"},
	} {
		large, medium, small := newPod("large", "large"), newPod("medium", "medium"), newPod("small", "small")
		c.change(large)
		g := newGuide(large, medium, small, newNode("large", "", "8"), newNode("medium", "", "1"), newNode("small", "", "200m"))
		if err := g.BeforeScaleIn(t.Context(), &managed.Workload{Pods: []corev1.Pod{*large, *medium, *small}, Current: 3, Next: 1}); err != nil {
			t.Fatal(err)
		}
		if got := describePods(t, g, func(pod corev1.Pod) string { return pod.Name + ":" + pod.Annotations[corev1.PodDeletionCost] }); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// meter is a source that knows the cores of pods by name.
type meter struct {
	sources.Source
	cores map[string]float64
	err   error
}

func (m *meter) Latest(_ context.Context, workloads []sources.Workload, _ time.Time, _ time.Duration) (readings []sources.Reading) {
	for _, w := range workloads {
		reading := sources.Reading{Err: m.err}
		if cores, known := m.cores[w.Pods[0]]; known {
			reading.Values = map[series.Signal]float64{series.CPU: cores, series.Memory: 1}
		}
		readings = append(readings, reading)
	}
	return readings
}

func TestSurveyMeasuresPodsAndLearnsSpeedsAgainstTheCommonestClass(t *testing.T) {
	source := &meter{cores: map[string]float64{"web-1": 1, "web-2": 0.25, "other": 2}}
	machines := []corev1.Node{*newNode("pi-1", "pi", "4"), *newNode("pi-2", "pi", "4"), *newNode("rack", "rack", "16")}
	pods := []corev1.Pod{*newPod("web-1", "pi-1"), *newPod("web-2", "rack"), *newPod("other", "rack"), *newPod("unseen", "rack")}
	s, r := survey{source: source}, round{sets: replicaSets([]*managed.Workload{{Pods: pods[:2]}})}
	usage := map[string]placement.NodeUsage{}
	for range 10 {
		messages, err := s.take(t.Context(), r, machines, pods)
		if err != nil {
			t.Fatal(err)
		}
		for _, u := range messages {
			usage[u.Node] = u
		}
	}
	if rack := usage["rack"]; usage["pi-2"].Speed != 1 || math.Abs(rack.Speed-4) > 1e-9 || len(rack.Pods) != 2 || rack.Pods["shop/other"].CPU.Mean != 2 {
		t.Errorf("got %+v", usage)
	}
	source.err = errors.New("away")
	if messages, err := s.take(t.Context(), r, machines, pods); err == nil || messages != nil {
		t.Errorf("with the source away: %v, %v", messages, err)
	}
}
