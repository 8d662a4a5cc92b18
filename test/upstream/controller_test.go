package upstream

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/scale"
	clienttesting "k8s.io/client-go/testing"
	managerconfig "k8s.io/kube-controller-manager/config/v1alpha1"
	defaults "k8s.io/kubernetes/pkg/apis/autoscaling/v2"
	"k8s.io/kubernetes/pkg/controller/podautoscaler"
	"k8s.io/kubernetes/pkg/controller/podautoscaler/config/v1alpha1"
	"k8s.io/kubernetes/pkg/controller/podautoscaler/metrics"
	"sigs.k8s.io/yaml"

	"github.com/foresail-dev/foresail/scorer/series"
)

// runController runs kube-controller-manager's HPA controller, with its default
// flags, on a fake clock. It returns the replicas at the end of each step.
func runController(t *testing.T, manifest string, load series.Series) []int {
	var hpa autoscaling.HorizontalPodAutoscaler
	if err := yaml.UnmarshalStrict([]byte(manifest), &hpa); err != nil {
		t.Fatal(err)
	}
	defaults.SetDefaults_HorizontalPodAutoscaler(&hpa)
	var flags managerconfig.HPAControllerConfiguration
	v1alpha1.RecommendedDefaultHPAControllerConfiguration(&flags)
	utilruntime.ErrorHandlers = nil // they log each gap, and pause by the real clock

	var counts []int
	synctest.Test(t, func(t *testing.T) {
		client := fake.NewClientset(&hpa)
		client.PrependReactor("*", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
			// Events and status are dropped, which is quicker: no decision reads them.
			if action.GetResource().Resource == "events" {
				return true, &corev1.Event{}, nil
			}
			return action.GetSubresource() == "status", &hpa, nil
		})
		mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{{Group: "apps", Version: "v1"}})
		mapper.Add(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}, meta.RESTScopeNamespace)
		factory := informers.NewSharedInformerFactory(client, 0)
		target := &deployment{replicas: firstReplicas}
		metric := &externalMetric{}
		controller := podautoscaler.NewHorizontalController(t.Context(), client.CoreV1(), target, client.AutoscalingV2(),
			mapper, metric, factory.Autoscaling().V2().HorizontalPodAutoscalers(), factory.Core().V1().Pods(),
			flags.HorizontalPodAutoscalerSyncPeriod.Duration, flags.HorizontalPodAutoscalerDownscaleStabilizationWindow.Duration,
			flags.HorizontalPodAutoscalerTolerance, flags.HorizontalPodAutoscalerCPUInitializationPeriod.Duration,
			flags.HorizontalPodAutoscalerInitialReadinessDelay.Duration)
		factory.Start(t.Context().Done())
		t.Cleanup(factory.Shutdown)
		synctest.Wait()

		metric.load = series.Series{Grid: series.Grid{Start: time.Now(), Step: load.Step}, Values: load.Values}
		go controller.Run(t.Context(), 1)
		for i := range load.Values {
			time.Sleep(time.Until(metric.load.Time(i+1)) - time.Millisecond)
			synctest.Wait()
			counts = append(counts, int(target.replicas))
		}
	})
	return counts
}

// deployment is the scale subresource of a workload whose pods start at once.
type deployment struct {
	scale.ScaleInterface
	replicas int32
}

func (d *deployment) Scales(string) scale.ScaleInterface { return d }

func (d *deployment) Get(context.Context, schema.GroupResource, string, metav1.GetOptions) (*autoscalingv1.Scale, error) {
	return &autoscalingv1.Scale{
		Spec:   autoscalingv1.ScaleSpec{Replicas: d.replicas},
		Status: autoscalingv1.ScaleStatus{Replicas: d.replicas, Selector: "app=shop"},
	}, nil
}

func (d *deployment) Update(_ context.Context, _ schema.GroupResource, s *autoscalingv1.Scale, _ metav1.UpdateOptions) (*autoscalingv1.Scale, error) {
	d.replicas = s.Spec.Replicas
	return s, nil
}

// externalMetric serves the load of the step that the clock is in.
type externalMetric struct {
	metrics.MetricsClient
	load series.Series
}

func (m *externalMetric) GetExternalMetric(string, string, labels.Selector) ([]int64, time.Time, error) {
	time.Sleep(time.Microsecond) // as on a real clock, a wish made a whole window ago is past it
	value := m.load.Values[time.Since(m.load.Start)/m.load.Step]
	if !series.Present(value) {
		return nil, time.Time{}, errors.New("no sample")
	}
	return []int64{int64(1000 * value)}, time.Now(), nil
}
