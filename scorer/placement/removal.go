package placement

import "slices"

// Replica is a pod that a scale-in may remove.
type Replica struct {
	Pod  Pod
	Load *Load // of its node, the pod included; shared by the replicas there
	Zone string
}

// Removals returns the indices of the count replicas to remove, in order: each
// from a zone that has the most left, and there the one whose going relieves its
// node most. It takes them out of their Loads.
func Removals(replicas []Replica, count int) []int {
	inZone, left := map[string]int{}, make([]int, len(replicas))
	costs := make([]float64, len(replicas)) // negative: what going takes off the node
	for i, r := range replicas {
		inZone[r.Zone]++
		left[i], costs[i] = i, r.Load.assess(r.Pod, -1).Cost
	}
	var order []int
	for range min(count, len(replicas)) {
		next := left[0]
		for _, i := range left {
			if lead := inZone[replicas[i].Zone] - inZone[replicas[next].Zone]; lead > 0 || lead == 0 && costs[i] < costs[next] {
				next = i
			}
		}
		gone := replicas[next]
		order, left = append(order, next), slices.DeleteFunc(left, func(i int) bool { return i == next })
		inZone[gone.Zone]--
		gone.Load.change(-1, gone.Pod)
		for _, i := range left {
			if replicas[i].Load == gone.Load {
				costs[i] = gone.Load.assess(replicas[i].Pod, -1).Cost
			}
		}
	}
	return order
}
