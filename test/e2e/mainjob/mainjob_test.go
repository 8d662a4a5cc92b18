//go:build e2e

// Package mainjob runs Foresail's whole job on a real trace: history to model to replicas, memory and placement.
package mainjob

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/harness/cluster"
	"github.com/foresail-dev/foresail/test/harness/scaler"
	"github.com/foresail-dev/foresail/test/harness/scheduler"
)

const (
	// The shop's trace is played at half an hour a second, so that its day takes 48 s.
	stepMinutes = 30
	stepsPerDay = minutesPerDay / stepMinutes
	trainedDays = 12

	replicaCapacity = 50
	startUp         = 3 * time.Second
	// reactiveUtilisation is what an HPA commonly aims at, and Foresail with no model.
	reactiveUtilisation = 0.7
	mebibyte            = 1 << 20
)

// site is every real part, with Foresail's two servers running.
type site struct {
	*cluster.Cluster
	kubelet   *cluster.Kubelet
	metrics   *cluster.Metrics
	scheduler *scheduler.Scheduler
	minio     *harness.S3
	nats      *harness.NATS
}

func startSite(t *testing.T) *site {
	s := &site{Cluster: cluster.Start(t, cluster.Options{}), minio: harness.StartMinIO(t), nats: harness.StartNATS(t)}
	pool := func(name string) map[string]string { return map[string]string{"pool": name} }
	s.kubelet = s.StartKubelet(t, cluster.Node{Name: "shops", Labels: pool("shops")},
		cluster.Node{Name: "idle-now", CPU: "4", Memory: "8Gi", Labels: pool("edge")},
		cluster.Node{Name: "half-busy", CPU: "4", Memory: "8Gi", Labels: pool("edge")})
	s.metrics = s.kubelet.StartMetrics(t)
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []string{s.metrics.Address}})
	scaler.Start(t, s.Cluster, scaler.Options{Prometheus: prometheus.URL, S3: s.minio, NATS: s.nats.URL, Args: []string{s.RegisterWebhook(t)}})
	s.scheduler = scheduler.Start(t, s.Cluster, scheduler.Options{NATS: s.nats.URL})
	return s
}

// foresail runs the command line on the site's bucket.
func (s *site) foresail(t *testing.T, args ...string) {
	t.Helper()
	stdout, stderr, err := harness.Command{
		Path: harness.Binary(t, "foresail"), Args: append(args, "--bucket=s3://"+harness.Bucket, "--s3-endpoint=http://"+s.minio.Address),
		Env: []string{"AWS_ACCESS_KEY_ID=" + harness.AccessKey, "AWS_SECRET_ACCESS_KEY=" + harness.SecretKey},
	}.Output()
	t.Logf("foresail %s\n%s%s", args[0], stdout, stderr)
	harness.Check(t, err)
}

func (s *site) deploy(t *testing.T, namespace, name string, nodeSelector map[string]string, container corev1.Container) {
	deployment := cluster.Deployment(namespace, name, 1, container)
	deployment.Spec.Template.Spec.NodeSelector, deployment.Spec.Template.Spec.SchedulerName = nodeSelector, scheduler.Spread
	s.Deploy(t, deployment)
}

// shopMemory is a cache that grows with the load, to within a tenth of the template's limit.
func shopMemory(load float64) float64 { return (100 + load/2) * mebibyte }

func shopCores(load float64) float64 { return load / replicaCapacity }

func batchCores(load float64) float64 { return load / 100 }

