//go:build e2e

package placement_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scheduler-plugin/plugin"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

// scene is an area in which the test plays the scaler.
type scene struct {
	area
	forecasts *bus.Board[placement.Forecast]
	usage     *bus.Board[placement.NodeUsage]
}

// forecast says that each pod of the app uses these cores, hour by hour.
func (s scene) forecast(app string, age time.Duration, cores ...float32) {
	f := placement.Workload{Namespace: s.namespace, Name: app, Selector: "app=" + app}.Forecast(time.Now().Add(-age))
	f.StepSeconds, f.CPU = 3600, placement.Band{Mean: cores, Deviation: make([]float32, len(cores))}
	s.forecasts.Post(s.namespace+"/"+app, f)
}

func (s scene) measured(node string, age time.Duration, pod *corev1.Pod, cores float32) {
	s.usage.Post(s.nodeName(node), placement.NodeUsage{
		Version: placement.Version, Node: s.nodeName(node), Issued: time.Now().Add(-age),
		Pods: map[string]placement.PodUsage{nodes.UsageKey(pod): {CPU: placement.Level{Mean: cores}}},
	})
}

func (s scene) expect(pod *corev1.Pod, node string, reasons ...string) {
	s.t.Helper()
	got := s.bound(pod)
	why := pod.Annotations[plugin.Annotation]
	if got != node {
		s.t.Errorf("%s went to %s, not %s: %s", pod.Name, got, node, why)
	}
	for _, reason := range reasons {
		if !strings.Contains(why, reason) {
			s.t.Errorf("%s: no %q in %q", pod.Name, reason, why)
		}
	}
}

// idleAndBusy has a node that is idle now and full in three hours, and one that is half busy for good.
func (s scene) idleAndBusy() {
	s.addNodes("idle", "busy")
	s.create("batch", "100m", s.on("idle"))
	s.create("web", "4", s.on("busy"))
	s.forecast("batch", 0, 0.1, 0.1, 0.1, 7.5, 0.1)
}

func (s scene) prefer(node string) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) {
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
			{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{s.nodeName(node)}},
		}}
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 100, Preference: term}},
		}}
	}
}

// Each case sets its scene, and returns what to do once the scheduler knows of it.
var scoringCases = map[string]func(s scene) func(){
	"a node that is idle now but will be full is passed over": func(s scene) func() {
		s.idleAndBusy()
		return func() {
			s.expect(s.create("new", "1"), "busy", "spread: chosen from 2 nodes, of which 1 would overflow", "CPU peaks at 62% (now)")
		}
	},
	"no pod stays pending for a forecast": func(s scene) func() {
		s.idleAndBusy()
		return func() { s.expect(s.create("new", "5"), "idle", "the only node that fits", "CPU peaks at 156%") }
	},
	"a preference prevails, but not over an overflow": func(s scene) func() {
		s.idleAndBusy()
		s.addNodes("empty")
		return func() {
			s.expect(s.create("new", "100m", s.prefer("busy")), "busy")
			s.expect(s.create("new", "1", s.prefer("idle")), "empty")
		}
	},
	"an unmanaged pod counts by what it uses": func(s scene) func() {
		s.addNodes("hogged", "reserved")
		s.measured("hogged", 0, s.create("hog", "100m", s.on("hogged")), 6)
		s.measured("reserved", 0, s.create("sleeper", "6", s.on("reserved")), 0.1)
		return func() { s.expect(s.create("new", "1"), "reserved") }
	},
	"20 pods within a second each count at once": func(s scene) func() {
		s.addNodes("a", "b", "c", "d")
		s.create("web", "10m", s.on("a"))
		s.forecast("web", 0, 5)
		s.forecast("burst", 0, 1.1) // seven fit a node, or two beside web
		return func() {
			var pods []*corev1.Pod
			for range 20 {
				pods = append(pods, s.create("burst", "10m"))
			}
			harness.Check(s.t, harness.Equal(s.spreadOf(pods), "map[a:2 b:6 c:6 d:6]"))
		}
	},
	"a node whose data has expired counts by requests": func(s scene) func() {
		s.addNodes("expired", "busy")
		s.measured("expired", time.Hour, s.create("batch", "100m", s.on("expired")), 8)
		s.forecast("batch", time.Hour, 8)
		s.create("web", "4", s.on("busy"))
		return func() { s.expect(s.create("new", "1"), "expired", "counted by its requests") }
	},
	"pack fills a node only as far as its bound": func(s scene) func() {
		s.addNodes("used", "empty")
		s.create("web", "10m", s.on("used"))
		s.forecast("web", 0, 2)
		return func() {
			s.expect(s.create("web", "10m", scheduledBy(scheduler.Pack)), "used", "pack: ", "counted by its forecast")
			s.expect(s.create("web", "10m", scheduledBy(scheduler.Pack)), "used")
			s.expect(s.create("web", "10m", scheduledBy(scheduler.Pack)), "empty")
		}
	},
}

// How many of the cases' messages are fresh.
const freshForecasts, freshNodes = 6, 2

func TestPlacementScoring(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"", "1.34"} {
		t.Run(cmp.Or(version, "current"), func(t *testing.T) {
			t.Parallel()
			testScoring(t, version)
		})
	}
}

func testScoring(t *testing.T, version string) {
	c, nats := cluster.Start(t, cluster.Options{Version: version, NoControllers: true}), harness.StartNATS(t)
	kubelet := c.StartKubelet(t)
	connection, err := bus.Dial(bus.Config{Site: workload.DefaultSite, URL: nats.URL})
	harness.Check(t, err)
	defer connection.Close()
	forecasts, usage := bus.NewBoard[placement.Forecast](connection, nodes.ForecastBoard), bus.NewBoard[placement.NodeUsage](connection, nodes.UsageBoard)
	checks := map[string]func(){}
	for name, set := range scoringCases {
		checks[name] = set(scene{newArea(t, c, kubelet), forecasts, usage})
	}
	alone := scene{area: newArea(t, c, kubelet), forecasts: bus.NewBoard[placement.Forecast](connection, "unheard")}
	alone.idleAndBusy()
	harness.Check(t, cmp.Or(forecasts.Flush(t.Context()), usage.Flush(t.Context())))

	s := scheduler.Start(t, c, scheduler.Options{NATS: nats.URL, Config: bothProfiles(t)})
	s.AwaitForecasts(t, freshForecasts)
	s.AwaitMeasuredNodes(t, freshNodes)
	for name, check := range checks {
		t.Log(name)
		check()
	}

	t.Log("as the only scheduler, with NATS away from the start")
	harness.Check(t, s.Stop())
	nats.Stop()
	kubelet.StopBinding()
	only := strings.Replace(scheduler.Example(t, "spread"), "schedulerName: "+scheduler.Spread, "schedulerName: "+corev1.DefaultSchedulerName, 1)
	scheduler.Start(t, c, scheduler.Options{NATS: nats.URL, Config: only})
	alone.expect(alone.create("new", "1", scheduledBy("")), "idle", "counted by its requests")

	t.Log("a misspelt argument stops it from starting")
	command, _ := scheduler.Command(t, c, scheduler.Options{Config: strings.Replace(scheduler.Example(t, "pack"), "maxRisk:", "maxrisk:", 1)})
	if _, stderr, err := command.Output(); err == nil || !strings.Contains(stderr, `unknown field \"maxrisk\"`) {
		t.Errorf("it ended with %v:\n%s", err, stderr)
	}
}
