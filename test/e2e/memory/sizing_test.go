//go:build e2e

package memory

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
)

const aWhile = 8 * time.Second

func TestScalerMemoryRisesInPlaceAndThenRests(t *testing.T) {
	s := parallelShop(t)
	before := s.deploy(2, app("256Mi", "768Mi"))
	s.use(700)
	s.manage("")
	s.await("headroom over 700Mi", func(has size) bool { return has.request >= 770 && has.limit >= 840 })
	harness.Check(t, harness.Equal(s.survivors(before), 2))
	harness.Check(t, harness.Equal(s.pods()[0].Status.ContainerStatuses[0].RestartCount, 0))

	metrics.SetLoad(s.namespace, func(cluster.Container) cluster.Usage {
		return cluster.Usage{Memory: float64(670+time.Now().Unix()%4*10) * mebibyte}
	})
	rested := s.pods()[0].Generation
	harness.Consistently(t, "a little noise causes no resize", aWhile, func() error { return harness.Equal(s.pods()[0].Generation, rested) })
}

func TestScalerMemoryFallsSlowlyAndComesBackOnDeletion(t *testing.T) {
	s := parallelShop(t)
	s.deploy(1, app("1Gi", "2Gi"))
	s.use(300)
	s.manage("min: 128Mi, " + quickly)
	s.await("the first descent, of a quarter", is(768, 1536))
	if admitted := s.admit(nil); admitted.limit != 2048 {
		t.Errorf("a new pod gets %+v, and not its template's limit to start with", admitted)
	}
	harness.Check(t, site.Client.Delete(t.Context(), s.scaler()))
	s.await("the template's memory", is(1024, 2048))
}

func TestScalerMemoryKeepsTheTemplatesLimitWithoutAMinimum(t *testing.T) {
	s := parallelShop(t)
	s.deploy(1, app("1Gi", "2Gi"))
	s.use(300)
	s.manage(quickly)
	s.await("a lower request alone", is(768, 2048))
}

func TestScalerMemoryHoldsWithNoHistory(t *testing.T) {
	s := parallelShop(t)
	s.deploy(1, app("1Gi", "2Gi"))
	s.use(300)
	s.manage("min: 128Mi")
	s.awaitStatus("the reason", func(c v1alpha1.ContainerStatus) bool { return c.Reason == "Learning" && c.Provisional })
	harness.Consistently(t, "2Gi is kept", 35*time.Second, s.all("app", is(1024, 2048)))
}

func TestScalerMemoryUpOnlyTakesNothingAway(t *testing.T) {
	s := parallelShop(t)
	s.deploy(1, app("1Gi", "2Gi"))
	s.use(300)
	s.manageAs("Deployment", "UpOnly", "min: 128Mi, "+quickly)
	s.awaitStatus("a lower wish", func(c v1alpha1.ContainerStatus) bool { return c.Limit.Value() < 2048*mebibyte })
	harness.Consistently(t, "nothing is lowered", aWhile, s.all("app", is(1024, 2048)))
	harness.Check(t, harness.Equal(s.admit(nil), size{1024, 2048}))
	s.use(1900)
	s.await("a rise", limitFrom(2280))
}

func TestScalerMemoryRecommendWritesNothing(t *testing.T) {
	s := parallelShop(t)
	before := s.deploy(1, app("256Mi", "768Mi"))
	s.use(700)
	s.manageAs("Deployment", "Recommend", "")
	s.awaitStatus("a recommendation", func(c v1alpha1.ContainerStatus) bool { return c.Limit.Value() >= 840*mebibyte })
	harness.Consistently(t, "the pod is untouched", aWhile, func() error { return harness.Equal(s.pods()[0].ResourceVersion, before[0].ResourceVersion) })
	harness.Check(t, harness.Equal(s.admit(nil), size{256, 768}))
}

func TestScalerMemoryRisesAfterAKillWithNoSamples(t *testing.T) {
	s := parallelShop(t)
	pods := s.deploy(1, app("128Mi", "256Mi"))
	s.manage("max: 480Mi")
	kubelet.Kill(t, &pods[0], "app")
	s.await("a rise from the limit that was hit", limitFrom(307))
	harness.Eventually(t, "the cap", func() error {
		kubelet.Kill(t, &pods[0], "app")
		time.Sleep(time.Second) // a status tells kills apart by the second
		return s.all("app", limitFrom(480))()
	})
	s.awaitReason(v1alpha1.ReasonAtMaximum)
	harness.Check(t, harness.Equal(inForce(s.pods()[0], "app").limit, 480))
}

