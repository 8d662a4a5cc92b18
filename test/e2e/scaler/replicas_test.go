//go:build e2e

package scaler_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

// burn shares the app's cores out among the ready pods. Any other container uses sidecar cores.
func (s *shop) burn(cores, sidecar float64) *shop {
	metrics.SetLoad(s.namespace, func(c cluster.Container) cluster.Usage {
		switch {
		case c.Name != "app":
			return cluster.Usage{CPU: sidecar}
		case !cluster.Ready(c.Pod):
			return cluster.Usage{CPU: 1} // warming up
		}
		return cluster.Usage{CPU: cores / float64(c.ReadyPods)}
	})
	return s
}

// reachesAbout allows for the jitter of a rate over a few scrapes.
func (s *shop) reachesAbout(least, most int) *shop {
	s.t.Helper()
	within := func() error {
		if count := s.count(); count < least || count > most {
			return fmt.Errorf("the count is %d, with status %+v", count, s.get().Status.Replicas)
		}
		return nil
	}
	harness.Eventually(s.t, "the count to be in range", within)
	harness.Consistently(s.t, "the count stays in range", awhile, within)
	return s
}

func TestScalerShortSpecScalesOnCPU(t *testing.T) {
	s := newShop(t).run(1).burn(2.3, 0).spec("mode: Auto, replicas: {max: 30}")
	s.reachesAbout(reactive(2.3, 1), 3*reactive(2.3, 1)).announces("ScaledUp", "From 1 to")
	s.says(forecasting, v1alpha1.ReasonAwaitingModel, "foresail train", "present load")
}

func TestScalerSidecarWithoutRequests(t *testing.T) {
	s := newShop(t).run(2, func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Containers = append(d.Spec.Template.Spec.Containers, cluster.Sized("proxy", "", "", ""))
	})
	// Counted, the sidecars alone would call for ever more replicas.
	s.burn(1.6, 0.8).spec("mode: Auto, replicas: {max: 30}").reachesAbout(reactive(1.6, 1), 2*reactive(1.6, 1))
}

func TestScalerLearnsCapacity(t *testing.T) {
	s := newShop(t).run(2).burn(1, 0).load(50).spec("replicas: {max: 30}, load: {query: queue}")
	s.status("a capacity near 50", func(r *v1alpha1.ReplicasStatus) bool { return math.Abs(r.Capacity-50) < 10 })
}

func TestScalerMeasuresStartUp(t *testing.T) {
	s := newShop(t)
	kubelet.SetStartUp(s.namespace, 6*time.Second)
	s.run(1).load(5).spec(auto).status("a start-up of 6s or more", func(r *v1alpha1.ReplicasStatus) bool { return r.Startup.Duration >= 6*time.Second })
}

func TestScalerAnotherWriter(t *testing.T) {
	want := reactive(33, capacity)
	s := newShop(t).deploy(1).load(33).spec(auto).reaches(want)
	s.setCount("argocd-controller", 2).says(settled, v1alpha1.ReasonOtherWriter, "argocd-controller", "remove spec.replicas").reaches(want)
	s.setCount("argocd-controller", 7).because(plan.ReasonOtherWriter).stays(7)
}

func TestScalerHoldWithoutMetrics(t *testing.T) {
	t.Parallel()
	for title, lose := range map[string]func(*shop){
		"nothing": func(s *shop) { metrics.Remove(s.series()) },
		"NaN":     func(s *shop) { metrics.Set(s.series(), math.NaN()) },
		"Inf":     func(s *shop) { metrics.Set(s.series(), math.Inf(1)) },
	} {
		t.Run(title, func(t *testing.T) {
			want := reactive(26, capacity)
			s := newShop(t).deploy(1).load(26).spec(auto).reaches(want)
			lose(s)
			s.says(ready, v1alpha1.ReasonNoMetrics).announces(v1alpha1.ReasonNoMetrics, "unknown").stays(want)
			s.load(26).says(ready, v1alpha1.ReasonDeciding)
		})
	}
}

