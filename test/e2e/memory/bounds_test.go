//go:build e2e

package memory

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

func TestScalerMemoryStopsAtTheMaximumWhateverTheRatio(t *testing.T) {
	s := parallelShop(t)
	s.deploy(1, app("140Mi", "1400Mi"))
	s.use(1390)
	s.manage("max: 1536Mi")
	s.awaitReason(v1alpha1.ReasonAtMaximum)
	capped := func(has size) bool { return has.limit == 1536 && has.request >= 1390 && has.request < 1536 }
	s.await("the maximum", capped)
	s.awaitAdmitted("the same for a new pod", capped)
}

func TestScalerMemoryStopsAtTheLargestNode(t *testing.T) {
	s := parallelShop(t)
	s.addNode("only", "7884Mi")
	s.deploy(1, app("4Gi", "6Gi"))
	s.use(9 * 1024)
	defer s.use(0) // or it is killed for as long as other tests run
	s.manage("")
	s.awaitReason(v1alpha1.ReasonNodeTooSmall)
	s.await("all that the node has", func(has size) bool { return has.limit == 7884 })
	s.awaitAdmitted("no more for a new pod", func(has size) bool { return has.limit == 7884 })
}

func TestScalerMemoryObeysALimitRange(t *testing.T) {
	s := parallelShop(t)
	site.Apply(t, s.namespace, `{apiVersion: v1, kind: LimitRange, metadata: {name: bounds}, spec: {limits: [{type: Container,
 max: {memory: 800Mi}, default: {memory: 720Mi}, defaultRequest: {memory: 700Mi}, maxLimitRequestRatio: {memory: 1100m}}]}}`)
	s.deploy(1, app("", ""))
	s.use(700)
	s.manage("")
	s.awaitReason(v1alpha1.ReasonLimitRange)
	s.await("the range's maximum", func(has size) bool { return has.limit == 800 })
	s.awaitAdmitted("the same for a new pod", func(has size) bool { return has.limit == 800 })
}

func TestScalerMemoryLeavesQuotaForAnotherPod(t *testing.T) {
	s := parallelShop(t)
	site.Apply(t, s.namespace, `{apiVersion: v1, kind: ResourceQuota, metadata: {name: share}, spec: {hard: {limits.memory: 1124Mi}}}`)
	s.deploy(1, app("256Mi", "512Mi"))
	s.use(510)
	s.manage("")
	s.await("what the quota can spare", func(has size) bool { return has.limit == 612 })
	s.awaitReason(v1alpha1.ReasonQuota)
	s.scale(2)
	site.AwaitReady(t, s.namespace, "app=shop", 2)
}

func TestScalerMemoryStrandsNoNewPod(t *testing.T) {
	s := parallelShop(t)
	s.addNode("only", "1200Mi")
	s.deploy(1, app("128Mi", "768Mi"))
	s.use(700)
	s.manage("")
	s.awaitAdmitted("a request that fits only once", func(has size) bool { return has.request >= 700 })
	s.await("the running pod to have it", func(has size) bool { return has.request >= 700 })
	s.scale(2)
	site.AwaitReady(t, s.namespace, "app=shop", 2)
	s.awaitReason(v1alpha1.ReasonNodeFull)
	s.await("the limit all the same", limitFrom(840))
}

func TestScalerMemoryRaisesTheLimitAloneWhenTheRequestIsTurnedDown(t *testing.T) {
	t.Parallel()
	for reason, answer := range map[string]cluster.Resize{
		v1alpha1.ReasonResizeDeferred: cluster.Deferred, v1alpha1.ReasonResizeInfeasible: cluster.Infeasible,
	} {
		t.Run(reason, func(t *testing.T) {
			s := parallelShop(t)
			kubelet.SetResize(s.namespace, answer)
			before := s.deploy(1, app("256Mi", "768Mi"))
			s.use(700)
			s.manage("")
			s.awaitReason(reason)
			harness.Eventually(t, "the old request with a higher limit", func() error {
				if asked := sizeOf(s.pods()[0].Spec.Containers[0].Resources); asked.request != 256 || asked.limit < 840 {
					return fmt.Errorf("the pod asks for %+v", asked)
				}
				return nil
			})
			kubelet.SetResize(s.namespace, cluster.Applied)
			s.await("the request too, once there is room", func(has size) bool { return has.request >= 700 && has.limit >= 840 })
			s.awaitReason(v1alpha1.ReasonSettled)
			harness.Check(t, harness.Equal(s.survivors(before), 1))
		})
	}
}

func TestScalerMemoryEvictsOnlyIfAllowedAndWithinTheBudget(t *testing.T) {
	s := parallelShop(t)
	kubelet.SetResize(s.namespace, cluster.Ignored)
	budget := func(least int) {
		site.Apply(t, s.namespace, fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: shop},
 spec: {minAvailable: %d, selector: {matchLabels: {app: shop}}}}`, least))
	}
	before := s.deploy(2, app("256Mi", "768Mi"))
	untouched := func() error { return harness.Equal(s.survivors(before), 2) }
	s.use(700)
	s.manage("")
	s.awaitReason(v1alpha1.ReasonResizeNotApplied)
	harness.Consistently(t, "nothing is evicted by default", aWhile, untouched)

	budget(2)
	s.manage("allowEviction: true")
	s.awaitReason(v1alpha1.ReasonEvictionBlocked)
	harness.Check(t, untouched())

	budget(1)
	s.await("new pods that the webhook has sized", limitFrom(840))
	harness.Check(t, harness.Equal(s.survivors(before), 0))
}

func TestScalerMemoryMovesAPodToANodeWithRoom(t *testing.T) {
	s := parallelShop(t)
	s.addNode("small", "1Gi")
	s.deploy(1, app("256Mi", "512Mi"))
	large := s.addNode("large", "16Gi")
	s.use(1500)
	s.manage("allowEviction: true")
	s.await("more than the small node has", limitFrom(1500))
	harness.Check(t, harness.Equal(s.pods()[0].Spec.NodeName, large))
}

func TestScalerMemoryRestartsNoContainerToResizeIt(t *testing.T) {
	s := parallelShop(t)
	restarting := app("256Mi", "768Mi")
	restarting.ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: corev1.ResourceMemory, RestartPolicy: corev1.RestartContainer}}
	s.deploy(2, restarting)
	s.use(700)
	s.manage("")
	s.awaitReason(v1alpha1.ReasonRestartRequired)
	s.awaitAdmitted("a new pod to get it", limitFrom(840))
	harness.Check(t, s.all("app", is(256, 768))())

	kubelet.Kill(t, &s.pods()[0], "app")
	harness.Eventually(t, "the killed one to be raised", func() error { return harness.Equal(inForce(s.pods()[0], "app").limit > 768, true) })
	harness.Check(t, harness.Equal(inForce(s.pods()[1], "app"), size{256, 768}))
}
