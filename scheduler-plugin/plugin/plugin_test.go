package plugin

import (
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scorer/placement"
)

func TestArgs(t *testing.T) {
	if got, err := decodeArgs(nil); err != nil || got.Strategy != placement.Spread {
		t.Errorf("no args: %+v, %v", got, err)
	}
	got, err := decodeArgs(&runtime.Unknown{Raw: []byte(`{"strategy":"Pack","maxRisk":0.05}`)})
	if err != nil || got != (placement.Profile{Strategy: placement.Pack, MaxRisk: 0.05}) {
		t.Errorf("pack: %+v, %v", got, err)
	}
	for text, wants := range map[string][]string{
		`{"strategy":"Pack","maxrisk":0.1}`:     {`unknown field "maxrisk"`},
		`{"strategy":"pack","maxRisk":5}`:       {"args.strategy", `"Spread", "Pack"`, "args.maxRisk", "at most 0.5"},
		`{"strategy":"Pack","maxRisk":0}`:       {"above 0"},
		`{"maxRisk":0.1}`:                       {"only the strategy Pack"},
		`{"strategy":"Pack","maxRisk":"1%"}`:    {"maxRisk"},
		`{"strategy":"Pack","strategy":"Pack"}`: {"duplicate"},
	} {
		_, err := decodeArgs(&runtime.Unknown{Raw: []byte(text)})
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", text, err, want)
			}
		}
	}
}

func sized(cpu string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(cpu + "Gi")}
}

func newPod(app, cpu string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: app, UID: types.UID(app), Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: sized(cpu)}}}},
	}
}

func newNode(name string, pods ...*corev1.Pod) *framework.NodeInfo {
	info := framework.NewNodeInfo(pods...)
	info.SetNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Allocatable: sized("8")}})
	return info
}

func scores(t *testing.T, p *Plugin, pod *corev1.Pod, infos ...fwk.NodeInfo) (list fwk.NodeScoreList) {
	t.Helper()
	state := framework.NewCycleState()
	statuses := []*fwk.Status{p.PreScore(t.Context(), state, pod, infos)}
	for _, info := range infos {
		score, status := p.Score(t.Context(), state, pod, info)
		list, statuses = append(list, fwk.NodeScore{Name: info.Node().Name, Score: score}), append(statuses, status)
	}
	for _, status := range append(statuses, p.NormalizeScore(t.Context(), state, pod, list)) {
		if !status.IsSuccess() {
			t.Fatal(status)
		}
	}
	return list
}

func TestScoresFollowForecastsPlacementsAndTime(t *testing.T) {
	var board nodes.Board
	now := time.Date(2026, time.March, 3, 12, 0, 0, 0, time.UTC)
	p, err := New(nil, nil, &board, func() time.Time { return now })
	if err != nil {
		t.Fatal(err)
	}
	idle, busy := newNode("idle", newPod("batch", "1")), newNode("busy", newPod("web", "3"))
	expect := func(when string, winner int) fwk.NodeScoreList {
		t.Helper()
		list := scores(t, p, newPod("incoming", "1"), idle, busy)
		if list[winner].Score != fwk.MaxScore || list[1-winner].Score >= fwk.MaxScore {
			t.Errorf("%s: %v", when, list)
		}
		return list
	}
	expect("with no forecast", 0)

	reserved := newPod("reserved", "4")
	idle.AddPod(reserved)
	expect("with a pod reserved", 1)
	if err := idle.RemovePod(klog.Background(), reserved); err != nil {
		t.Fatal(err)
	}
	expect("with it unreserved", 0)

	f := placement.Workload{Namespace: "shop", Name: "batch", Selector: "app=batch"}.Forecast(now)
	f.CPU = placement.Band{Mean: []float32{0, 0, 0, 0, 8, 0}, Deviation: make([]float32, 6)}
	if err := board.PutForecast(f); err != nil {
		t.Fatal(err)
	}
	now = now.Add(time.Second)
	if list := expect("with a peak in two hours", 1); list[0].Score != 0 {
		t.Errorf("a node that will overflow scores %d", list[0].Score)
	}
	now = now.Add(nodes.MaxAge)
	expect("with the forecast stale", 0)
}

func TestAPodIsNotScoredAsTheOneBeforeIt(t *testing.T) {
	p, err := New(nil, nil, new(nodes.Board), func() time.Time { return time.Time{} })
	if err != nil {
		t.Fatal(err)
	}
	idle, busy := newNode("idle"), newNode("busy", newPod("web", "3"))
	for _, cpu := range []string{"1", "1", "6", "6", "1"} {
		if got := scores(t, p, newPod("incoming", cpu), idle, busy)[1].Score; (got == 0) != (cpu == "6") {
			t.Errorf("for a pod of %s cores, a node with 5 to spare scores %d", cpu, got)
		}
	}
}

func TestOnlyLikePodsAreBatched(t *testing.T) {
	sign := func(pod *corev1.Pod) []fwk.SignFragment {
		fragments, _ := new(Plugin).SignPod(t.Context(), pod)
		return fragments
	}
	model, sibling, stranger := newPod("web", "1"), newPod("web", "1"), newPod("web", "1")
	sibling.Name, stranger.Namespace = "web-2", "other"
	for pod, want := range map[*corev1.Pod]bool{sibling: true, stranger: false, newPod("api", "1"): false, newPod("web", "2"): false} {
		if got := reflect.DeepEqual(sign(model), sign(pod)); got != want {
			t.Errorf("%v signs alike: %t", sign(pod), got)
		}
	}
}
