package trees

import "math"

// pull is a residual and a weight as two fixed-point numbers in one word. One
// integer addition sums both, exactly, so the order of rows does not matter.
type pull int64

func newPull(residual float64, weight uint32) pull {
	return pull(math.RoundToEven(residual))<<32 | pull(weight)
}

func (p pull) residual() float64 { return float64(p >> 32) }
func (p pull) weight() int64     { return int64(uint32(p)) }

// fixedPoint returns the power of two that takes total as near as is safe to the
// capacity of half a pull.
func fixedPoint(total float64) float64 {
	_, exponent := math.Frexp(total)
	return math.Ldexp(1, min(30-exponent, 900))
}

// sums is the pulls of some rows. A forest's second holds its second output and
// the number of distinct rows; in boosting it is zero.
type sums struct{ first, second pull }

func (s sums) minus(part sums) sums { return sums{s.first - part.first, s.second - part.second} }

// occupied is 1 unless s is zero.
func (s sums) occupied() int {
	either := s.first | s.second
	return int(uint64(either|-either) >> 63)
}

// cell is the sums of one bin of one column.
type cell struct {
	sums
	column int32
	bin    uint8
}

// histogram lists the cells that are not empty, by column and then by bin, so
// that the many small nodes of a deep tree cost little.
type histogram []cell

// tally has every bin of every column, and is all zeros between uses. The
// padding spreads the columns over the sets of the cache.
type tally [][maxBins + 8]pull

func (t tally) add(data *Binned, rows []int32, pulls []pull) {
	columns, all := len(t), data.byRow
	for _, row := range rows {
		p, bins, c := pulls[row], all[int(row)*columns:][:columns], 0
		for ; c+10 <= columns; c += 10 {
			to, bin := (*[10][maxBins + 8]pull)(t[c:c+10]), (*[10]uint8)(bins[c:c+10])
			to[0][bin[0]] += p
			to[1][bin[1]] += p
			to[2][bin[2]] += p
			to[3][bin[3]] += p
			to[4][bin[4]] += p
			to[5][bin[5]] += p
			to[6][bin[6]] += p
			to[7][bin[7]] += p
			to[8][bin[8]] += p
			to[9][bin[9]] += p
		}
		for ; c < columns; c++ {
			t[c][bins[c]] += p
		}
	}
}

// histograms makes the histograms of one tree after another, and reuses their storage.
type histograms struct {
	data          *Binned
	first, second tally
	cells         int
	free          []histogram
}

func newHistograms(data *Binned) histograms {
	h := histograms{data: data, first: make(tally, data.columns), second: make(tally, data.columns)}
	for _, edges := range data.edges {
		h.cells += len(edges) + 1
	}
	return h
}

func (h *histograms) take() histogram {
	if len(h.free) == 0 {
		return make(histogram, h.cells)
	}
	last := h.free[len(h.free)-1]
	h.free = h.free[:len(h.free)-1]
	return last[:h.cells]
}

func (h *histograms) release(used histogram) {
	if used != nil {
		h.free = append(h.free, used)
	}
}

// blank returns every cell, empty.
func (h *histograms) blank() histogram {
	all := h.take()[:0]
	for c, edges := range h.data.edges {
		for b := range len(edges) + 1 {
			all = append(all, cell{column: int32(c), bin: uint8(b)})
		}
	}
	return all
}

// divide empties the tallies, which hold some of whole's rows, into part. rest
// is the other rows, in whole's storage.
func (h *histograms) divide(whole histogram) (part, rest histogram) {
	part = h.take()
	firsts, seconds, inPart, inRest := h.first, h.second[:len(h.first)], 0, 0
	for _, c := range whole {
		first, second := &firsts[c.column][c.bin], &seconds[c.column][c.bin]
		taken := sums{*first, *second}
		*first, *second = 0, 0
		left := c.minus(taken)
		part[inPart], whole[inRest] = cell{taken, c.column, c.bin}, cell{left, c.column, c.bin}
		inPart += taken.occupied()
		inRest += left.occupied()
	}
	return part[:inPart], whole[:inRest]
}
