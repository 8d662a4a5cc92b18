package series

import "strings"

// Signal names what a series measures. Names are stored in the bucket.
type Signal string

// The signals of a workload. All are totals over its pods unless stated.
const (
	Load       Signal = "load"        // what replicas are sized for, in the unit of replica capacity
	CPU        Signal = "cpu"         // cores
	Memory     Signal = "memory"      // bytes, the peak of any one pod
	Kills      Signal = "kills"       // out-of-memory kills in the step
	NetworkIn  Signal = "network-in"  // bytes a second
	NetworkOut Signal = "network-out" // bytes a second
	DiskRead   Signal = "disk-read"   // bytes a second
	DiskWrite  Signal = "disk-write"  // bytes a second
	Requests   Signal = "requests"    // a second
	Errors     Signal = "errors"      // failed requests a second
	Latency    Signal = "latency"     // seconds, 95th percentile
	Replicas   Signal = "replicas"    // ready pods
)

// Of narrows the signal to one container, as in "memory:app".
func (s Signal) Of(container string) Signal {
	if container == "" {
		return s.Kind()
	}
	return s.Kind() + ":" + Signal(container)
}

// Kind returns the signal without its container.
func (s Signal) Kind() Signal {
	kind, _, _ := strings.Cut(string(s), ":")
	return Signal(kind)
}

// Container returns the container that the signal is narrowed to, if any.
func (s Signal) Container() string {
	_, container, _ := strings.Cut(string(s), ":")
	return container
}

// Merge returns how samples of this signal that share a step are combined.
func (s Signal) Merge() Merge {
	if kind := s.Kind(); kind == Memory || kind == Kills {
		return Peak
	}
	return Average
}
