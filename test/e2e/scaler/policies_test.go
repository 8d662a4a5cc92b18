//go:build e2e

package scaler_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

// proxied is the spec of a load that ingress-nginx counts.
const proxied = "mode: Auto, replicas: {max: 30, startup: 1s}, load: {preset: ingress-nginx}, replicaCapacity: 10"

// serve has ingress-nginx count steady requests, all answered within 100 ms, and the pods share out a core for each ten.
func (s *shop) serve(rate float64) *shop {
	start, labels := time.Now(), fmt.Sprintf(`namespace=%q,service=%q`, s.namespace, name)
	count := func() float64 { return rate * time.Since(start).Seconds() }
	metrics.Follow(`nginx_ingress_controller_requests{status="200",`+labels+"}", count)
	for _, bound := range []string{"0.1", "+Inf"} {
		metrics.Follow(fmt.Sprintf(`nginx_ingress_controller_request_duration_seconds_bucket{le=%q,%s}`, bound, labels), count)
	}
	return s.spread(rate / capacity)
}

func (s *shop) spread(cores float64) *shop {
	metrics.SetLoad(s.namespace, func(c cluster.Container) cluster.Usage {
		return cluster.Usage{CPU: cores / float64(max(1, c.ReadyPods)), Memory: 20 << 20}
	})
	return s
}

// hasPods waits for so many pods, each with that CPU in force.
func (s *shop) hasPods(count int, cpu string) (pods []corev1.Pod) {
	s.t.Helper()
	harness.Eventually(s.t, "the pods' CPU", func() error {
		var sizes []string
		pods = s.cluster.Pods(s.t, s.namespace, "app="+name)
		for _, pod := range pods {
			if statuses := pod.Status.ContainerStatuses; len(statuses) > 0 && statuses[0].Resources != nil {
				sizes = append(sizes, statuses[0].Resources.Requests.Cpu().String())
			}
		}
		return harness.Equal(fmt.Sprint(sizes), fmt.Sprint(slices.Repeat([]string{cpu}, count)))
	})
	return pods
}

// hybrid serves 10 a core, less a tenth for each pod.
const hybrid = auto + `, policy: {name: hybrid, settings: {a: "10", b: "0.9", target: "1", compensate: "false"}}`

func TestPolicyHybridResizesCPUInPlace(t *testing.T) {
	s := newShop(t).run(1).spread(0.4)
	first := s.hasPods(1, "1")[0]
	s.load(27).spec(hybrid)
	// One pod would need 3 cores, and two need 27 / (10 × 0.81) between them.
	if pods := s.hasPods(2, "1670m"); pods[0].UID != first.UID && pods[1].UID != first.UID {
		t.Error("the first pod was replaced")
	}
	s.load(4.5).hasPods(1, "500m")
	s.remove(&v1alpha1.PredictiveScaler{})
	s.hasPods(2, "1") // released at the recent peak, with the CPU that was taken
}

func TestPolicyHybridAddsPodsWhereNodesHaveNoRoom(t *testing.T) {
	s := newShop(t).run(1).spread(0.4)
	kubelet.SetResize(s.namespace, cluster.Infeasible)
	s.load(27).spec(hybrid).announces("CPUResizeFailed", "no room")
	s.reaches(5) // 27 / (10 × 0.9^5) is 4.6 cores
}

func TestPolicyRules(t *testing.T) {
	s := newShop(t).run(2).spread(0.4).load(75)
	rules := func(text string) string { return auto + ", policy: {name: rules, settings: {" + text + "}}" }
	s.spec(rules(`rule.wrong: "up if service.lod > 1"`)).says(ready, v1alpha1.ReasonInvalidSpec, `rule "wrong"`, "service.lod")
	s.spec(rules(`rule.slow: "up if service.latency > 1"`)).says(ready, v1alpha1.ReasonInvalidSpec, `rule "slow" needs the signal latency`)
	s.spec(rules(`rule.more: "up if service.replicas < 14 && cluster.cpu.free > 1 && node.cpu.limit == 1000.0",
		rule.less: "down 4 priority 1 for 2s if service.load < 10",
		rule.lean: "down container 50% if service.load < 10 && container.cpu.limit > 0.5"`))
	s.reaches(14).announces("ScaledUp", `by the rule "more"`)
	s.load(5).hasPods(1, "500m")
}

func TestPolicyQLearningIsTrainedAndLoaded(t *testing.T) {
	s := newShop(t).run(12).serve(45)
	s.spec(proxied + ", policy: {name: qlearning}").because(replicas.ReasonReactive).declared(running.Bucket)
	s.train(running, history(thisSecond().Add(-time.Hour), 1500, func(at time.Time) float64 { return 40 + 10*noise(at) }))
	// Without a lesson it would have 7 replicas, and with 4 it would be overloaded.
	s.status("a learned count", func(r *v1alpha1.ReplicasStatus) bool {
		return r.Reason == string(replicas.ReasonLearned) && r.Current >= 5 && r.Current <= 6
	})
}
