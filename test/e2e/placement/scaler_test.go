//go:build e2e

package placement_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scheduler-plugin/plugin"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

// site is an area of a cluster that runs the scaler, its webhook and the scheduler.
type site struct {
	area
	metrics   *cluster.Metrics
	scheduler *scheduler.Scheduler
}

func TestPlacementWithTheScaler(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t, cluster.Options{})
	kubelet := c.StartKubelet(t)
	metrics := kubelet.StartMetrics(t)
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []string{metrics.Address}})
	running := scaler.Start(t, c, scaler.Options{Prometheus: prometheus.URL, Args: []string{c.RegisterWebhook(t)}})
	s := scheduler.Start(t, c, scheduler.Options{NATS: running.NATS})
	c.AwaitWebhook(t)
	in := func(t *testing.T) site { return site{newArea(t, c, kubelet), metrics, s} }
	t.Run("while the scheduler lives", func(t *testing.T) {
		for name, test := range map[string]func(site){
			"scale-in relieves nodes and keeps zones balanced": testScaleIn,
			"slow nodes are learned":                           testSlowNodes,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(in(t))
			})
		}
	})
	t.Run("routing", func(t *testing.T) { testRouting(in(t)) })
}

func (s site) manage(app, spec string) {
	s.cluster.Apply(s.t, s.namespace, fmt.Sprintf(
		"apiVersion: foresail.dev/v1alpha1\nkind: PredictiveScaler\nmetadata: {name: %s}\nspec: {targetRef: {kind: Deployment, name: %[1]s}, %s}", app, spec))
	harness.Eventually(s.t, "the status of "+app, func() error {
		ps := scaler.Get(s.t, s.cluster, s.namespace, app)
		return harness.Equal(ps.Status.Selector != "" && ps.Status.ObservedGeneration == ps.Generation, true)
	})
}

// awaitSeen waits until the scheduler, and so the scaler, counts a node as fuller than its requests say.
func (s site) awaitSeen(node string) {
	harness.Eventually(s.t, "the scheduler to see "+node+" overflow", func() error {
		probe := s.create("probe", "1m", func(spec *corev1.PodSpec) { spec.NodeSelector[corev1.LabelHostname] = s.nodeName(node) })
		s.bound(probe)
		harness.Check(s.t, s.cluster.Client.Delete(s.t.Context(), probe))
		_, peak, _ := strings.Cut(probe.Annotations[plugin.Annotation], "CPU peaks at ")
		var percent int
		if _, err := fmt.Sscanf(peak, "%d", &percent); err != nil || percent <= 100 {
			time.Sleep(time.Second)
			return fmt.Errorf("it says %q", peak)
		}
		return nil
	})
}

// The requests leave room for exactly four pods a zone. Left to itself, a
// ReplicaSet would take all three from the node of zone a, which has the most.
func testScaleIn(s site) {
	for name, cpu := range map[string]string{"a": "4500m", "b1": "2500m", "b2": "2500m", "c1": "2500m", "c2": "2500m"} {
		s.addNode(cluster.Node{Name: name, CPU: cpu, Labels: map[string]string{corev1.LabelTopologyZone: name[:1]}})
	}
	s.metrics.SetLoad(s.namespace, func(c cluster.Container) cluster.Usage {
		if c.Pod.Labels["app"] == "hog" {
			return cluster.Usage{CPU: 3, Memory: 1 << 20}
		}
		return cluster.Usage{CPU: 0.3, Memory: 1 << 20}
	})
	s.cluster.Deploy(s.t, s.deployment("shop", 12, "1"))
	for _, node := range []string{"b2", "c1"} {
		s.create("hog", "100m", s.on(node))
	}
	s.awaitSeen("b2")
	s.awaitSeen("c1")
	s.manage("shop", "mode: Auto, replicas: {min: 9, max: 9}")
	var left []*corev1.Pod
	for _, pod := range s.cluster.AwaitReady(s.t, s.namespace, "app=shop", 9) {
		left = append(left, &pod)
	}
	harness.Check(s.t, harness.Equal(s.spreadOf(left), "map[a:3 b1:2 b2:1 c1:1 c2:2]"))
}

