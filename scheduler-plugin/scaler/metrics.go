package scaler

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/pipelines/record"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/series"
)

// metrics is what the scaler tells Prometheus. A figure that is unknown has no series.
type metrics struct {
	load, forecast, miss, peak, modelAge *prometheus.GaugeVec
	current, wanted, capacity            *prometheus.GaugeVec
	conditions                           *prometheus.GaugeVec
	scalings                             *prometheus.CounterVec
	periods                              prometheus.Histogram
}

func newMetrics(nats *bus.Bus, recorder *record.Recorder) *metrics {
	add := promauto.With(runtimemetrics.Registry)
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, append([]string{"namespace", "name"}, labels...))
	}
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "foresail_nats_connected", Help: "Whether NATS can be reached."},
		func() float64 { return oneIf(nats.Connected()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "foresail_history_spooled_bytes", Help: "History that is kept on the volume until it is in the bucket."},
		func() float64 { return float64(recorder.Status().SpoolBytes) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "foresail_history_dropped_bytes_total", Help: "History that the spool had no room for."},
		func() float64 { return float64(recorder.Status().DroppedBytes) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "foresail_history_failing", Help: "Whether the last attempt to spool or deliver history failed."},
		func() float64 { return oneIf(recorder.Status().Err != nil) })
	return &metrics{
		load:       gauge("foresail_load", "The load in the last step."),
		forecast:   gauge("foresail_forecast_load", "The load that was forecast for the last step, one step before."),
		miss:       gauge("foresail_forecast_error", "The load in the last step, less its forecast."),
		peak:       gauge("foresail_forecast_peak", "The highest load, at the service level, that is forecast within the start-up time."),
		modelAge:   gauge("foresail_model_age_seconds", "The time since the last sample that the model was trained on."),
		current:    gauge("foresail_replicas_current", "The count that the workload asks for."),
		wanted:     gauge("foresail_replicas_wanted", "The count that Foresail wants."),
		capacity:   gauge("foresail_replica_capacity", "The load that one replica serves."),
		conditions: gauge("foresail_condition", "Whether a condition of the PredictiveScaler is True.", "type"),
		scalings: add.NewCounterVec(prometheus.CounterOpts{Name: "foresail_scalings_total", Help: "Changes that Foresail has made to the count."},
			[]string{"namespace", "name", "reason"}),
		periods: add.NewHistogram(prometheus.HistogramOpts{
			Name: "foresail_period_duration_seconds", Help: "How long it takes to decide all workloads.", Buckets: prometheus.ExponentialBuckets(0.01, 3, 9),
		}),
	}
}

func oneIf(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

var conditionTypes = []string{
	v1alpha1.ConditionReady, v1alpha1.ConditionActive, v1alpha1.ConditionForecasting, v1alpha1.ConditionReplicasSettled, v1alpha1.ConditionMemorySettled,
}

func (m *metrics) observe(t *turn) {
	set := func(gauge *prometheus.GaugeVec, v float64, labels ...string) {
		if labels = append([]string{t.ps.Namespace, t.ps.Name}, labels...); series.Present(v) {
			gauge.WithLabelValues(labels...).Set(v)
		} else {
			gauge.DeleteLabelValues(labels...)
		}
	}
	for _, kind := range conditionTypes {
		holds := series.Missing()
		for _, condition := range t.status.Conditions {
			if condition.Type == kind {
				holds = oneIf(condition.Status == metav1.ConditionTrue)
			}
		}
		set(m.conditions, holds, kind)
	}
	current, wanted, capacity := series.Missing(), series.Missing(), series.Missing()
	if status := t.status.Replicas; status != nil && t.target != nil {
		current, wanted, capacity = float64(status.Current), float64(status.Wanted), t.observed.Capacity
	}
	set(m.current, current)
	set(m.wanted, wanted)
	set(m.capacity, capacity)
	if !t.newStep {
		return
	}
	load, foreseen, peak, age := t.reading.Value(series.Load), series.Missing(), series.Missing(), series.Missing()
	if model := t.status.Model; model != nil {
		foreseen, age = t.model.foreseen, t.at.Sub(model.TrainedThrough.Time).Seconds()
	}
	if o := &t.observed; o.Forecast != nil {
		peak = o.Forecast.Peak(o.Lead(), o.ServiceLevel)
	}
	set(m.load, load)
	set(m.forecast, foreseen)
	set(m.miss, load-foreseen)
	set(m.peak, peak)
	set(m.modelAge, age)
}

func (m *metrics) forget(ps *v1alpha1.PredictiveScaler) {
	labels := prometheus.Labels{"namespace": ps.Namespace, "name": ps.Name}
	for _, gauge := range []*prometheus.GaugeVec{m.load, m.forecast, m.miss, m.peak, m.modelAge, m.current, m.wanted, m.capacity, m.conditions} {
		gauge.DeletePartialMatch(labels)
	}
	m.scalings.DeletePartialMatch(labels)
}
