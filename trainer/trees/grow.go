package trees

import (
	"math"
	"math/rand/v2"

	"github.com/foresail-dev/foresail/scorer/tree"
)

// Shape bounds one tree. A size is a summed weight in boosting, and a number of
// distinct rows in a forest.
type Shape struct {
	Leaves   int     // the best leaf is split first until there are this many; zero for no bound
	Depth    int     // zero for no bound
	MinLeaf  float64 // least size of a leaf
	MinSplit float64 // least size of a node that is split
	Ridge    float64 // weight added to every leaf, which shrinks small ones
}

// leaf is a node with its rows at order[from:to].
type leaf struct {
	sums
	node, depth int
	from, to    int
	histogram   histogram // nil once it is known to stay a leaf
	best        split
}

type split struct {
	gain   float64
	column int32
	bin    uint8
	left   sums
}

// grower keeps its buffers from one tree to the next.
type grower struct {
	histograms
	shape Shape

	// What a tree is fitted to. The pulls are indexed by row; seconds is nil in boosting.
	order                      []int32
	firsts, seconds            []pull
	residualScale, weightScale float64
	// hidden marks the columns that a split may not use. random, if set, shuffles it at each node.
	hidden []bool
	random *rand.Rand

	spare      []int32
	open, done []leaf
	nodes      tree.Tree
}

func newGrower(data *Binned, shape Shape) *grower {
	return &grower{
		histograms: newHistograms(data), shape: shape, hidden: make([]bool, data.columns),
		order: make([]int32, data.rows), spare: make([]int32, data.rows), firsts: make([]pull, data.rows),
	}
}

// grow leaves a tree in g.nodes, and its leaves in g.done.
func (g *grower) grow() {
	g.nodes, g.done = g.nodes[:0], g.done[:0]
	root := leaf{to: len(g.order)}
	var unused histogram
	root.histogram, unused = g.separate(&root, g.blank())
	g.release(unused)
	for _, c := range root.histogram {
		if c.column == 0 {
			root.sums = sums{root.first + c.first, root.second + c.second}
		}
	}
	g.admit(root)
	for len(g.open) > 0 && len(g.open)+len(g.done) != g.shape.Leaves {
		g.splitLeaf(g.next())
	}
	for _, l := range g.open {
		g.close(l)
	}
	g.open = g.open[:0]
}

// next removes the leaf to split. Without a bound on leaves the order does not
// matter, and the newest keeps few histograms alive.
func (g *grower) next() leaf {
	last := len(g.open) - 1
	best := last
	for i := 0; i < last && g.shape.Leaves > 0; i++ {
		if g.open[i].best.gain > g.open[best].best.gain {
			best = i
		}
	}
	chosen := g.open[best]
	g.open[best], g.open = g.open[last], g.open[:last]
	return chosen
}

// admit makes l the tree's next node.
func (g *grower) admit(l leaf) {
	l.node = len(g.nodes)
	divisor := (float64(l.first.weight())/g.weightScale + g.shape.Ridge + 1e-12) * g.residualScale
	g.nodes = append(g.nodes, tree.Node{Value: float32(l.first.residual() / divisor)})
	if l.histogram != nil && g.splittable(&l) {
		l.best = g.bestSplit(&l)
	}
	if l.best.gain > 0 {
		g.open = append(g.open, l)
	} else {
		g.close(l)
	}
}

func (g *grower) close(l leaf) {
	g.release(l.histogram)
	l.histogram = nil
	g.done = append(g.done, l)
}

func (g *grower) size(s sums) int64 {
	if g.seconds != nil {
		return s.second.weight()
	}
	return s.first.weight()
}

func (g *grower) leastSize(l *leaf) int64 {
	return max(int64(math.Ceil(g.shape.MinLeaf*g.weightScale)), g.size(l.sums)>>20, 1)
}

func (g *grower) splittable(l *leaf) bool {
	size := g.size(l.sums)
	return size >= 2*g.leastSize(l) && float64(size) >= g.shape.MinSplit*g.weightScale &&
		(g.shape.Depth == 0 || l.depth < g.shape.Depth)
}

func (g *grower) splitLeaf(parent leaf) {
	s, n := parent.best, &g.nodes[parent.node]
	n.Feature, n.Threshold, n.Left = s.column, g.data.edges[s.column][s.bin], int32(len(g.nodes))
	middle := parent.from + g.partition(g.order[parent.from:parent.to], s)
	left := leaf{sums: s.left, depth: parent.depth + 1, from: parent.from, to: middle}
	right := leaf{sums: parent.minus(s.left), depth: parent.depth + 1, from: middle, to: parent.to}
	small, large := &left, &right
	if left.to-left.from > right.to-right.from {
		small, large = large, small
	}
	if len(g.open)+len(g.done)+2 != g.shape.Leaves && (g.splittable(small) || g.splittable(large)) {
		small.histogram, large.histogram = g.separate(small, parent.histogram)
	} else {
		g.release(parent.histogram)
	}
	g.admit(left)
	g.admit(right)
}

// separate takes l's rows out of whole.
func (g *grower) separate(l *leaf, whole histogram) (part, rest histogram) {
	g.first.add(g.data, g.order[l.from:l.to], g.firsts)
	if g.seconds != nil {
		g.second.add(g.data, g.order[l.from:l.to], g.seconds)
	}
	return g.divide(whole)
}

// partition moves the rows that go left to the front, keeping both sides in order.
func (g *grower) partition(rows []int32, s split) (left int) {
	bins, spare := g.data.byColumn[s.column], g.spare
	for i, row := range rows {
		rows[left], spare[i-left] = row, row
		left += int(uint(int(bins[row])-int(s.bin)-1) >> 63)
	}
	copy(rows[left:], spare)
	return left
}

// bestSplit runs through all columns in one loop with no unpredictable branch.
func (g *grower) bestSplit(l *leaf) (best split) {
	if g.random != nil {
		g.random.Shuffle(len(g.hidden), func(i, j int) { g.hidden[i], g.hidden[j] = g.hidden[j], g.hidden[i] })
	}
	total, ridge := l.sums, g.shape.Ridge*g.weightScale
	least := g.leastSize(l)
	most := g.size(total) - least
	first, second, weight := total.first.residual(), total.second.residual(), float64(total.first.weight())+2*ridge
	unsplit := (first*first + second*second) / (weight - ridge)
	bar, at := unsplit*(1+1e-12), -1
	var running sums
	for i := range l.histogram {
		c := &l.histogram[i]
		running = sums{running.first + c.first, running.second + c.second}
		// Each earlier column has added the total once.
		left := running.minus(sums{total.first * pull(c.column), total.second * pull(c.column)})
		a, b, w := left.first.residual(), left.second.residual(), float64(left.first.weight())+ridge
		restA, restB, restW := first-a, second-b, weight-w
		size := g.size(left)
		outside := uint64(((size - least) | (most - size)) >> 63)
		score := math.Float64frombits(math.Float64bits((a*a+b*b)*restW+(restA*restA+restB*restB)*w) &^ outside)
		if score > bar*w*restW && !g.hidden[c.column] {
			bar, at, best.left = score/(w*restW), i, left
		}
	}
	if at < 0 {
		return split{}
	}
	// The threshold lies halfway to the next bin that holds any of the leaf's rows.
	c, next := l.histogram[at], l.histogram[at+1]
	return split{bar - unsplit, c.column, c.bin + (next.bin-1-c.bin)/2, best.left}
}
