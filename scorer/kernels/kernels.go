// Package kernels holds the float32 inner loops of training and prediction.
//
// Each has a portable form in Go, and on amd64 one in assembly that is built
// twice from one template, for AVX2 with FMA and for AVX-512. Every sum runs in
// index order, so the two assembly forms agree to the bit, and the portable
// form agrees with them within rounding.
package kernels

// Block is the number of columns that kernels work on at a time.
const Block = 32

// Padded rounds n up to whole blocks.
func Padded(n int) int { return (n + Block - 1) / Block * Block }

// instructions is one implementation of every kernel.
type instructions struct {
	name         string
	multiply     func(c, a, b Matrix, add bool)
	cellForward  func(state, previous, hidden Matrix, relu bool)
	cellBackward func(state, previous, carry Matrix, relu bool)
	exp          func(values []float32)
	maxSum       func(search) int
	maxGain      func(search) int
}

var portable = instructions{"portable", multiplyGo, cellForwardGo, cellBackwardGo, expGo, maxSumGo, maxGainGo}

// available lists what this processor can run, fastest first.
var available = append(accelerated(), portable)

var active = available[0]

// Instructions names the instruction set in use.
func Instructions() string { return active.name }
