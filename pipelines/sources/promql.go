package sources

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// The queries below are templates. $pods stands for the matchers that choose
// pods, $window for a range that holds a few scrapes, and $step for the step.
const (
	cpuCounter = "container_cpu_usage_seconds_total"
	// containers drops the sandbox and the pod's own cgroup, which would count everything twice.
	containers = `{$pods,container!="",container!="POD"}`
	// eachContainer also drops the copies left by a kubelet that is scraped twice.
	eachContainer = "max by (namespace,pod,container)"
	restarts      = "kube_pod_container_status_restarts_total{$pods}"
)

// podMetrics gives each signal's usage by pod, and by container where that is known.
var podMetrics = map[series.Signal]string{
	series.CPU:        eachContainer + "(rate(" + cpuCounter + containers + "[$window]))",
	series.Memory:     eachContainer + "(max_over_time(container_memory_working_set_bytes" + containers + "[$window]))",
	series.NetworkIn:  podRate("container_network_receive_bytes_total{$pods}", "interface"),
	series.NetworkOut: podRate("container_network_transmit_bytes_total{$pods}", "interface"),
	series.DiskRead:   podRate("container_fs_reads_bytes_total"+containers, "container,device"),
	series.DiskWrite:  podRate("container_fs_writes_bytes_total"+containers, "container,device"),
	series.Replicas:   `max by (namespace,pod)(kube_pod_status_ready{$pods,condition="true"})`,
	// A restart is a kill when the container's last exit was one.
	series.Kills: "clamp_min(" + eachContainer + "(" + restarts + ") - " + eachContainer + "(" + restarts + " offset $step or " + restarts + "), 0)" +
		" * (" + eachContainer + `(kube_pod_container_status_last_terminated_reason{$pods,reason="OOMKilled"}) or 0 * ` + eachContainer + "(" + restarts + "))",
}

func podRate(counter, parts string) string {
	return "sum by (namespace,pod)(max by (namespace,pod," + parts + ")(rate(" + counter + "[$window])))"
}

// timing fills in a template's durations.
func timing(template string, window, step time.Duration) string {
	return strings.NewReplacer("$window", promDuration(window), "$step", promDuration(step)).Replace(template)
}

func promDuration(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) + "ms" }

func equals(label, value string) string    { return label + "=" + strconv.Quote(value) }
func matches(label, pattern string) string { return label + "=~" + strconv.Quote(pattern) }

// anyOf returns a pattern that matches just the given texts.
func anyOf(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = regexp.QuoteMeta(text)
	}
	return strings.Join(quoted, "|")
}

// ownedUsage narrows usage to the workload's pods: by owner wherever
// kube-state-metrics knows a pod, and by the form of its name where it does not.
func ownedUsage(usage string, w Workload) string {
	namespace, owner := equals("namespace", w.Namespace), equals("owner_name", w.Name)
	if w.Kind != "" {
		owner += "," + equals("owner_kind", w.Kind)
	} else {
		owner += `,owner_kind!="Job"`
	}
	candidates := namespace + "," + matches("pod", regexp.QuoteMeta(w.podPrefix())+".*")
	owned := fmt.Sprintf(`kube_pod_owner{%[1]s,%[2]s} or kube_pod_owner{%[1]s,owner_kind="ReplicaSet"} and on (owner_name) `+
		`label_replace(kube_replicaset_owner{%[3]s,%[2]s}, "owner_name", "$1", "replicaset", "(.+)")`, candidates, owner, namespace)
	return fmt.Sprintf("((%s) and on (pod) (%s)) or ((%s) unless on (pod) kube_pod_owner{%s})",
		strings.ReplaceAll(usage, "$pods", candidates), owned,
		strings.ReplaceAll(usage, "$pods", namespace+","+matches("pod", w.podPattern())), candidates)
}

// overPods is totals.add for the server to do, so that long histories of many pods stay small.
func overPods(signal series.Signal, usage string) string {
	switch signal {
	case series.Memory:
		return fmt.Sprintf("max by (container)(%s) or max(sum by (pod)(%[1]s))", usage)
	case series.Kills:
		return fmt.Sprintf("sum by (container)(%s) or sum(%[1]s)", usage)
	}
	return "sum(" + usage + ")"
}
