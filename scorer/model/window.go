package model

import (
	"slices"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Window is the last values of one signal. A missing value repeats the one
// before it, and the first value stands in for all before it.
type Window struct {
	doubled []float64 // each value twice, so that any window is contiguous
	oldest  int
	started bool
}

// NewWindow returns a window of size values, which are unseen until the first one comes.
func NewWindow(size int, unseen float64) *Window {
	return &Window{doubled: slices.Repeat([]float64{unseen}, 2*size)}
}

// Push appends v and drops the oldest value.
func (w *Window) Push(v float64) {
	size := len(w.doubled) / 2
	switch {
	case !series.Present(v):
		v = w.doubled[w.oldest+size-1]
	case !w.started:
		w.started = true
		for i := range w.doubled {
			w.doubled[i] = v
		}
	}
	w.doubled[w.oldest], w.doubled[w.oldest+size] = v, v
	if w.oldest++; w.oldest == size {
		w.oldest = 0
	}
}

// Values returns the window, oldest first. It is valid until the next Push.
func (w *Window) Values() []float64 { return w.doubled[w.oldest:][:len(w.doubled)/2] }
