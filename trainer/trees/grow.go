package trees

import "github.com/foresail-dev/foresail/scorer/tree"

// Shape bounds one tree.
type Shape struct {
	Leaves  int
	MinLeaf float64 // least summed weight in a leaf
	Ridge   float64 // weight added to every leaf, which shrinks small ones
}

// pull is a weighted residual and its weight: the negative gradient and the
// curvature of the loss.
type pull struct{ residual, weight float32 }

type histogram [][maxBins]pull

// leaf is a node that may still be split, with its rows at order[from:to].
type leaf struct {
	node             int32
	from, to         int
	residual, weight float64
	histogram        histogram
	best             split
}

type split struct {
	gain                     float64
	column                   int
	bin                      uint8
	leftResidual, leftWeight float64
}

// grower keeps its buffers from one tree to the next.
type grower struct {
	data         *Binned
	shape        Shape
	pulls        []pull
	order, spare []int32
	leaves       []leaf
	free         []histogram
}

func newGrower(data *Binned, shape Shape) *grower {
	return &grower{data: data, shape: shape, pulls: make([]pull, data.rows), order: make([]int32, data.rows), spare: make([]int32, data.rows)}
}

// grow fits one tree to g.pulls, and leaves each leaf's rows in g.leaves.
func (g *grower) grow() tree.Tree {
	root := leaf{to: len(g.order)}
	for i, p := range g.pulls {
		g.order[i] = int32(i)
		root.residual += float64(p.residual)
		root.weight += float64(p.weight)
	}
	root.histogram = g.histogramOf(g.order)
	root.best = g.bestSplit(&root)
	g.leaves = append(g.leaves[:0], root)
	nodes := append(make(tree.Tree, 0, 2*g.shape.Leaves-1), g.nodeOf(&root))
	for len(g.leaves) < g.shape.Leaves {
		best := 0
		for i := range g.leaves {
			if g.leaves[i].best.gain > g.leaves[best].best.gain {
				best = i
			}
		}
		parent := g.leaves[best]
		if parent.best.gain <= 0 {
			break
		}
		left, right := g.divide(parent, int32(len(nodes)))
		n := &nodes[parent.node]
		n.Feature, n.Threshold, n.Left = int32(parent.best.column), g.data.edges[parent.best.column][parent.best.bin], left.node
		nodes = append(nodes, g.nodeOf(&left), g.nodeOf(&right))
		g.leaves[best] = left
		g.leaves = append(g.leaves, right)
	}
	for _, l := range g.leaves {
		if l.histogram != nil {
			g.free = append(g.free, l.histogram)
		}
	}
	return nodes
}

func (g *grower) nodeOf(l *leaf) tree.Node {
	return tree.Node{Value: float32(l.residual / (l.weight + g.shape.Ridge + 1e-12))}
}

func (g *grower) divide(parent leaf, firstChild int32) (left, right leaf) {
	s := parent.best
	middle := parent.from + g.partition(g.order[parent.from:parent.to], s)
	left = leaf{node: firstChild, from: parent.from, to: middle, residual: s.leftResidual, weight: s.leftWeight}
	right = leaf{node: firstChild + 1, from: middle, to: parent.to, residual: parent.residual - s.leftResidual, weight: parent.weight - s.leftWeight}
	small, large := &left, &right
	if left.to-left.from > right.to-right.from {
		small, large = large, small
	}
	large.histogram = parent.histogram
	if len(g.leaves)+1 == g.shape.Leaves {
		return left, right
	}
	small.histogram = g.histogramOf(g.order[small.from:small.to])
	for c, edges := range g.data.edges {
		from, part := &large.histogram[c], &small.histogram[c]
		for b := range len(edges) + 1 {
			from[b].residual -= part[b].residual
			from[b].weight -= part[b].weight
		}
	}
	left.best, right.best = g.bestSplit(&left), g.bestSplit(&right)
	return left, right
}

// partition moves the rows that go left to the front, keeping both sides in order.
func (g *grower) partition(rows []int32, s split) (left int) {
	bins, columns, right := g.data.bins[s.column:], g.data.columns, 0
	for _, row := range rows {
		goesRight := int(uint(int(s.bin)-int(bins[int(row)*columns])) >> 63)
		rows[left], g.spare[right] = row, row
		left += 1 - goesRight
		right += goesRight
	}
	copy(rows[left:], g.spare[:right])
	return left
}

func (g *grower) histogramOf(rows []int32) histogram {
	var h histogram
	if n := len(g.free); n > 0 {
		h, g.free = g.free[n-1], g.free[:n-1]
		for c, edges := range g.data.edges {
			clear(h[c][:len(edges)+1])
		}
	} else {
		h = make(histogram, g.data.columns)
	}
	for _, row := range rows {
		p := g.pulls[row]
		for c, bin := range g.data.bins[int(row)*len(h):][:len(h)] {
			cell := &h[c][bin]
			cell.residual += p.residual
			cell.weight += p.weight
		}
	}
	return h
}

func (g *grower) bestSplit(l *leaf) (best split) {
	least, ridge := max(g.shape.MinLeaf, 1e-6*l.weight, 1e-12), g.shape.Ridge
	unsplit := l.residual * l.residual / (l.weight + ridge)
	for c, edges := range g.data.edges {
		var residual, weight float64
		for b, cell := range l.histogram[c][:len(edges)] {
			residual += float64(cell.residual)
			weight += float64(cell.weight)
			if weight < least {
				continue
			}
			restResidual, restWeight := l.residual-residual, l.weight-weight
			if restWeight < least {
				break
			}
			if gain := residual*residual/(weight+ridge) + restResidual*restResidual/(restWeight+ridge) - unsplit; gain > best.gain {
				best = split{gain, c, uint8(b), residual, weight}
			}
		}
	}
	return best
}
