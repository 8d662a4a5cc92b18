package resize

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/foresail-dev/foresail/artifacts/feed"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

const mi = 1 << 20

// rig is one pod whose resizes are recorded, and never applied. What needs a real API server is in test/e2e/memory.
type rig struct {
	*testing.T
	memory  *Memory
	sizer   *Sizer
	w       managed.Workload
	asked   []sizing.Size
	refusal error
}

func newRig(t *testing.T, mode v1alpha1.Mode) *rig {
	models, err := feed.Open(t.Context(), feed.Options{Site: workload.DefaultSite, Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	start := time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	pod := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "shop-0", UID: "1"},
		Spec:       corev1.PodSpec{NodeName: "a", Containers: []corev1.Container{{Name: "app"}}},
	}
	setSizes(&pod, map[string]sizing.Size{"app": {Request: 256 * mi, Limit: 512 * mi}})
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name: "app", Ready: true, Resources: &pod.Spec.Containers[0].Resources,
		State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(start.Add(-time.Hour))}},
	}}
	r := &rig{T: t, w: managed.Workload{
		Scaler: &v1alpha1.PredictiveScaler{Spec: v1alpha1.PredictiveScalerSpec{Memory: &v1alpha1.MemorySpec{}}},
		Key:    workload.Key{Site: workload.DefaultSite, Namespace: "shop", Name: "shop"}, Time: start, Step: time.Minute, NewStep: true,
		MemoryMode: mode, Pods: []corev1.Pod{pod}, Current: 1, Next: 1, Announce: func(_, _, _, _ string) {},
	}}
	c := fake.NewClientBuilder().WithObjects(pod.DeepCopy()).WithInterceptorFuncs(interceptor.Funcs{
		SubResourcePatch: func(_ context.Context, _ client.Client, _ string, resized client.Object, _ client.Patch, _ ...client.SubResourcePatchOption) error {
			r.asked = append(r.asked, sizeOf(resized.(*corev1.Pod).Spec.Containers[0].Resources))
			return r.refusal
		},
	}).Build()
	r.memory = &Memory{client: c, feed: models, log: slog.New(slog.DiscardHandler)}
	r.sizer = r.memory.NewSizer(nil)
	return r
}

func (r *rig) step(mebibytes float64) Sized {
	r.w.Time = r.w.Time.Add(r.w.Step)
	r.w.Reading.Memory = []sources.Usage{{Pod: "shop-0", Container: "app", Value: mebibytes * mi}}
	sized := r.sizer.Size(r.Context(), &r.w)
	r.w.Scaler.Status.Memory = sized.Status
	return sized
}

func (r *rig) kill(ago time.Duration) {
	r.w.Pods[0].Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		Reason: "OOMKilled", FinishedAt: metav1.NewTime(r.w.Time.Add(-ago)),
	}
}

func (r *rig) restart() {
	state, err := r.sizer.State()
	if err != nil {
		r.Fatal(err)
	}
	r.sizer = r.memory.NewSizer(state)
}

func TestAKillCountsOnceOverARestartAndHoldsTheReplicas(t *testing.T) {
	r := newRig(t, v1alpha1.ModeRecommend)
	r.step(200)
	r.kill(0)
	first := r.step(200)
	r.restart()
	second := r.step(200)
	if first.Actual.Kills != 1 || first.Foresail.Kills != 1 || second.Actual.Kills != 0 || !second.HoldReplicas {
		t.Errorf("got %+v, then %+v", first, second)
	}
	if before, after := first.Status.Containers[0].Limit, second.Status.Containers[0].Limit; before.Value() <= 512*mi || !after.Equal(*before) {
		t.Errorf("the limit was %s, and is %s after the restart", before, after)
	}
	r.kill(0)
	if third := r.step(200); third.Actual.Kills != 1 || third.Foresail.Kills != 0 || len(r.asked) > 0 {
		t.Errorf("a kill that the recommendation would have spared gave %+v and resizes %v", third, r.asked)
	}
}

func TestAKillOfLongAgoIsNotAnswered(t *testing.T) {
	r := newRig(t, v1alpha1.ModeAuto)
	r.kill(48 * time.Hour)
	if sized := r.step(200); sized.Actual.Kills != 0 || len(r.asked) > 0 {
		t.Errorf("got %+v and resizes %v", sized, r.asked)
	}
}

func TestDamagedStateKeepsWhatThePodsHave(t *testing.T) {
	r := newRig(t, v1alpha1.ModeAuto)
	r.sizer = r.memory.NewSizer([]byte("damaged"))
	if sized := r.step(100); sized.Problem != nil || len(r.asked) > 0 {
		t.Errorf("got %+v and resizes %v", sized, r.asked)
	}
}