func testSlowNodes(s site) {
	const slowStart = 4 * time.Second
	s.addNode(cluster.Node{Name: "rack", CPU: "2", Labels: map[string]string{nodes.ClassLabel: "rack", nodes.SpeedLabel: "1"}})
	s.addNode(cluster.Node{Name: "board", CPU: "2", Labels: map[string]string{nodes.ClassLabel: "board"}, StartUp: slowStart})
	s.metrics.SetLoad(s.namespace, func(c cluster.Container) cluster.Usage {
		if c.Pod.Spec.NodeName == s.nodeName("board") {
			return cluster.Usage{CPU: 0.9, Memory: 1 << 20}
		}
		return cluster.Usage{CPU: 0.3, Memory: 1 << 20}
	})
	s.metrics.Set(fmt.Sprintf("queue{namespace=%q}", s.namespace), 100)
	s.cluster.Deploy(s.t, s.deployment("shop", 4, "1"))
	s.manage("shop", "replicas: {max: 30}, load: {query: queue}, replicaCapacity: 100")
	harness.Eventually(s.t, "replicas at speeds 1 and 1/3 to count for half, and to start as slowly as the board", func() error {
		r := scaler.Get(s.t, s.cluster, s.namespace, "shop").Status.Replicas
		if r == nil || r.Capacity < 45 || r.Capacity > 55 || r.Startup.Duration < slowStart-time.Second {
			return fmt.Errorf("the status is %+v", r)
		}
		return nil
	})
}

func testRouting(s site) {
	t := s.t
	s.addNodes("a", "b")
	deploy := func(app, cpu, spec string) {
		d := s.deployment(app, 0, cpu)
		harness.Check(t, s.cluster.Client.Create(t.Context(), d))
		s.manage(app, "replicas: {min: 1, max: 1}, "+spec)
		scale, err := s.cluster.Kube.AppsV1().Deployments(s.namespace).GetScale(t.Context(), app, metav1.GetOptions{})
		harness.Check(t, err)
		scale.ResourceVersion, scale.Spec.Replicas = "", 1
		_, err = s.cluster.Kube.AppsV1().Deployments(s.namespace).UpdateScale(t.Context(), app, scale, metav1.UpdateOptions{})
		harness.Check(t, err)
	}
	expect := func(app, name string) corev1.Pod {
		t.Helper()
		pod := s.cluster.AwaitReady(t, s.namespace, "app="+app, 1)[0]
		if pod.Spec.SchedulerName != name {
			t.Errorf("%s went to %s, not %s", app, pod.Spec.SchedulerName, name)
		}
		return pod
	}
	const routed = "mode: Auto, schedulerName: " + scheduler.Spread
	deploy("routed", "1", routed)
	deploy("unasked", "1", "mode: Auto")
	deploy("recommended", "1", "schedulerName: "+scheduler.Spread)
	deploy("misspelt", "1", "mode: Auto, schedulerName: forsail")
	deploy("waiting", "9", routed) // fits no node yet
	running := expect("routed", scheduler.Spread)
	for _, app := range []string{"unasked", "recommended", "misspelt"} {
		expect(app, corev1.DefaultSchedulerName)
	}
	harness.Eventually(t, "a pod to wait for the scheduler", func() error {
		pods := s.cluster.Pods(t, s.namespace, "app=waiting")
		return harness.Equal(len(pods) == 1 && pods[0].Spec.SchedulerName == scheduler.Spread, true)
	})

	s.scheduler.Kill()
	s.addNode(cluster.Node{Name: "large"})
	expect("waiting", corev1.DefaultSchedulerName)
	harness.Check(t, harness.Equal(expect("routed", scheduler.Spread).UID, running.UID))
}
