package sources

import "github.com/foresail-dev/foresail/scorer/series"

var onePodSignals = []series.Signal{series.CPU, series.Memory}

// Pod asks Latest for the CPU and memory of one pod, whatever owns it.
func Pod(namespace, name string) Workload {
	return Workload{Namespace: namespace, Pods: []string{name}, Signals: onePodSignals}
}