func TestARefusedResizeIsTriedWithTheLimitAloneAndThenLeftForAWhile(t *testing.T) {
	r := newRig(t, v1alpha1.ModeAuto)
	r.refusal = apierrors.NewForbidden(corev1.Resource("pods"), "shop-0", errors.New("by a policy"))
	for range retrySteps {
		if sized := r.step(500); sized.Problem == nil || sized.Problem.Reason != v1alpha1.ReasonResizeRefused {
			t.Fatalf("got %+v", sized)
		}
	}
	if len(r.asked) != 2 || r.asked[0].Request < 500*mi || r.asked[1] != (sizing.Size{Request: 256 * mi, Limit: r.asked[0].Limit}) {
		t.Fatalf("asked for %v", r.asked)
	}
	r.refusal = nil
	r.step(500)
	if r.step(500); !slices.Contains(r.asked[2:], r.asked[0]) {
		t.Errorf("never asked again: %v", r.asked)
	}
}

func TestAScaleInWaitsForTheMemoryThatItNeeds(t *testing.T) {
	r := newRig(t, v1alpha1.ModeAuto)
	second := *r.w.Pods[0].DeepCopy()
	second.Name, second.UID = "shop-1", "2"
	r.w.Pods, r.w.Current, r.w.Next = append(r.w.Pods, second), 2, 2
	carry := func(load float64) Sized {
		r.w.Reading.Values = map[series.Signal]float64{series.Load: load}
		return r.step(100 + load)
	}
	for i := range 40 {
		if carry(float64(200 + i%10*5)).HoldReplicas {
			t.Fatal("held with no scale-in ahead")
		}
	}
	r.w.Next = 1
	if sized := carry(240); !sized.HoldReplicas || r.asked[len(r.asked)-1].Limit < 1.2*580*mi {
		t.Errorf("got %+v, and asked for %v", sized, r.asked[len(r.asked)-1])
	}
}

func TestAnUnknownPolicyIsReportedAndStopsTheWebhook(t *testing.T) {
	r := newRig(t, v1alpha1.ModeAuto)
	r.w.Scaler.Spec.Memory.Policy = &v1alpha1.Choice{Name: "nonesuch"}
	if sized := r.step(500); sized.Problem == nil || sized.Problem.Reason != v1alpha1.ReasonInvalidSpec || sized.Status.Mode.Writes() || len(r.asked) > 0 {
		t.Errorf("got %+v and resizes %v", sized, r.asked)
	}
}

func TestAClassKeepsItsSizeWhileItsOnlyPodIsReplaced(t *testing.T) {
	r := newRig(t, v1alpha1.ModeRecommend)
	r.w.Scaler.Spec.TargetRef.Kind = "DaemonSet"
	second := *r.w.Pods[0].DeepCopy()
	second.Name, second.UID, second.Spec.NodeName = "shop-1", "2", "b"
	r.w.Pods = append(r.w.Pods, second)
	node := func(name string) *corev1.Node {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{nodes.ClassLabel: name}}}
	}
	if err := errors.Join(r.memory.client.Create(t.Context(), node("a")), r.memory.client.Create(t.Context(), node("b"))); err != nil {
		t.Fatal(err)
	}
	grown := r.step(700).Status.Containers[0]
	r.w.Pods = r.w.Pods[1:]
	if got := r.step(0).Status.Containers; len(got) != 2 || got[0].NodeClass != "a" || !got[0].Limit.Equal(*grown.Limit) || grown.Limit.Value() < 700*mi {
		t.Errorf("without its pod: %+v", got)
	}
	if err := r.memory.client.Delete(t.Context(), node("a")); err != nil {
		t.Fatal(err)
	}
	if got := r.step(0).Status.Containers; len(got) != 1 {
		t.Errorf("without its node: %+v", got)
	}
}

func TestQuotaScopes(t *testing.T) {
	priority := func(operator corev1.ScopeSelectorOperator) *corev1.ScopeSelector {
		return &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{
			{ScopeName: corev1.ResourceQuotaScopePriorityClass, Operator: operator, Values: []string{"high"}},
		}}
	}
	for _, c := range []struct {
		spec corev1.ResourceQuotaSpec
		want bool
	}{
		{corev1.ResourceQuotaSpec{}, true},
		{corev1.ResourceQuotaSpec{Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeTerminating}}, false},
		{corev1.ResourceQuotaSpec{Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeNotTerminating}}, true},
		{corev1.ResourceQuotaSpec{ScopeSelector: priority(corev1.ScopeSelectorOpIn)}, false},
		{corev1.ResourceQuotaSpec{ScopeSelector: priority(corev1.ScopeSelectorOpNotIn)}, true},
	} {
		if got := counts(&corev1.ResourceQuota{Spec: c.spec}, &corev1.Pod{}); got != c.want {
			t.Errorf("%v: got %t", c.spec, got)
		}
	}
}
