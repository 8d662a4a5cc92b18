// Package metricsserver measures CPU and memory through the resource metrics
// API, for clusters that have neither Prometheus nor InfluxDB.
package metricsserver

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	metrics "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/series"
)

// maxAge is how old a measurement may be: twice the longest usual resolution of metrics-server.
const maxAge = 2 * time.Minute

// Source is a sources.Source that knows only the present.
type Source struct{ client metrics.PodMetricsesGetter }

// New returns the source of a cluster. It needs to list pods.metrics.k8s.io.
func New(config *rest.Config) (*Source, error) {
	client, err := metrics.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("metrics-server: %w", err)
	}
	return &Source{client}, nil
}

// History implements sources.Source.
func (*Source) History(context.Context, sources.Workload, sources.Span) (series.Frame, error) {
	return series.Frame{}, sources.ErrNoHistory
}

// Latest implements sources.Source with one request.
func (s *Source) Latest(ctx context.Context, workloads []sources.Workload, at time.Time, _ time.Duration) []sources.Reading {
	tally := sources.NewTally(workloads)
	wanted := tally.Wanted()
	if wanting := slices.Concat(wanted[series.CPU], wanted[series.Memory]); len(wanting) > 0 {
		tally.Fail(s.tallyPods(ctx, tally, tally.Namespaces(wanting), at), wanting...)
	}
	for signal, wanting := range wanted {
		if signal != series.CPU && signal != series.Memory {
			tally.Fail(fmt.Errorf("%s %w: metrics-server gives only CPU and memory", signal, sources.ErrUnsupported), wanting...)
		}
	}
	return tally.Readings()
}

func (s *Source) tallyPods(ctx context.Context, tally *sources.Tally, namespaces []string, at time.Time) error {
	namespace := metav1.NamespaceAll
	if len(namespaces) == 1 {
		namespace = namespaces[0]
	}
	pods, err := s.client.PodMetricses(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("metrics-server: %w", err)
	}
	for _, pod := range pods.Items {
		if at.Sub(pod.Timestamp.Time) > maxAge {
			continue
		}
		for _, container := range pod.Containers {
			for resource, quantity := range container.Usage {
				// The API names its two resources as Foresail names these signals.
				tally.Add(series.Signal(resource), sources.Usage{
					Namespace: pod.Namespace, Pod: pod.Name, Container: container.Name, Value: quantity.AsApproximateFloat64(),
				})
			}
		}
	}
	return nil
}
