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

// Forest fits each tree to a bootstrap sample of the rows, with an output for each
// column of targets. A tree's splits lower the squared error of the first target and
// of one other, each in turn. When ctx ends it returns the trees so far, and at least one.
func Forest(ctx context.Context, data *Binned, targets Matrix, plan Bagging) tree.Forest {
	forest := tree.Forest{Outputs: targets.Columns, Trees: make([]tree.Tree, plan.Trees), Others: make([][]float32, plan.Trees)}
	guides := make([][]float64, targets.Columns)
	for c := range guides {
		guides[c] = centred(targets, c)
	}
	others := guides[min(1, len(guides)-1):]
	var begun atomic.Int64
	var workers sync.WaitGroup
	for range max(1, plan.Workers) {
		workers.Go(func() {
			b := &bagger{grower: newGrower(data, plan.Shape), draws: make([]uint32, data.rows)}
			b.seconds = make([]pull, data.rows)
			for ctx.Err() == nil || begun.Load() == 0 {
				i := int(begun.Add(1)) - 1
				if i >= plan.Trees {
					return
				}
				random := rand.New(rand.NewPCG(plan.Seed, uint64(i)))
				b.bootstrap(random, [2][]float64{guides[0], others[i%len(others)]})
				b.restrict(random, plan.Features)
				b.grow()
				forest.Trees[i], forest.Others[i] = b.valued(targets)
			}
		})
	}
	workers.Wait()
	grown := min(int(begun.Load()), plan.Trees)
	forest.Trees, forest.Others = forest.Trees[:grown], forest.Others[:grown]
	return forest
}

// centred returns a column less its mean, which leaves fixed point its digits for the differences.
func centred(m Matrix, column int) []float64 {
	values, total := make([]float64, m.Rows()), 0.0
	for r := range values {
		values[r] = float64(m.Row(r)[column])
		total += values[r]
	}
	for r := range values {
		values[r] -= total / float64(len(values))
	}
	return values
}

// bagger grows one worker's trees.
type bagger struct {
	*grower
	draws  []uint32  // how often each row is in the tree's sample
	totals []float64 // for each node, its weight and then the weighted sum of each target
}

// bootstrap sets the next tree's rows and pulls. A row that is drawn twice weighs twice.
func (b *bagger) bootstrap(random *rand.Rand, guides [2][]float64) {
	clear(b.draws)
	for range b.draws {
		b.draws[random.IntN(len(b.draws))]++
	}
	largest := 0.0
	for row, times := range b.draws {
		largest += float64(times) * max(math.Abs(guides[0][row]), math.Abs(guides[1][row]))
	}
	b.order, b.residualScale, b.weightScale = b.order[:0], fixedPoint(largest), 1
	for row, times := range b.draws {
		if scale := float64(times) * b.residualScale; times > 0 {
			b.order = append(b.order, int32(row))
			b.firsts[row], b.seconds[row] = newPull(scale*guides[0][row], times), newPull(scale*guides[1][row], 1)
		}
	}
}

func (b *bagger) restrict(random *rand.Rand, features int) {
	if features > 0 && features < len(b.hidden) {
		b.random = random
		for c := range b.hidden {
			b.hidden[c] = c >= features
		}
	}
}

// valued returns the tree just grown, with each node's mean of every target.
func (b *bagger) valued(targets Matrix) (grown tree.Tree, others []float32) {
	width := 1 + targets.Columns
	b.totals = append(b.totals[:0], make([]float64, len(b.nodes)*width)...)
	totalsOf := func(node int) []float64 { return b.totals[node*width:][:width] }
	for _, l := range b.done {
		totals := totalsOf(l.node)
		for _, row := range b.order[l.from:l.to] {
			times := float64(b.draws[row])
			totals[0] += times
			for i, target := range targets.Row(int(row)) {
				totals[1+i] += times * float64(target)
			}
		}
	}
	grown, others = slices.Clone(b.nodes), make([]float32, len(b.nodes)*(targets.Columns-1))
	for node, n := range slices.Backward(grown) {
		totals := totalsOf(node)
		for i := 0; i < width && n.Left != 0; i++ {
			totals[i] = totalsOf(int(n.Left))[i] + totalsOf(int(n.Left) + 1)[i]
		}
		grown[node].Value = float32(totals[1] / totals[0])
		for i, total := range totals[2:] {
			others[node*(targets.Columns-1)+i] = float32(total / totals[0])
		}
	}
	return grown, others
}
