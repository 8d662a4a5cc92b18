//go:build bench

package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/test/bench/placement/scenario"
)

// rule scores a node from 0 to 100 for a pod with that request.
type rule func(request placement.Resources, node *scenario.Node) float64

// targetPacking is Trimaran's TargetLoadPacking, which fills nodes up to a target CPU percentage.
func targetPacking(target float64) rule {
	return func(request placement.Resources, node *scenario.Node) float64 {
		use := 100 * (node.Mean.CPU + node.Arrived.CPU + request.CPU) / node.Allocatable.CPU
		if use <= target {
			return target + (100-target)*use/target
		}
		return max(0, target*(100-use)/(100-target))
	}
}

// riskBalancing is Trimaran's LoadVariationRiskBalancing. It is also given the
// pods placed since the last measurement, which the original overlooks.
func riskBalancing(request placement.Resources, node *scenario.Node) float64 {
	mean := node.Mean.Plus(node.Arrived, 1).Plus(request, 1)
	risk := func(mean, deviation, allocatable float64) float64 {
		return (min(mean/allocatable, 1) + min(deviation/allocatable, 1)) / 2
	}
	return 100 * (1 - max(risk(mean.CPU, node.Deviation.CPU, node.Allocatable.CPU), risk(mean.Memory, node.Deviation.Memory, node.Allocatable.Memory)))
}

// ruleScheduler goes by one rule and nothing else.
type ruleScheduler struct {
	rule rule
	ties *rand.Rand
}

func alone(r rule) maker {
	return func(context.Context, *scenario.Scenario) (scenario.Scheduler, error) {
		return ruleScheduler{r, newTies()}, nil
	}
}

func (ruleScheduler) Begin(time.Time, []placement.Forecast) error { return nil }
func (ruleScheduler) Remove(*scenario.Pod) error                  { return nil }

func (s ruleScheduler) Place(pod *scenario.Pod, feasible []*scenario.Node) (*scenario.Node, error) {
	return highest(feasible, s.ties, func(i int) float64 { return s.rule(pod.Workload.Request, feasible[i]) }), nil
}

func newTies() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// highest breaks ties at random, as kube-scheduler does.
func highest(nodes []*scenario.Node, ties *rand.Rand, score func(i int) float64) *scenario.Node {
	var best []*scenario.Node
	var top float64
	for i, node := range nodes {
		switch s := score(i); {
		case i == 0 || s > top:
			best, top = append(best[:0], node), s
		case s == top:
			best = append(best, node)
		}
	}
	return best[ties.IntN(len(best))]
}
