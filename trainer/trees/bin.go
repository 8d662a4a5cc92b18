// Package trees grows regression trees from histograms of binned features, as
// LightGBM does (Ke et al., 2017). Boosting and forests share one builder.
package trees

import (
	"math"
	"slices"
)

// Matrix is rows of features, one row after another.
type Matrix struct {
	Columns int
	Values  []float32
}

// Rows returns the number of rows.
func (m Matrix) Rows() int { return len(m.Values) / m.Columns }

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Values[i*m.Columns : (i+1)*m.Columns] }

// maxBins is as many bins as a byte can name.
const maxBins = 256

// Binned is a Matrix with each value replaced by its bin. It can be shared by
// any number of fits.
type Binned struct {
	rows, columns int
	byRow         []uint8     // for summing a row into every column
	byColumn      [][]uint8   // for dividing rows by one column
	edges         [][]float32 // a value above edges[c][b] is in a bin above b
}

// Bin cuts each column at up to bins-1 of its quantiles. Missing values go in the lowest bin.
func Bin(m Matrix, bins int) *Binned {
	bins = min(bins, maxBins)
	return binBy(m, func(column int) []float32 { return quantileEdges(sampleOf(m, column, 16*bins), bins) })
}

// BinFinely is Bin for deep trees, which are where rare large values get leaves of their own.
func BinFinely(m Matrix) *Binned {
	return binBy(m, func(column int) []float32 { return spreadEdges(sampleOf(m, column, 1<<16)) })
}

func binBy(m Matrix, edgesOf func(column int) []float32) *Binned {
	b := &Binned{rows: m.Rows(), columns: m.Columns, byRow: make([]uint8, len(m.Values))}
	finders := make([]finder, m.Columns)
	for c := range m.Columns {
		b.edges = append(b.edges, edgesOf(c))
		b.byColumn = append(b.byColumn, make([]uint8, b.rows))
		finders[c].fill(b.edges[c])
	}
	for r := range b.rows {
		row := b.byRow[r*m.Columns:][:m.Columns]
		for c, v := range m.Row(r) {
			bin := finders[c].bin(v)
			row[c], b.byColumn[c][r] = bin, bin
		}
	}
	return b
}

// rank is an integer that orders as v does, with NaN lowest.
func rank(v float32) int32 {
	if math.IsNaN(float64(v)) {
		return math.MinInt32
	}
	bits := int32(math.Float32bits(v))
	sign := bits >> 31
	return (bits&math.MaxInt32 ^ sign) - sign
}

// finder holds the ranks of one column's edges, padded so that a search needs no branches.
type finder [maxBins]int32

func (f *finder) fill(edges []float32) {
	for b := range f {
		if f[b] = math.MaxInt32; b < len(edges) {
			f[b] = rank(edges[b])
		}
	}
}

func (f *finder) bin(v float32) (bin uint8) {
	key := int64(rank(v))
	above := func(edge uint8) uint8 { return uint8(uint64(int64(f[edge])-key) >> 63) }
	bin = (above(63) + above(127) + above(191)) << 6
	bin += (above(bin+15) + above(bin+31) + above(bin+47)) << 4
	bin += (above(bin+3) + above(bin+7) + above(bin+11)) << 2
	return bin + above(bin) + above(bin+1) + above(bin+2)
}

// sampleOf returns about size of a column's values, sorted.
func sampleOf(m Matrix, column, size int) []float32 {
	// An odd stride that is no multiple of 3 or 5 does not beat with the clock.
	stride := m.Rows()/size | 1
	for stride%3 == 0 || stride%5 == 0 {
		stride += 2
	}
	sample := make([]float32, 0, m.Rows()/stride+1)
	for i := column; i < len(m.Values); i += stride * m.Columns {
		if v := m.Values[i]; !math.IsNaN(float64(v)) {
			sample = append(sample, v)
		}
	}
	slices.Sort(sample)
	return sample
}

func quantileEdges(sample []float32, bins int) []float32 {
	if len(sample) == 0 {
		return nil
	}
	edges := make([]float32, bins-1)
	for b := range edges {
		edges[b] = sample[(b+1)*len(sample)/bins]
	}
	return slices.Compact(edges)
}

// spreadEdges gives a stretch of values bins by the root of its density: more
// than quantiles would to the tails, and more than equal widths would to the bulk.
func spreadEdges(sample []float32) (edges []float32) {
	sample = slices.Compact(sample)
	gap := func(i int) float64 { return min(math.Sqrt(float64(sample[i]-sample[i-1])), math.MaxFloat32) }
	var left, passed float64
	for i := 1; i < len(sample); i++ {
		left += gap(i)
	}
	for i := 1; i < len(sample) && len(edges) < maxBins-1; i++ {
		spare := maxBins - len(edges)
		if passed += gap(i); passed >= left/float64(spare) || len(sample)-i < spare {
			edges, left, passed = append(edges, sample[i-1]/2+sample[i]/2), left-passed, 0
		}
	}
	return edges
}
