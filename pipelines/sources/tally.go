package sources

import (
	"cmp"
	"slices"
	"sync"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Usage is one measurement of a container, or of a whole pod.
type Usage struct {
	Namespace, Pod, Container string
	Value                     float64
}

// usable reports whether v can be an amount of something.
func usable(v float64) bool { return series.Present(v) && v >= 0 }

// byContainer reports whether a signal is also kept for each container.
func byContainer(signal series.Signal) bool { return signal == series.Memory || signal == series.Kills }

// totals turns the usage of one workload's pods in one step into its signals.
type totals struct {
	values    map[series.Signal]float64
	podMemory map[string]float64
}

func newTotals() totals { return totals{map[series.Signal]float64{}, map[string]float64{}} }

func (t totals) add(signal series.Signal, u Usage) {
	if signal == series.Memory {
		t.podMemory[u.Pod] += u.Value
		t.values[signal] = max(t.values[signal], t.podMemory[u.Pod])
		t.values[signal.Of(u.Container)] = max(t.values[signal.Of(u.Container)], u.Value)
		return
	}
	t.values[signal] += u.Value
	if byContainer(signal) && u.Container != "" {
		t.values[signal.Of(u.Container)] += u.Value
	}
}

// Tally gathers what a source measured in one step into a reading for each
// workload. Its methods may be called concurrently.
type Tally struct {
	workloads []Workload
	needs     [][]series.Signal

	mu       sync.Mutex
	pods     *podIndex
	totals   []totals
	memory   [][]Usage
	errs     []error
	reported map[podSignal]bool
}

type podSignal struct {
	objectName
	signal series.Signal
}

// NewTally returns an empty tally.
func NewTally(workloads []Workload) *Tally {
	t := &Tally{workloads: workloads, pods: newPodIndex(workloads), errs: make([]error, len(workloads)), reported: map[podSignal]bool{}}
	t.memory = make([][]Usage, len(workloads))
	for _, w := range workloads {
		t.needs, t.totals = append(t.needs, w.Needs()), append(t.totals, newTotals())
	}
	return t
}

// Wanted returns, for each signal that must be measured, the indexes of the workloads that need it.
func (t *Tally) Wanted() map[series.Signal][]int {
	wanted := map[series.Signal][]int{}
	for i, needs := range t.needs {
		for _, signal := range needs {
			wanted[signal] = append(wanted[signal], i)
		}
	}
	return wanted
}

// Namespaces returns the distinct namespaces of some of the workloads, sorted.
func (t *Tally) Namespaces(workloads []int) []string {
	namespaces := make([]string, len(workloads))
	for n, i := range workloads {
		namespaces[n] = t.workloads[i].Namespace
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// Add counts usage towards the workloads that own the pod, if any.
func (t *Tally) Add(signal series.Signal, u Usage) {
	if !usable(u.Value) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, i := range t.pods.owners(u.Namespace, u.Pod) {
		warmingUp := !byContainer(signal) && slices.Contains(t.workloads[i].Starting, u.Pod)
		if slices.Contains(t.needs[i], signal) && !warmingUp {
			t.totals[i].add(signal, u)
			if signal == series.CPU && u.Container != "" {
				t.totals[i].values[signal.Of(u.Container)] += u.Value
			}
			t.reported[podSignal{objectName{u.Namespace, u.Pod}, signal}] = true
			if signal == series.Memory {
				t.memory[i] = append(t.memory[i], u)
			}
		}
	}
}

// set records a signal that is measured for a workload as a whole.
func (t *Tally) set(workload int, signal series.Signal, v float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if usable(v) {
		t.totals[workload].values[signal] = v
	}
}

// Fail records why something could not be measured for some of the workloads.
func (t *Tally) Fail(err error, workloads ...int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, i := range workloads {
		t.errs[i] = cmp.Or(t.errs[i], err)
	}
}

// Readings ends the tally.
func (t *Tally) Readings() []Reading {
	readings := make([]Reading, len(t.workloads))
	for i, w := range t.workloads {
		readings[i] = Reading{Values: t.totals[i].values, Memory: t.memory[i], Err: t.errs[i]}
		measured := w.Measured(series.Load)
		load, ok := readings[i].Values[measured]
		if !ok || !slices.Contains(w.Signals, series.Load) {
			continue
		}
		readings[i].Values[series.Load] = load
		if _, overPods := podMetrics[measured]; overPods {
			readings[i].Partial = slices.ContainsFunc(w.Pods, func(pod string) bool {
				return !t.reported[podSignal{objectName{w.Namespace, pod}, measured}]
			})
		}
	}
	return readings
}
