package plan

import "time"

const (
	// pendingSteps gives a node autoscaler time to answer pending pods.
	pendingSteps = 3
	// leastPending is how many pods must be stuck before the site is blamed. One
	// may be stuck for a reason of its own, such as a volume on a lost node.
	leastPending = 2
)

// Scheduling is how a workload's pods fare in finding nodes.
type Scheduling struct {
	Unschedulable int           // pods for which no node was found
	Longest       time.Duration // that one of them has waited
	NewestStuck   bool          // the newest pod is one of them
	Refused       bool          // pods cannot even be created, as when a quota is used up
}

// Room reports whether the site is full, and if so the highest count worth asking for.
func (s Scheduling) Room(current int, step time.Duration) (count int, full bool) {
	switch {
	case s.Refused:
		return current, true
	case s.NewestStuck && s.Longest >= pendingSteps*step:
		return current + max(0, leastPending-s.Unschedulable), true
	}
	return 0, false
}
