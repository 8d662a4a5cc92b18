package trees

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// Bagging says how a random forest is grown (Breiman, 2001).
type Bagging struct {
	Shape
	Trees    int
	Features int // columns that each split chooses from; zero for all
	Seed     uint64
	Workers  int // the result does not depend on it
}

// Forest fits each tree to a bootstrap sample of the rows. A split lowers the
// squared error of both of a row's targets together. When ctx ends it returns
// the trees so far, and at least one.
func Forest(ctx context.Context, data *Binned, targets [][2]float32, plan Bagging) tree.Forest {
	forest := tree.Forest{Trees: make([]tree.Tree, plan.Trees), Seconds: make([][]float32, plan.Trees)}
	var mean [2]float64
	for _, target := range targets {
		mean[0], mean[1] = mean[0]+float64(target[0]), mean[1]+float64(target[1])
	}
	forest.Base = [2]float64{mean[0] / float64(len(targets)), mean[1] / float64(len(targets))}
	var begun atomic.Int64
	var workers sync.WaitGroup
	for range max(1, plan.Workers) {
		workers.Go(func() {
			g, draws := newGrower(data, plan.Shape), make([]uint32, data.rows)
			g.seconds = make([]pull, data.rows)
			for ctx.Err() == nil || begun.Load() == 0 {
				i := int(begun.Add(1)) - 1
				if i >= plan.Trees {
					return
				}
				random := rand.New(rand.NewPCG(plan.Seed, uint64(i)))
				g.bootstrap(random, targets, forest.Base, draws)
				g.restrict(random, plan.Features)
				g.grow()
				forest.Trees[i], forest.Seconds[i] = slices.Clone(g.nodes), slices.Clone(g.others)
			}
		})
	}
	workers.Wait()
	grown := min(int(begun.Load()), plan.Trees)
	forest.Trees, forest.Seconds = forest.Trees[:grown], forest.Seconds[:grown]
	return forest
}

// bootstrap sets the next tree's rows and pulls. A row that is drawn twice weighs twice.
func (g *grower) bootstrap(random *rand.Rand, targets [][2]float32, base [2]float64, draws []uint32) {
	clear(draws)
	for range draws {
		draws[random.IntN(len(draws))]++
	}
	residual := func(row, output int) float64 {
		return float64(draws[row]) * (float64(targets[row][output]) - base[output])
	}
	var first, second float64
	for row := range draws {
		first, second = first+math.Abs(residual(row, 0)), second+math.Abs(residual(row, 1))
	}
	g.order, g.residualScale, g.weightScale = g.order[:0], fixedPoint(max(first, second)), 1
	for row, times := range draws {
		if times > 0 {
			g.order = append(g.order, int32(row))
			g.firsts[row] = newPull(residual(row, 0)*g.residualScale, times)
			g.seconds[row] = newPull(residual(row, 1)*g.residualScale, 1)
		}
	}
}

func (g *grower) restrict(random *rand.Rand, features int) {
	if features > 0 && features < len(g.hidden) {
		g.random = random
		for c := range g.hidden {
			g.hidden[c] = c >= features
		}
	}
}
