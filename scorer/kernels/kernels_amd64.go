//go:build !purego

package kernels

import (
	"math"
	"slices"

	"golang.org/x/sys/cpu"
)

func accelerated() []instructions {
	var sets []instructions
	if cpu.X86.HasAVX512F {
		sets = append(sets, avx512.instructions("AVX-512", expAVX512))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, avx2.instructions("AVX2", expAVX2))
	}
	return sets
}

// lanes is how many float32 values a register holds.
type lanes int

const (
	avx2   lanes = 8
	avx512 lanes = 16
)

func (n lanes) instructions(name string, exp func([]float32)) instructions {
	return instructions{name, n.multiply, n.cellForward, n.cellBackward, exp, n.maxSum, n.maxGain}
}

// product is the argument of the tile and row routines. Strides are in bytes.
type product struct {
	a, b, c                          *float32
	aStride, aStep, bStride, cStride int
	depth, tiles                     int
	add                              bool
}

const (
	tileRows = 4
	// maxDepth keeps the part of b that a column of tiles reads in the first-level cache.
	maxDepth = 192
)

func (n lanes) multiply(c, a, b Matrix, add bool) {
	whole := c.Rows / tileRows * tileRows
	for from := 0; from < a.Cols; from += maxDepth {
		p := product{aStep: 4 * a.step, bStride: 4 * b.Stride, depth: min(maxDepth, a.Cols-from), add: add || from > 0}
		left, right := a.Data[from*a.step:], b.Data[from*b.Stride:]
		if whole > 0 {
			p.a, p.aStride, p.cStride, p.tiles = &left[0], 4*a.Stride, 4*c.Stride, whole/tileRows
			n.tileColumns(&p, c.Data[:c.Cols], right)
		}
		// With strides of zero, a tile is one row four times over.
		p.aStride, p.cStride, p.tiles = 0, 0, 1
		for r := whole; r < c.Rows; r++ {
			p.a = &left[r*a.Stride]
			n.singleRow(&p, c.Row(r), right)
		}
	}
}

func (n lanes) tileColumns(p *product, c, b []float32) {
	for col := 0; col < len(c); col += 2 * int(n) {
		p.b, p.c = &b[col], &c[col]
		if n == avx512 {
			tilesAVX512(p)
		} else {
			tilesAVX2(p)
		}
	}
}

func (n lanes) singleRow(p *product, c, b []float32) {
	for width := 8 * int(n); len(c) >= width; c, b = c[width:], b[width:] {
		p.b, p.c = &b[0], &c[0]
		if n == avx512 {
			rowAVX512(p)
		} else {
			rowAVX2(p)
		}
	}
	n.tileColumns(p, c, b)
}

// cell is the argument of the cell routines. Strides and width are in bytes.
type cell struct {
	state, before, other                   *float32
	stateStride, beforeStride, otherStride int
	rows, width                            int
	relu                                   bool
}

func newCell(state, previous, other *Matrix, relu bool) cell {
	width := state.Cols / StateParts
	return cell{
		&state.Data[0], &previous.Data[memory*width], &other.Data[0],
		4 * state.Stride, 4 * previous.Stride, 4 * other.Stride,
		state.Rows, 4 * width, relu,
	}
}

func (n lanes) cellForward(state, previous, hidden Matrix, relu bool) {
	if c := newCell(&state, &previous, &hidden, relu); n == avx512 {
		forwardAVX512(&c)
	} else {
		forwardAVX2(&c)
	}
}

func (n lanes) cellBackward(state, previous, carry Matrix, relu bool) {
	if c := newCell(&state, &previous, &carry, relu); n == avx512 {
		backwardAVX512(&c)
	} else {
		backwardAVX2(&c)
	}
}

func (n lanes) maxSum(s search) int {
	var tops wide
	if n == avx512 {
		sumsAVX512(&s, &tops)
	} else {
		sumsAVX2(&s, &tops)
	}
	return firstLargest(s.scores, tops[:n])
}

func (n lanes) maxGain(s search) int {
	var tops wide
	if n == avx512 {
		gainsAVX512(&s, &tops)
	} else {
		gainsAVX2(&s, &tops)
	}
	return firstLargest(s.scores, tops[:n])
}

// firstLargest looks only in the lanes whose top is the largest.
func firstLargest(scores, tops []float32) int {
	largest, first := slices.Max(tops), len(scores)-1
	for lane, top := range tops {
		for i := lane; top == largest && i < first; i += len(tops) {
			if scores[i] == largest {
				first = i
			}
		}
	}
	return first
}

// wide is one number in every lane of the widest register.
type wide [avx512]float32

func splat(v float32) (w wide) {
	for i := range w {
		w[i] = v
	}
	return w
}

// numbers are the constants of the assembly, which reads them by field name.
type numbers struct {
	zero, half, one, huge                     wide
	tanhLow, tanhHigh                         wide
	t1, t3, t5, t7, t9, t11, t13              wide
	t0, t2, t4, t6                            wide
	expLow, expHigh, log2e, ln2Major, ln2Rest wide
	e3, e4, e5, e6, e7                        wide // Taylor coefficients
	lowest, leastDistance                     wide
}

// ln2Major has so few bits that its product with an exponent is exact.
const ln2Major = 0.693359375

var constants = &numbers{
	splat(0), splat(0.5), splat(1), splat(huge),
	splat(-tanhLimit), splat(tanhLimit),
	splat(tanh1), splat(tanh3), splat(tanh5), splat(tanh7), splat(tanh9), splat(tanh11), splat(tanh13),
	splat(tanh0), splat(tanh2), splat(tanh4), splat(tanh6),
	splat(-expLimit), splat(expLimit), splat(math.Log2E), splat(ln2Major), splat(math.Ln2 - ln2Major),
	splat(1.0 / 6), splat(1.0 / 24), splat(1.0 / 120), splat(1.0 / 720), splat(1.0 / 5040),
	splat(-math.MaxFloat32), splat(LeastDistance),
}

var _ = constants // only the assembly reads them

//go:noescape
func tilesAVX2(p *product)

//go:noescape
func tilesAVX512(p *product)

//go:noescape
func rowAVX2(p *product)

//go:noescape
func rowAVX512(p *product)

//go:noescape
func forwardAVX2(c *cell)

//go:noescape
func forwardAVX512(c *cell)

//go:noescape
func backwardAVX2(c *cell)

//go:noescape
func backwardAVX512(c *cell)

//go:noescape
func expAVX2(values []float32)

//go:noescape
func expAVX512(values []float32)

//go:noescape
func sumsAVX2(s *search, tops *wide)

//go:noescape
func sumsAVX512(s *search, tops *wide)

//go:noescape
func gainsAVX2(s *search, tops *wide)

//go:noescape
func gainsAVX512(s *search, tops *wide)
