// Package trees grows regression trees from histograms of binned features, best
// leaf first, as in LightGBM (Ke et al., 2017).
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
	bins          []uint8
	edges         [][]float32 // a value above edges[c][b] is in a bin above b
}

// Bin cuts each column at up to bins-1 of its quantiles. Missing values go in the lowest bin.
func Bin(m Matrix, bins int) *Binned {
	b := &Binned{rows: m.Rows(), columns: m.Columns, bins: make([]uint8, len(m.Values)), edges: make([][]float32, m.Columns)}
	for c := range m.Columns {
		edges := edgesOf(m, c, min(bins, maxBins))
		b.edges[c] = edges
		for i := c; i < len(m.Values); i += m.Columns {
			b.bins[i] = binOf(edges, m.Values[i])
		}
	}
	return b
}

func binOf(edges []float32, v float32) uint8 {
	low, high := 0, len(edges)
	for low < high {
		if middle := (low + high) / 2; v > edges[middle] {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return uint8(low)
}

func edgesOf(m Matrix, column, bins int) []float32 {
	// An odd stride that is no multiple of 3 or 5 does not beat with the clock.
	stride := m.Rows()/(32*bins) | 1
	for stride%3 == 0 || stride%5 == 0 {
		stride += 2
	}
	var sample []float32
	for i := 0; i < m.Rows(); i += stride {
		if v := m.Row(i)[column]; !math.IsNaN(float64(v)) {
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