func TestMainJob(t *testing.T) {
	trace := readTrace(t)
	s := startSite(t)
	shops, edge := s.Namespace(t), s.Namespace(t)
	s.deploy(t, shops, "shop", map[string]string{"pool": "shops"}, cluster.Sized("app", "1", "128Mi", "400Mi"))
	s.deploy(t, edge, "batch", map[string]string{corev1.LabelHostname: "idle-now"}, cluster.Sized("batch", "100m", "64Mi", ""))
	s.deploy(t, edge, "steady", map[string]string{corev1.LabelHostname: "half-busy"}, cluster.Sized("steady", "2", "64Mi", ""))
	s.kubelet.SetStartUp(shops, startUp)

	// The scheduler looks a day ahead, so the batch job follows the trace at its own speed, from its evening lull.
	batch := play(trace, 1, time.Minute, trainedDays*minutesPerDay+19*60+30)
	s.metrics.SetLoad(edge, func(c cluster.Container) cluster.Usage {
		return cluster.Usage{CPU: map[string]float64{"batch": batchCores(batch.value()), "steady": 2}[c.Name], Memory: 50 * mebibyte}
	})
	s.foresail(t, "import", batch.past(t, batchCores), "--signal=cpu", "--workload="+edge+"/batch")

	shop := play(trace, stepMinutes, time.Second, trainedDays*minutesPerDay+12*60)
	s.metrics.Follow(fmt.Sprintf(`shop_load{namespace=%q}`, shops), shop.value)
	s.metrics.SetLoad(shops, func(c cluster.Container) cluster.Usage {
		return cluster.Usage{CPU: shopCores(shop.value()) / float64(max(c.ReadyPods, 1)), Memory: shopMemory(shop.value())}
	})
	s.foresail(t, "import", shop.past(t, func(load float64) float64 { return load }), "--workload="+shops+"/shop")
	s.foresail(t, "import", shop.past(t, shopCores), "--signal=cpu", "--workload="+shops+"/shop")
	s.foresail(t, "import", shop.past(t, shopMemory), "--signal=memory:app", "--workload="+shops+"/shop")
	s.foresail(t, "train", "--nats-url="+s.nats.URL)

	s.Apply(t, shops, fmt.Sprintf(`
apiVersion: foresail.dev/v1alpha1
kind: PredictiveScaler
metadata: {name: shop}
spec:
  targetRef: {kind: Deployment, name: shop}
  mode: Auto
  replicas: {min: 1, max: 30}
  memory: {max: 2Gi}
  load: {query: sum(shop_load)}
  replicaCapacity: %d
  policy: {name: foresail, settings: {hold: 3s}}`, replicaCapacity))
	first := s.Pods(t, shops, "")[0]

	t.Run("memory limits change in place", func(t *testing.T) { s.awaitResize(t, first) })
	t.Run("the Deployment grows before its peak", func(t *testing.T) {
		scaler.AwaitReason(t, s.Cluster, shops, "shop", v1alpha1.ConditionForecasting, v1alpha1.ReasonModelTrusted)
		// A machine too busy to keep up with one night gets the next.
		for midnight := (trainedDays + 1) * stepsPerDay; midnight < len(shop.Values); midnight += stepsPerDay {
			err := s.watchNight(t, shops, shop, midnight)
			if err == nil {
				return
			}
			t.Log(err)
		}
		t.Fatal("no night's peak was met ahead of time")
	})
	t.Run("a node that is forecast to be full is passed over", func(t *testing.T) {
		s.scheduler.AwaitMeasuredNodes(t, 3)
		if node := s.place(t, edge); node != "idle-now" {
			t.Fatalf("with no forecast of the batch job the pod went to %s, so the case shows nothing", node)
		}
		s.Apply(t, edge, `{apiVersion: foresail.dev/v1alpha1, kind: PredictiveScaler, metadata: {name: batch},
 spec: {targetRef: {kind: Deployment, name: batch}, memory: {}}}`)
		s.scheduler.AwaitForecasts(t, 2)
		if node, cores := s.place(t, edge), batchCores(batch.value()); node != "half-busy" || cores > 1 {
			t.Errorf("the pod went to %s, while the batch job used %.1f cores", node, cores)
		}
	})
}

// watchNight follows the shop from the evening's lull to the peak after midnight. The
// replicas for that peak must be asked for while the load gives no sign of it, and be ready when it comes.
func (s *site) watchNight(t *testing.T, namespace string, shop playback, midnight int) error {
	const lullSteps, nightSteps = 9, 4
	night := shop.Values[midnight : midnight+nightSteps]
	peak := slices.Max(night)
	arrival := midnight + slices.Index(night, peak)
	fewest, loadWhenAsked, readyInTime := peak, peak, false
	time.Sleep(time.Until(shop.Time(midnight - lullSteps)))
	for ; shop.index() < arrival; time.Sleep(100 * time.Millisecond) {
		deployment, err := s.Kube.AppsV1().Deployments(namespace).Get(t.Context(), "shop", metav1.GetOptions{})
		harness.Check(t, err)
		asked := float64(*deployment.Spec.Replicas) * replicaCapacity
		if asked < fewest {
			fewest, loadWhenAsked = asked, peak
		}
		if asked >= peak {
			loadWhenAsked = min(loadWhenAsked, shop.value())
		}
		readyInTime = float64(deployment.Status.ReadyReplicas)*replicaCapacity >= peak
	}
	summary := fmt.Sprintf("capacity was down to %.0f; that for a peak of %.0f was asked for at a load of %.0f; ready in time: %t",
		fewest, peak, loadWhenAsked, readyInTime)
	if fewest > reactiveUtilisation*peak || loadWhenAsked/reactiveUtilisation >= peak || !readyInTime {
		return errors.New(summary)
	}
	t.Log(summary)
	return nil
}

// awaitResize waits for the shop's first pod to run, never restarted, with another limit than it began with.
func (s *site) awaitResize(t *testing.T, first corev1.Pod) {
	harness.Eventually(t, "a new limit", func() error {
		for _, pod := range s.Pods(t, first.Namespace, "") {
			if pod.UID == first.UID && pod.Status.ContainerStatuses[0].RestartCount == 0 && !limitOf(pod).Equal(*limitOf(first)) {
				t.Logf("pod %s went from %s to %s", pod.Name, limitOf(first), limitOf(pod))
				return nil
			}
		}
		return fmt.Errorf("the status is %v", scaler.Get(t, s.Cluster, first.Namespace, "shop").Status.Memory)
	})
}

func limitOf(pod corev1.Pod) *resource.Quantity {
	return pod.Status.ContainerStatuses[0].Resources.Limits.Memory()
}

// place returns the edge node that Foresail's scheduler gives a small pod, and removes the pod again.
func (s *site) place(t *testing.T, namespace string) string {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "newcomer-"},
		Spec: corev1.PodSpec{
			SchedulerName: scheduler.Spread, NodeSelector: map[string]string{"pool": "edge"},
			Containers: []corev1.Container{cluster.Sized("newcomer", "500m", "64Mi", "")},
		},
	}
	harness.Check(t, s.Client.Create(t.Context(), pod))
	harness.Eventually(t, "the pod to be bound", func() error {
		harness.Check(t, s.Client.Get(t.Context(), types.NamespacedName{Namespace: namespace, Name: pod.Name}, pod))
		return harness.Equal(pod.Spec.NodeName != "", true)
	})
	harness.Check(t, s.Client.Delete(t.Context(), pod))
	return pod.Spec.NodeName
}
