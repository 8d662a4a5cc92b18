package sources

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/scorer/series"
)

// preset knows the metrics of one proxy.
type preset struct {
	requests string // counter of all responses
	failures string // matcher for the 5xx among them
	buckets  string // latency histogram
	perSec   int    // units of that histogram in a second
	mean     string // gauge of mean latency, for a proxy without a histogram
	// backends returns the ways in which the proxy's metrics may name a Service.
	backends func(namespace, service string) []string
}

var presets = map[string]preset{
	"envoy": {
		requests: "envoy_cluster_upstream_rq_xx", failures: `envoy_response_code_class="5"`,
		buckets: "envoy_cluster_upstream_rq_time_bucket", perSec: 1000,
		backends: func(namespace, service string) []string {
			// Contour, Envoy Gateway (by route) and Istio.
			names := backendPattern(`%[1]s[_/]%[2]s[_/].+|httproute/%[1]s/%[2]s/rule/.+|outbound\|[0-9]+\|[^|]*\|%[2]s\.%[1]s\.svc\..+`, namespace, service)
			return []string{matches("envoy_cluster_name", names), matches("cluster_name", names)}
		},
	},
	"haproxy": {
		requests: "haproxy_backend_http_responses_total", failures: `code="5xx"`,
		mean: "haproxy_backend_response_time_average_seconds",
		backends: func(namespace, service string) []string {
			return []string{matches("proxy", backendPattern(`%s_(svc_)?%s_[^_]+`, namespace, service))}
		},
	},
	"ingress-nginx": {
		requests: "nginx_ingress_controller_requests", failures: `status=~"5.."`,
		buckets: "nginx_ingress_controller_request_duration_seconds_bucket", perSec: 1,
		backends: func(namespace, service string) []string {
			// Prometheus renames the labels that clash with those of the controller's own pod.
			return []string{
				equals("namespace", namespace) + `,exported_namespace="",` + equals("service", service),
				equals("exported_namespace", namespace) + "," + equals("service", service),
				equals("exported_namespace", namespace) + "," + equals("exported_service", service),
			}
		},
	},
	"traefik": {
		requests: "traefik_service_requests_total", failures: `code=~"5.."`,
		buckets: "traefik_service_request_duration_seconds_bucket", perSec: 1,
		backends: func(namespace, service string) []string {
			names := backendPattern(`%s-%s-[^-]+@kubernetes.*`, namespace, service)
			return []string{matches("service", names), matches("exported_service", names)}
		},
	},
}

// Presets returns the proxies whose metrics are known.
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

func backendPattern(format, namespace, service string) string {
	return fmt.Sprintf(format, regexp.QuoteMeta(namespace), regexp.QuoteMeta(service))
}

// ingressQuery returns the template for a signal that the workload's proxy
// counts, and the counter whose scrapes set its window.
func ingressQuery(w Workload, signal series.Signal) (template, counter string, err error) {
	if signal != series.Requests && signal != series.Errors && signal != series.Latency {
		return "", "", unsupported(signal, "there is no such signal")
	}
	p, ok := presets[w.Ingress.Preset]
	if !ok {
		return "", "", unsupported(signal, "it needs an ingress preset, one of "+strings.Join(Presets(), ", "))
	}
	union := func(function, metric, matcher string) string {
		backends := p.backends(w.Namespace, cmp.Or(w.Ingress.Service, w.Name))
		for i, backend := range backends {
			backends[i] = fmt.Sprintf("%s(%s{%s%s}[$window])", function, metric, backend, matcher)
		}
		return strings.Join(backends, " or ")
	}
	requests := "sum(" + union("rate", p.requests, "") + ")"
	switch {
	case signal == series.Requests:
		template = requests
	case signal == series.Errors:
		// Until the first failure there is no series for failures.
		template = fmt.Sprintf("sum(%s) or 0 * %s", union("rate", p.requests, ","+p.failures), requests)
	case p.mean != "":
		template = "max(" + union("avg_over_time", p.mean, "") + ")"
	default:
		template = fmt.Sprintf("histogram_quantile(0.95, sum by (le)(%s)) / %d", union("rate", p.buckets, ""), p.perSec)
	}
	return template, p.requests, nil
}
