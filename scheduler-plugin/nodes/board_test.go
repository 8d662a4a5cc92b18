package nodes

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scorer/placement"
)

var noon = time.Date(2026, time.March, 3, 12, 0, 0, 0, time.UTC)

func boardWith(t *testing.T, selector string) *Board {
	t.Helper()
	f := placement.Workload{Namespace: "shop", Name: "web", Selector: selector, MemoryRequest: 900}.Forecast(noon)
	f.CPU = placement.Band{Mean: []float32{2}, Deviation: []float32{0}}
	b := new(Board)
	if err := b.PutForecast(f); err != nil {
		t.Fatal(err)
	}
	err := b.PutUsage(placement.NodeUsage{Version: placement.Version, Node: "edge", Issued: noon, Speed: 0.5, Pods: map[string]placement.PodUsage{
		"shop/one": {CPU: placement.Level{Mean: 3}, Memory: placement.Level{Mean: 300}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func use(v *View, namespace, name string, labels map[string]string) placement.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels}, Spec: corev1.PodSpec{NodeName: "edge"}}
	return v.Pod(pod, placement.Resources{CPU: 1, Memory: 100})
}

var web = map[string]string{"app": "web", "tier": "front"}

func TestAPodCountsByForecastThenMeasurementThenRequest(t *testing.T) {
	v := boardWith(t, "app=web").View(noon)
	if p := use(v, "shop", "one", web); p.CPU.Curve == nil || p.Memory.Curve != nil || p.Memory.Level.Mean != 300 || p.Claim != 900 {
		t.Errorf("a managed pod with no forecast of memory: %+v", p)
	}
	if p := use(v, "shop", "one", nil); p.CPU.Curve != nil || p.CPU.Level.Mean != 3 || p.Claim != 100 {
		t.Errorf("a measured pod: %+v", p)
	}
	if p := use(v, "other", "one", web); p.CPU.Curve != nil || p.CPU.Level.Mean != 1 {
		t.Errorf("a like pod of another namespace: %+v", p)
	}
}

func TestSelectors(t *testing.T) {
	for selector, want := range map[string]bool{"app=web,tier=front": true, "app in (web,api)": true, "tier": true, "app=web,tier=back": false, "app!=web": false} {
		if got := use(boardWith(t, selector).View(noon), "shop", "two", web).CPU.Curve != nil; got != want {
			t.Errorf("%s selects the pod: %t", selector, got)
		}
	}
}

func TestStaleMessagesGiveWayToRequests(t *testing.T) {
	for _, now := range []time.Time{noon.Add(MaxAge + time.Minute), noon.Add(-MaxAge - time.Minute)} {
		b := boardWith(t, "app=web")
		b.View(noon)
		v := b.View(now)
		if p := use(v, "shop", "one", web); p.CPU.Curve != nil || p.CPU.Level.Mean != 1 || v.Forecasts+v.MeasuredNodes != 0 {
			t.Errorf("at %s: %+v", now, p)
		}
	}
}

func TestABadMessageLeavesTheLastAndARemovalDoesNot(t *testing.T) {
	b := boardWith(t, "app=web")
	if err := b.PutForecast(placement.Workload{Namespace: "shop", Name: "web", Selector: "app in ("}.Forecast(noon)); err == nil {
		t.Error("took a selector that does not parse")
	}
	if b.View(noon).Forecasts != 1 {
		t.Error("lost the good forecast")
	}
	b.DeleteForecast(types.NamespacedName{Namespace: "shop", Name: "web"})
	if b.View(noon.Add(leastViewAge)).Forecasts != 0 {
		t.Error("kept the removed forecast")
	}
}

func TestSpeedIsLabelledThenLearnedThenOne(t *testing.T) {
	v := boardWith(t, "app=web").View(noon)
	for _, c := range []struct {
		name, label string
		want        float64
	}{{"edge", "1.5", 1.5}, {"edge", "", 0.5}, {"edge", "NaN", 0.5}, {"edge", "0", 0.5}, {"new", "fast", 1}} {
		if got := v.Speed(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: c.name, Labels: map[string]string{SpeedLabel: c.label}}}); got != c.want {
			t.Errorf("%+v: got %g", c, got)
		}
	}
}

func TestClass(t *testing.T) {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelInstanceTypeStable: "k3s", corev1.LabelArchStable: "arm64"}},
		Status:     corev1.NodeStatus{Capacity: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4")}},
	}
	if got := Class(node); got != "k3s-arm64-4cpu" {
		t.Errorf("got %s", got)
	}
	if node.Labels[ClassLabel] = "pi"; Class(node) != "pi" {
		t.Errorf("got %s for a labelled node", Class(node))
	}
}
