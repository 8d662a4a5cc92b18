package placement

import (
	"cmp"
	"slices"
	"time"
)

// startsKept is how many of a class's latest starts are remembered.
const startsKept = 10

// Start is one pod's way from being bound to serving, image pull included.
type Start struct {
	Pod   string        `json:"pod"` // tells starts apart
	Bound time.Time     `json:"bound"`
	Took  time.Duration `json:"took"`
}

// Startups is one workload's latest starts, by class of node.
type Startups map[string][]Start

// Observe takes a start. Seeing a pod again changes nothing.
func (s Startups) Observe(class string, start Start) {
	if slices.ContainsFunc(s[class], func(seen Start) bool { return seen.Pod == start.Pod }) {
		return
	}
	starts := append(s[class], start)
	slices.SortFunc(starts, func(a, b Start) int { return cmp.Or(b.Bound.Compare(a.Bound), cmp.Compare(a.Pod, b.Pod)) })
	s[class] = starts[:min(len(starts), startsKept)]
}

// Slowest returns the start-up time of the slowest class, as the next replica
// may go to any; measured is false before the first start. Of five starts or
// more, a class's longest is set aside as a mishap.
func (s Startups) Slowest() (took time.Duration, measured bool) {
	for _, starts := range s {
		if len(starts) == 0 {
			continue
		}
		longestFirst := slices.SortedFunc(slices.Values(starts), func(a, b Start) int { return cmp.Compare(b.Took, a.Took) })
		took, measured = max(took, longestFirst[min(len(starts)/5, 1)].Took), true
	}
	return took, measured
}
