package convert

import (
	"errors"
	"fmt"
	"slices"
	"time"

	autoscaling "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/replicas"
)

// upstreamTarget is the CPU utilisation that Kubernetes aims at when an HPA names no metric.
const upstreamTarget = 80

// HPA is a user's HorizontalPodAutoscaler.
type HPA struct {
	Autoscaler
	Min, Max int
	Rules    replicas.HPA
	// TargetLoad is the average value for each replica, if that is its target and not a utilisation.
	TargetLoad float64
	OfCPU      bool // its target is
}

// hpaSpec covers autoscaling/v1 as well as v2.
type hpaSpec struct {
	autoscaling.HorizontalPodAutoscalerSpec
	TargetCPUUtilizationPercentage *int32 `json:"targetCPUUtilizationPercentage"`
}

func readHPA(o object) (*HPA, error) {
	if !slices.Contains([]string{"autoscaling/v1", "autoscaling/v2", "autoscaling/v2beta2"}, o.APIVersion) {
		return nil, fmt.Errorf("apiVersion %q is not known; use autoscaling/v2", o.APIVersion)
	}
	var spec hpaSpec
	if err := yaml.UnmarshalStrict(o.Spec, &spec); err != nil {
		return nil, fmt.Errorf("spec: %w", err)
	}
	target := spec.ScaleTargetRef
	h := &HPA{
		Autoscaler: Autoscaler{
			Name: o.Metadata.Name, Namespace: o.Metadata.Namespace,
			Target: v1alpha1.TargetRef{APIVersion: target.APIVersion, Kind: target.Kind, Name: target.Name},
		},
		Min: int(ptr.Deref(spec.MinReplicas, 1)), Max: int(spec.MaxReplicas), Rules: replicas.DefaultHPA(),
	}
	if target.Name == "" || h.Min < 0 || h.Max < max(1, h.Min) {
		return nil, errors.New("it needs a scaleTargetRef, and a maxReplicas of at least 1 and of at least minReplicas")
	}
	if err := h.readMetrics(spec); err != nil {
		return nil, err
	}
	if behavior := spec.Behavior; behavior != nil {
		h.drop("The HPA's behavior (windows, rates, tolerance) is replayed for the HPA, but has no counterpart: Foresail scales up ahead of load and picks its own delay going down.")
		return h, errors.Join(readRules(&h.Rules.Up, behavior.ScaleUp), readRules(&h.Rules.Down, behavior.ScaleDown))
	}
	h.Rules.NoBehavior = true
	return h, nil
}

// readMetrics takes the first metric that load can stand for.
func (h *HPA) readMetrics(spec hpaSpec) error {
	metrics := spec.Metrics
	if len(metrics) == 0 {
		percent := ptr.Deref(spec.TargetCPUUtilizationPercentage, upstreamTarget)
		metrics = []autoscaling.MetricSpec{{Resource: &autoscaling.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscaling.MetricTarget{AverageUtilization: &percent},
		}}}
	}
	found := false
	for _, metric := range metrics {
		name, target, resource := describe(metric)
		switch {
		case found || resource == corev1.ResourceMemory || target.AverageUtilization == nil && target.AverageValue == nil:
			h.drop("The HPA's metric %s is neither replayed nor carried over: a PredictiveScaler follows one load.", name)
			continue
		case target.AverageUtilization != nil:
			h.Rules.Target = float64(*target.AverageUtilization) / 100
			found = h.Rules.Target > 0
		default:
			h.TargetLoad = target.AverageValue.AsApproximateFloat64()
			found = h.TargetLoad > 0
		}
		h.OfCPU = resource == corev1.ResourceCPU
		h.drop("The HPA's target for %s has no counterpart: serviceLevel sets the headroom, from the forecast's own error.", name)
		if resource == "" {
			h.drop("The replay takes the history to be %s, in the same unit. Give its query as spec.load.query.", name)
		}
	}
	if !found {
		return errors.New("none of its metrics can be replayed: one needs an averageUtilization or averageValue above 0, and must not be memory")
	}
	return nil
}

func describe(m autoscaling.MetricSpec) (name string, target autoscaling.MetricTarget, resource corev1.ResourceName) {
	switch {
	case m.Resource != nil:
		return string(m.Resource.Name), m.Resource.Target, m.Resource.Name
	case m.ContainerResource != nil:
		c := m.ContainerResource
		return fmt.Sprintf("%s of container %s", c.Name, c.Container), c.Target, c.Name
	case m.Pods != nil:
		return m.Pods.Metric.Name, m.Pods.Target, ""
	case m.External != nil:
		return m.External.Metric.Name, m.External.Target, ""
	case m.Object != nil:
		return m.Object.Metric.Name, m.Object.Target, ""
	}
	return string(m.Type), target, ""
}

// readRules lays what a manifest states over the defaults in rules.
func readRules(rules *replicas.HPARules, stated *autoscaling.HPAScalingRules) error {
	if stated == nil {
		return nil
	}
	if seconds := stated.StabilizationWindowSeconds; seconds != nil {
		rules.Window = time.Duration(*seconds) * time.Second
	}
	if stated.Tolerance != nil {
		rules.Tolerance = stated.Tolerance.AsApproximateFloat64()
	}
	if len(stated.Policies) > 0 {
		rules.Rates = nil
	}
	for _, policy := range stated.Policies {
		rate := replicas.HPARate{Period: time.Duration(policy.PeriodSeconds) * time.Second}
		switch policy.Type {
		case autoscaling.PodsScalingPolicy:
			rate.Pods = int(policy.Value)
		case autoscaling.PercentScalingPolicy:
			rate.Percent = int(policy.Value)
		}
		if rate.Pods+rate.Percent <= 0 || rate.Period <= 0 || rate.Period > 30*time.Minute {
			return errors.New("a policy in behavior needs a type of Pods or Percent, a value above 0, and periodSeconds from 1 to 1800")
		}
		rules.Rates = append(rules.Rates, rate)
	}
	switch choice := ptr.Deref(stated.SelectPolicy, autoscaling.MaxChangePolicySelect); choice {
	case autoscaling.MaxChangePolicySelect:
	case autoscaling.MinChangePolicySelect:
		rules.Slowest = true
	case autoscaling.DisabledPolicySelect:
		rules.Rates = nil
	default:
		return fmt.Errorf("selectPolicy %q is not Max, Min or Disabled", choice)
	}
	return nil
}
