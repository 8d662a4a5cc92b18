package placement

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRemovalsRelieveTheNodesInNeed(t *testing.T) {
	pod := steady(0.5, gib)
	fullLater := on(fourCores, pod, peaking(3.8, 2))
	crowded := on(fourCores, pod, pod, pod, steady(1, gib))
	busy := on(fourCores, pod, steady(1.8, gib))
	replicas := []Replica{{pod, on(fourCores, pod), ""}, {pod, crowded, ""}, {pod, crowded, ""}, {pod, crowded, ""}, {pod, busy, ""}, {pod, fullLater, ""}}
	// Once one has left the crowded node, the busy one is worse off.
	if got := Removals(replicas, 3); got[0] != 5 || !slices.Contains(got, 1) || !slices.Contains(got, 4) {
		t.Errorf("removed %v, want 5 and then 1 and 4", got)
	}
}

func TestRemovalsKeepZonesBalanced(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pod := steady(0.5, gib)
	for range 100 {
		var replicas []Replica
		for i := range 12 {
			replicas = append(replicas, Replica{pod, NewLoad(fourCores, append(randomPods(random, 6), pod)), "abc"[i%3 : i%3+1]})
		}
		gone := map[string]int{}
		for _, i := range Removals(replicas, 3) {
			gone[replicas[i].Zone]++
		}
		if len(gone) != 3 {
			t.Fatalf("12 to 9 took %v", gone)
		}
	}
}

func TestRemovalsOfTooManyOrTooFew(t *testing.T) {
	pod := steady(1, gib)
	for count, want := range map[int]int{-2: 0, 0: 0, 5: 1} {
		if got := Removals([]Replica{{pod, on(fourCores, pod), ""}}, count); len(got) != want {
			t.Errorf("asked for %d of one, got %v", count, got)
		}
	}
}