func TestScalerCPUBeatsTheFallback(t *testing.T) {
	s := newShop(t).run(1).burn(3.4, 0).spec("mode: Auto, replicas: {max: 30, fallback: 3}, " + queued)
	s.says(ready, v1alpha1.ReasonNoMetrics).reachesAbout(5, 15)
}

func TestScalerSleepsAndWakes(t *testing.T) {
	s := newShop(t).deploy(1).load(0).spec("mode: Auto, replicas: {min: 0, max: 30, fallback: 3}, " + queued).reaches(0)
	s.status("sleep", func(r *v1alpha1.ReplicasStatus) bool { return r.Asleep })
	s.load(4).reaches(1).load(0).reaches(0)
	metrics.Remove(s.series())
	s.reaches(3)
}

func TestScalerLeavesAPersonsZero(t *testing.T) {
	s := newShop(t).deploy(2).load(12).spec(auto).says(active, v1alpha1.ReasonApplying)
	s.setCount("kubectl", 0).says(active, v1alpha1.ReasonTargetAtZero).stays(0)
	s.setCount("kubectl", 1).reaches(reactive(12, capacity))
}

func TestScalerEvents(t *testing.T) {
	s := newShop(t).deploy(1).load(5)
	zone, err := time.LoadLocation("Europe/Berlin")
	harness.Check(t, err)
	began := time.Now().Add(-time.Minute).In(zone)
	event := func(day time.Weekday, count int) string {
		return fmt.Sprintf(`{name: day%d, schedule: "%d %d * * %[1]d", duration: 20m, replicas: %[4]d}`, day, began.Minute(), began.Hour(), count)
	}
	s.spec(fmt.Sprintf("%s, timeZone: Europe/Berlin, events: [%s, %s]", auto, event(began.Weekday(), 4), event((began.Weekday()+1)%7, 9)))
	s.reaches(4).because(plan.ReasonEvent).stays(4)
}

func TestScalerRollout(t *testing.T) {
	count := reactive(27, capacity)
	s := newShop(t).run(int32(count)).load(27).spec(auto).wants(count)
	shared.AwaitReady(t, s.namespace, "", count)
	kubelet.SetStartUp(s.namespace, 2*time.Second)
	s.patch(&appsv1.Deployment{}, "person", `{"spec":{"template":{"metadata":{"labels":{"release":"two"}}}}}`)
	harness.Eventually(t, "the rollout to end", func() error {
		harness.Check(t, harness.Equal(s.count(), count))
		return harness.Equal(len(shared.Pods(t, s.namespace, "release!=two")), 0)
	})
	s.stays(count)
}

func TestScalerStopsAtAFullSite(t *testing.T) {
	first := reactive(19, capacity)
	s := newShop(t).run(int32(first), func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.NodeSelector = map[string]string{"size": "none"}
	})
	s.load(19).spec(auto).says(settled, v1alpha1.ReasonSiteFull, "no room")
	s.load(40).because(plan.ReasonSiteFull).stays(first)
	kubelet.AddNode(t, cluster.Node{Name: "added", Labels: map[string]string{"size": "none"}})
	s.reaches(reactive(40, capacity))
}

func TestScalerDoesNotLearnACappedLoad(t *testing.T) {
	const limit = 3
	s := newShop(t).run(limit).load(11)
	shared.AwaitReady(t, s.namespace, "", limit)
	s.spec("replicas: {max: 30}, "+queued).says(ready, v1alpha1.ReasonDeciding).stays(limit)
	s.load(limit * capacity).wants(int(math.Ceil(1.5 * limit))).stays(limit).load(13)
	harness.Eventually(t, "the history", func() error {
		seen := s.recorded(running.Bucket)
		if seen[limit*capacity] > 1 { // one step at the cap is not yet a plateau
			t.Fatalf("the capped load was recorded: %v", seen)
		}
		return harness.Equal(seen[11] > 0 && seen[13] > 0, true)
	})
}
