package placement

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Version is the format of the messages that the scaler sends to the scheduler.
const Version = 1

// PublishPeriod is how often a workload's forecast is sent when nothing else prompts it.
const PublishPeriod = 5 * time.Minute

// maxSteps bounds the length of a Band: a week of five-minute steps.
const maxSteps = 2016

// maxAmount bounds cores and bytes, so that sums of their powers stay finite.
const maxAmount = 1 << 50

// Forecast is what one pod of a workload is expected to use over the coming hours.
type Forecast struct {
	Version   int       `json:"version"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Selector  string    `json:"selector"` // the label selector of its pods, as kubectl writes it
	Issued    time.Time `json:"issued"`

	Start       time.Time `json:"start"` // when the first step begins
	StepSeconds int       `json:"stepSeconds"`
	CPU         Band      `json:"cpu,omitzero"`    // cores, on a node of speed 1
	Memory      Band      `json:"memory,omitzero"` // bytes

	// MemoryRequest is the most that in-place resizing is expected to ask for, in bytes.
	MemoryRequest float64 `json:"memoryRequest,omitempty"`
}

// Band is the mean and standard deviation of use in each step. It is empty for
// a resource that has no forecast.
type Band struct {
	Mean      []float32 `json:"mean"`
	Deviation []float32 `json:"deviation"`
}

// NodeUsage is what was measured on one node.
type NodeUsage struct {
	Version int       `json:"version"`
	Node    string    `json:"node"`
	Issued  time.Time `json:"issued"`

	Speed float64             `json:"speed,omitempty"` // learned for the node's class; zero if unknown
	Pods  map[string]PodUsage `json:"pods,omitempty"`  // by "namespace/name"
}

// PodUsage is a pod's recent use, in the cores of its own node and in bytes.
type PodUsage struct {
	CPU    Level `json:"cpu"`
	Memory Level `json:"memory"`
}

// Level is the mean and standard deviation of use that has no known shape in time.
type Level struct {
	Mean      float32 `json:"mean"`
	Deviation float32 `json:"deviation"`
}

// Validate reports why the forecast cannot be used.
func (f Forecast) Validate() error {
	switch {
	case f.Version != Version:
		return unknownVersion(f.Version)
	case f.Namespace == "" || f.Name == "" || f.Selector == "":
		return errors.New("a forecast needs a namespace, a name and a selector")
	case f.StepSeconds < 1 || f.StepSeconds > 24*60*60:
		return fmt.Errorf("a step of %d s is not between a second and a day", f.StepSeconds)
	case !isAmount(f.MemoryRequest):
		return fmt.Errorf("memoryRequest: %g is not an amount", f.MemoryRequest)
	}
	if err := f.CPU.validate(); err != nil {
		return fmt.Errorf("cpu: %w", err)
	}
	if err := f.Memory.validate(); err != nil {
		return fmt.Errorf("memory: %w", err)
	}
	return nil
}

func (b Band) validate() error {
	if len(b.Mean) != len(b.Deviation) || len(b.Mean) > maxSteps {
		return fmt.Errorf("%d means and %d deviations: want as many of each, at most %d", len(b.Mean), len(b.Deviation), maxSteps)
	}
	for i := range b.Mean {
		if level := (Level{b.Mean[i], b.Deviation[i]}); !level.valid() {
			return fmt.Errorf("step %d: %g ± %g is not an amount", i, level.Mean, level.Deviation)
		}
	}
	return nil
}

// Validate reports why the measurements cannot be used.
func (u NodeUsage) Validate() error {
	switch {
	case u.Version != Version:
		return unknownVersion(u.Version)
	case u.Node == "":
		return errors.New("usage needs a node")
	case u.Speed != 0 && !ValidSpeed(u.Speed):
		return fmt.Errorf("a speed of %g is not between %g and %g", u.Speed, minSpeed, maxSpeed)
	}
	for name, pod := range u.Pods {
		if !pod.CPU.valid() || !pod.Memory.valid() {
			return fmt.Errorf("pod %q: its use is not an amount", name)
		}
	}
	return nil
}

func (l Level) valid() bool { return isAmount(float64(l.Mean)) && isAmount(float64(l.Deviation)) }

func isAmount(v float64) bool { return !math.IsNaN(v) && v >= 0 && v <= maxAmount }

func unknownVersion(version int) error {
	return fmt.Errorf("format version %d is unknown: this release reads version %d", version, Version)
}

// The range of speeds that is believed.
const (
	minSpeed = 0.01
	maxSpeed = 100.0
)

// ValidSpeed reports whether v can be the speed of a node.
func ValidSpeed(v float64) bool { return v >= minSpeed && v <= maxSpeed }
