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

// MaxBins is as many bins as a byte can name.
const MaxBins = 256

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
	b := &Binned{rows: m.Rows(), columns: m.Columns, byRow: make([]uint8, len(m.Values))}
	finders := make([]finder, m.Columns)
	for c := range m.Columns {
		b.edges = append(b.edges, edgesOf(m, c, min(bins, MaxBins)))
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
type finder [MaxBins]int32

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

func edgesOf(m Matrix, column, bins int) []float32 {
	// An odd stride that is no multiple of 3 or 5 does not beat with the clock.
	stride := m.Rows()/(16*bins) | 1
	for stride%3 == 0 || stride%5 == 0 {
		stride += 2
	}
	sample := make([]float32, 0, m.Rows()/stride+1)
	for i := column; i < len(m.Values); i += stride * m.Columns {
		if v := m.Values[i]; !math.IsNaN(float64(v)) {
			sample = append(sample, v)
		}
	}
	if len(sample) == 0 {
		return nil
	}
	slices.Sort(sample)
	edges := make([]float32, bins-1)
	for b := range edges {
		edges[b] = sample[(b+1)*len(sample)/bins]
	}
	return slices.Compact(edges)
}
