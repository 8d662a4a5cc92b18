package main

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
)

// registerMetrics adds to kube-scheduler's own what the plugin has to go on.
func registerMetrics(board *nodes.Board) {
	legacyregistry.Registerer().MustRegister(
		prometheus.NewGaugeFunc(
			prometheus.GaugeOpts{Name: "foresail_scheduler_forecasts", Help: "Workloads with a fresh forecast."},
			func() float64 { return float64(board.View(time.Now()).Forecasts) }),
		prometheus.NewGaugeFunc(
			prometheus.GaugeOpts{Name: "foresail_scheduler_measured_nodes", Help: "Nodes with fresh measurements."},
			func() float64 { return float64(board.View(time.Now()).MeasuredNodes) }),
	)
}