func TestScalerMemoryCoversTheStartUpPeak(t *testing.T) {
	s := parallelShop(t)
	kubelet.SetStartUp(s.namespace, 15*time.Second)
	metrics.SetLoad(s.namespace, func(c cluster.Container) cluster.Usage {
		// The peak ends well before readiness, as a sample covers the last few scrapes.
		if time.Since(c.Pod.Status.StartTime.Time) < 8*time.Second {
			return cluster.Usage{Memory: 1024 * mebibyte}
		}
		return cluster.Usage{Memory: 450 * mebibyte}
	})
	s.deploy(1, app("450Mi", "1100Mi"))
	s.manage("min: 128Mi, " + quickly)
	s.awaitStatus("metrics", func(c v1alpha1.ContainerStatus) bool { return c.Reason != "NoMetrics" })
	s.scale(2)
	s.awaitStatus("the peak", func(c v1alpha1.ContainerStatus) bool {
		return c.StartupPeak != nil && c.StartupPeak.Value() == 1024*mebibyte
	})
	s.awaitAdmitted("enough to start", limitFrom(1228))
}

func TestScalerMemoryStaysAboveTheHeap(t *testing.T) {
	s := parallelShop(t)
	java := app("1Gi", "1400Mi")
	java.Env = []corev1.EnvVar{{Name: "JAVA_TOOL_OPTIONS", Value: "-Xms256m -Xmx1g"}}
	s.deploy(1, java)
	s.use(500)
	s.manage("min: 128Mi, " + quickly)
	s.await("the heap and its overhead", is(768, 1280))
}

func TestScalerMemoryKeepsAGuaranteedPodSo(t *testing.T) {
	s := parallelShop(t)
	guaranteed := app("512Mi", "512Mi")
	guaranteed.Resources.Limits = guaranteed.Resources.Requests
	s.deploy(1, guaranteed)
	s.use(500)
	s.manage("")
	together := func(has size) bool { return has.limit >= 600 && has.request == has.limit }
	s.await("request and limit to rise together", together)
	s.awaitAdmitted("the same for a new pod", together)
}

func TestScalerMemorySkipsBestEffort(t *testing.T) {
	s := parallelShop(t)
	s.deploy(1, cluster.Sized("app", "", "", ""))
	s.use(500)
	s.manage("")
	s.awaitReason(v1alpha1.ReasonBestEffort)
	harness.Consistently(t, "it is left alone", aWhile, s.all("app", is(0, 0)))
	harness.Check(t, harness.Equal(s.admit(nil), size{}))
}

func TestScalerMemorySizesEachContainerApart(t *testing.T) {
	s := parallelShop(t)
	deployment := s.deployment(1, app("256Mi", "768Mi"), cluster.Sized("proxy", "", "", ""), cluster.Sized("skipped", "", "32Mi", "64Mi"))
	logs := cluster.Sized("logs", "", "32Mi", "128Mi")
	logs.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	deployment.Spec.Template.Spec.InitContainers = []corev1.Container{logs}
	site.Deploy(t, deployment)
	metrics.SetLoad(s.namespace, func(c cluster.Container) cluster.Usage {
		return cluster.Usage{Memory: map[string]float64{"app": 700, "proxy": 50, "skipped": 60, "logs": 120}[c.Name] * mebibyte}
	})
	s.manage("containers: [{name: skipped, skip: true}]")
	s.await("the main container", limitFrom(840))
	harness.Eventually(t, "a request and no limit", s.all("proxy", func(has size) bool { return has.request >= 50 && has.request < 100 && has.limit == 0 }))
	harness.Eventually(t, "the sidecar", s.all("logs", func(has size) bool { return has.limit >= 144 && has.limit < 400 }))
	harness.Check(t, s.all("skipped", is(32, 64))())
}

func TestScalerMemorySizesADaemonSetByNodeClass(t *testing.T) {
	s := parallelShop(t)
	small, large := s.addNode("small", "4Gi"), s.addNode("large", "32Gi")
	like := s.deployment(0, app("64Mi", "256Mi"))
	harness.Check(t, site.Client.Create(t.Context(), &appsv1.DaemonSet{
		ObjectMeta: like.ObjectMeta, Spec: appsv1.DaemonSetSpec{Selector: like.Spec.Selector, Template: like.Spec.Template},
	}))
	site.AwaitReady(t, s.namespace, "app=shop", 2)
	metrics.SetLoad(s.namespace, func(c cluster.Container) cluster.Usage {
		return cluster.Usage{Memory: map[string]float64{small: 70, large: 250}[c.Pod.Spec.NodeName] * mebibyte}
	})
	s.manageAs("DaemonSet", "Auto", "")
	byClass := func() error {
		sizes := map[string]size{}
		for _, pod := range s.pods() {
			sizes[pod.Spec.NodeName] = inForce(pod, "app")
		}
		if sizes[small].limit != 256 || sizes[small].request < 70 || sizes[small].request > 100 || sizes[large].limit < 300 {
			return fmt.Errorf("the sizes are %+v", sizes)
		}
		return nil
	}
	harness.Eventually(t, "a size for each class", byClass)
	s.awaitStatus("the status of the large class", func(c v1alpha1.ContainerStatus) bool { return c.NodeClass == large && c.Limit.Value() >= 300*mebibyte })

	kubelet.SetResize(s.namespace, cluster.Ignored) // so that only the webhook can size the next pods
	for _, pod := range s.pods() {
		harness.Check(t, site.Client.Delete(t.Context(), &pod))
	}
	harness.Eventually(t, "new pods of each class's size", byClass)
}
