package scaler

import (
	"context"
	"errors"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

func newScaler(name string, age time.Duration, mode v1alpha1.Mode) *v1alpha1.PredictiveScaler {
	return &v1alpha1.PredictiveScaler{
		ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(noon.Add(-age))},
		Spec: v1alpha1.PredictiveScalerSpec{
			TargetRef: v1alpha1.TargetRef{Kind: "Deployment", Name: "shop"}, Mode: mode,
			Replicas: &v1alpha1.ReplicasSpec{Max: 9}, Memory: &v1alpha1.MemorySpec{},
		},
	}
}

func wantModes(t *testing.T, r *rivals, ps *v1alpha1.PredictiveScaler, display, reason string) {
	t.Helper()
	m, got := r.modes(ps, false), ""
	if m.limited != nil {
		got = m.limited.Reason
	}
	if m.display(&ps.Spec) != display || got != reason {
		t.Errorf("%s: got %s for %q, want %s for %q", ps.Name, m.display(&ps.Spec), got, display, reason)
	}
}

func TestTheOldestThatAsksToWriteOwnsTheTarget(t *testing.T) {
	watcher, first, second := newScaler("watcher", 3*time.Hour, ""), newScaler("z", 2*time.Hour, "Auto"), newScaler("a", time.Hour, "Auto")
	var r rivals
	r.rank([]*v1alpha1.PredictiveScaler{second, watcher, first})
	wantModes(t, &r, watcher, "Recommend", v1alpha1.ReasonRecommendOnly)
	wantModes(t, &r, first, "Auto", "")
	wantModes(t, &r, second, "Recommend", v1alpha1.ReasonDuplicateScaler)

	first.Annotations = map[string]string{v1alpha1.PausedAnnotation: "ture"}
	r.rank([]*v1alpha1.PredictiveScaler{second, first})
	wantModes(t, &r, first, "Paused", v1alpha1.ReasonPaused)
	wantModes(t, &r, second, "Recommend", v1alpha1.ReasonDuplicateScaler)
}

func TestRequestsMustNotMoveAnHPAsSignal(t *testing.T) {
	ps, hpa := newScaler("shop", 0, "Auto"), &autoscalingv2.HorizontalPodAutoscaler{}
	r := rivals{hpas: map[targetKey]*autoscalingv2.HorizontalPodAutoscaler{targetKeyOf(ps): hpa}}
	wantModes(t, &r, ps, "Recommend/Auto", v1alpha1.ReasonOwnedByHPA)
	ps.Spec.Replicas.Driver = v1alpha1.DriverKEDA
	wantModes(t, &r, ps, "Auto", "")
	hpa.Spec.Metrics = []autoscalingv2.MetricSpec{{Resource: &autoscalingv2.ResourceMetricSource{
		Name: "memory", Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType},
	}}}
	wantModes(t, &r, ps, "Auto/Recommend", v1alpha1.ReasonOwnedByHPA)
}

func TestMemoryIsLeftAloneUntilVPAsHaveBeenListed(t *testing.T) {
	var r rivals
	ps, away := newScaler("shop", 0, "Auto"), true
	c := fake.NewClientBuilder().WithInterceptorFuncs(interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			if away {
				return errors.New("forbidden")
			}
			return nil
		},
	}).Build()
	_ = r.listVPAs(t.Context(), c)
	wantModes(t, &r, ps, "Auto/Recommend", v1alpha1.ReasonOwnedByVPA)
	for _, away = range []bool{false, true} { // the last list outlasts a failure
		_ = r.listVPAs(t.Context(), c)
		wantModes(t, &r, ps, "Auto", "")
	}
}

func TestWhichVPAsSetMemory(t *testing.T) {
	for policies, want := range map[string]bool{
		`[]`: true,
		`[{containerName: "*", controlledResources: [cpu]}]`:        false,
		`[{containerName: app, controlledResources: [cpu]}]`:        true,
		`[{containerName: "*", mode: "Off"}, {containerName: app}]`: true,
	} {
		var vpa unstructured.Unstructured
		if err := yaml.Unmarshal([]byte("spec: {resourcePolicy: {containerPolicies: "+policies+"}}"), &vpa.Object); err != nil {
			t.Fatal(err)
		}
		if sets(vpa, "memory") != want {
			t.Errorf("%s: want %t", policies, want)
		}
	}
}
