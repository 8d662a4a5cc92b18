package kernels

// The parts of one row of an LSTM state, each as wide as the layer.
const (
	inputGate = iota
	forgetGate
	outputGate
	candidate
	memory
	squashedMemory

	// StateParts is how many times wider than its layer a state is.
	StateParts
	// Gates is how many of those parts, from the first, are sums of weighted inputs.
	Gates = memory
)

// CellForward takes one step of an LSTM layer for every row. On entry the
// gates of state hold their weighted sums; on return all its parts hold
// activations, and hidden holds the layer's output. relu replaces tanh.
func CellForward(state, previous, hidden Matrix, relu bool) {
	checkStates(&state, &previous, &hidden, 1)
	active.cellForward(state, previous, hidden, relu)
}

// CellBackward undoes CellForward. A row of carry is the loss's gradient by the
// output and then by the memory. On return the gates of state hold the gradient
// by their weighted sums, and carry that by the previous step's memory.
func CellBackward(state, previous, carry Matrix, relu bool) {
	checkStates(&state, &previous, &carry, 2)
	active.cellBackward(state, previous, carry, relu)
}

func checkStates(state, previous, other *Matrix, parts int) {
	rows, width := state.Rows, state.Cols/StateParts
	if width%Block != 0 || !state.blocked(rows, StateParts*width) ||
		!previous.blocked(rows, StateParts*width) || !other.blocked(rows, parts*width) {
		panic("kernels: the shapes of a cell do not agree")
	}
}

func cellForwardGo(state, previous, hidden Matrix, relu bool) {
	width := hidden.Cols
	for r := range state.Rows {
		s, before, out := state.Row(r), previous.Row(r)[memory*width:], hidden.Row(r)
		for u := range out {
			i, f, o := sigmoid(s[inputGate*width+u]), sigmoid(s[forgetGate*width+u]), sigmoid(s[outputGate*width+u])
			g := squash(s[candidate*width+u], relu)
			c := f*before[u] + i*g
			squashed := squash(c, relu)
			s[inputGate*width+u], s[forgetGate*width+u], s[outputGate*width+u] = i, f, o
			s[candidate*width+u], s[memory*width+u], s[squashedMemory*width+u] = g, c, squashed
			out[u] = o * squashed
		}
	}
}

func cellBackwardGo(state, previous, carry Matrix, relu bool) {
	width := carry.Cols / 2
	for r := range state.Rows {
		s, before, d := state.Row(r), previous.Row(r)[memory*width:], carry.Row(r)
		for u := range width {
			i, f, o := s[inputGate*width+u], s[forgetGate*width+u], s[outputGate*width+u]
			g, squashed := s[candidate*width+u], s[squashedMemory*width+u]
			dc := d[width+u] + d[u]*o*slope(squashed, relu)
			s[inputGate*width+u] = dc * g * (i - i*i)
			s[forgetGate*width+u] = dc * before[u] * (f - f*f)
			s[outputGate*width+u] = d[u] * squashed * (o - o*o)
			s[candidate*width+u] = dc * i * slope(g, relu)
			d[width+u] = dc * f
		}
	}
}

func squash(x float32, relu bool) float32 {
	if relu {
		return max(x, 0)
	}
	return tanh(x)
}

// slope is the derivative of squash where it gave y.
func slope(y float32, relu bool) float32 {
	if relu {
		return min(y*huge, 1)
	}
	return 1 - y*y
}
