package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomMatrix(seed uint64, rows, cols int) Matrix {
	random := rand.New(rand.NewPCG(seed, 0))
	m := NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(2 * random.NormFloat64())
	}
	return m
}

func (m Matrix) at(r, c int) float64 { return float64(m.Data[r*m.Stride+c*m.step]) }

func eachSet(t *testing.T, test func(*testing.T, instructions)) {
	for _, set := range available {
		t.Run(set.name, func(t *testing.T) { test(t, set) })
	}
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %v, want %v within %v", what, got, want, tolerance)
	}
}

func TestProductsMatchFloat64AndStayInBounds(t *testing.T) {
	eachSet(t, func(t *testing.T, set instructions) {
		for i, shape := range [][3]int{{1, 1, 32}, {1, 33, 160}, {4, 7, 32}, {7, 200, 96}, {13, 400, 288}, {64, 32, 128}} {
			rows, depth, cols := shape[0], shape[1], shape[2]
			for _, a := range []Matrix{randomMatrix(1, rows, depth), randomMatrix(1, depth, rows).T()} {
				b, c, before, add := randomMatrix(2, depth, cols), randomMatrix(3, rows, cols), randomMatrix(3, rows, cols), i%2 == 1
				set.multiply(c, a, b, add)
				for r := range rows {
					for col := range c.Stride {
						want := before.at(r, col)
						if col < cols && !add {
							want = 0
						}
						for k := 0; col < cols && k < depth; k++ {
							want += a.at(r, k) * b.at(k, col)
						}
						expectNear(t, fmt.Sprint(shape, r, col), c.at(r, col), want, 1e-3)
					}
				}
			}
		}
	})
}

func TestExpMatchesMath(t *testing.T) {
	eachSet(t, func(t *testing.T, set instructions) {
		values := make([]float32, 64*Block)
		for i := range values {
			values[i] = float32(i)/10 - 110
		}
		got := slices.Clone(values)
		set.exp(got)
		for i, v := range values {
			want := math.Exp(min(max(float64(v), -expLimit), expLimit))
			expectNear(t, fmt.Sprint("exp ", v), float64(got[i]), want, 3e-7*want)
		}
	})
}

// referenceCell returns the output and the memory of one unit, in float64.
func referenceCell(sums [Gates]float64, before float64, relu bool) (hidden, cell float64) {
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	squash := math.Tanh
	if relu {
		squash = func(x float64) float64 { return max(x, 0) }
	}
	cell = logistic(sums[forgetGate])*before + logistic(sums[inputGate])*squash(sums[candidate])
	return logistic(sums[outputGate]) * squash(cell), cell
}

func TestCellMatchesFloat64AndItsDifferences(t *testing.T) {
	const rows, width, nudge = 3, 64, 1e-7
	eachSet(t, func(t *testing.T, set instructions) {
		for _, relu := range []bool{false, true} {
			state, given := randomMatrix(1, rows, StateParts*width), randomMatrix(1, rows, StateParts*width)
			carry, weights := randomMatrix(2, rows, 2*width), randomMatrix(2, rows, 2*width)
			previous, hidden := randomMatrix(3, rows, StateParts*width), NewMatrix(rows, width)
			set.cellForward(state, previous, hidden, relu)
			set.cellBackward(state, previous, carry, relu)
			for i := range rows * width {
				r, u := i/width, i%width
				loss := func(sums [Gates]float64, before float64) float64 {
					h, c := referenceCell(sums, before, relu)
					return h*weights.at(r, u) + c*weights.at(r, width+u)
				}
				var sums [Gates]float64
				for g := range sums {
					sums[g] = given.at(r, g*width+u)
				}
				before := previous.at(r, memory*width+u)
				want, _ := referenceCell(sums, before, relu)
				expectNear(t, "output", hidden.at(r, u), want, 5e-6)
				for g := range sums {
					nudged := sums
					nudged[g] += nudge
					expectNear(t, "gate gradient", state.at(r, g*width+u), (loss(nudged, before)-loss(sums, before))/nudge, 2e-5)
				}
				expectNear(t, "memory gradient", carry.at(r, width+u), (loss(sums, before+nudge)-loss(sums, before))/nudge, 2e-5)
			}
		}
	})
}

func TestAssemblyFormsAgreeToTheBit(t *testing.T) {
	if len(available) < 3 {
		t.Skip("this processor runs fewer than two assembly forms")
	}
	run := func(set instructions) []float32 {
		state, previous := randomMatrix(1, 7, StateParts*Block), randomMatrix(2, 7, StateParts*Block)
		set.multiply(state, randomMatrix(3, 7, 5), randomMatrix(4, 5, state.Cols), true)
		set.cellForward(state, previous, NewMatrix(7, Block), false)
		set.cellBackward(state, previous, randomMatrix(5, 7, 2*Block), false)
		set.exp(state.Row(0))
		return state.Data
	}
	if !slices.Equal(run(available[0]), run(available[1])) {
		t.Error("AVX-512 and AVX2 differ")
	}
}

func TestMismatchedShapesNeverReachAssembly(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a product with too little storage was attempted")
		}
	}()
	Mul(NewMatrix(4, Block), NewMatrix(4, 8), NewMatrix(4, Block).RowRange(0, 8))
}

func BenchmarkMul(b *testing.B) {
	for _, set := range available {
		for _, shape := range [][3]int{{1, 32, 128}, {64, 32, 128}, {128, 130, 512}, {128, 512, 128}} {
			rows, depth, cols := shape[0], shape[1], shape[2]
			c, left, right := NewMatrix(rows, cols), randomMatrix(1, rows, depth), randomMatrix(2, depth, cols)
			b.Run(fmt.Sprint(set.name, shape), func(b *testing.B) {
				for b.Loop() {
					set.multiply(c, left, right, false)
				}
				b.ReportMetric(float64(2*rows*depth*cols*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
