// Package sizing turns what a memory policy wishes into sizes that are safe to
// give to running containers. A Tracker follows one container of a workload over
// time and says what it wants; Fit holds that to what one pod and its
// surroundings allow. All sizes are in bytes.
package sizing

import "math"

const mebibyte = 1 << 20

// Size is a container's memory. Zero means that it states none.
type Size struct {
	Request float64 `json:"request"`
	Limit   float64 `json:"limit"`
}

// Unbounded is a ceiling or a spare amount that never binds.
var Unbounded = Size{math.Inf(1), math.Inf(1)}

// Max returns the higher request and the higher limit.
func (s Size) Max(other Size) Size {
	return Size{max(s.Request, other.Request), max(s.Limit, other.Limit)}
}

// Plus returns s with other added the given number of times.
func (s Size) Plus(other Size, times float64) Size {
	return Size{s.Request + times*other.Request, s.Limit + times*other.Limit}
}

// Exceeds reports whether the request or the limit is above other's.
func (s Size) Exceeds(other Size) bool { return s.Request > other.Request || s.Limit > other.Limit }

// Tied reports whether request and limit are the same. Resizing keeps them so,
// or keeps them apart, and thus never changes a pod's QoS class.
func (s Size) Tied() bool { return s.Limit > 0 && s.Request == s.Limit }

// Reason says what settled a size. A policy's own reasons pass through.
type Reason string

// The reasons that sizing adds to those of a policy.
const (
	ReasonStartupPeak Reason = "StartupPeak" // starting takes more than running
	ReasonLoad        Reason = "LoadPerPod"  // each pod is about to carry more
	ReasonRuntimeHeap Reason = "RuntimeHeap" // the runtime may fill its heap
	ReasonTemplate    Reason = "Template"    // no minimum permits a limit below the template's
	ReasonMinimum     Reason = "Minimum"     // the stated minimum
)

// RoundUp rounds to whole mebibytes.
func RoundUp(bytes float64) float64 { return math.Ceil(bytes/mebibyte) * mebibyte }

func roundDown(bytes float64) float64 { return math.Floor(bytes/mebibyte) * mebibyte }
