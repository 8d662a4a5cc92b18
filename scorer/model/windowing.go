package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/series"
)

// MaxWindow is the most steps that a window model looks back.
const MaxWindow = 512

// candlestick names the features that sum up the window of the signal to forecast (Bali, 2023, §3.5).
var candlestick = [...]string{"window open", "window close", "window low", "window high", "window mean"}

// Input is one signal that a window model sees.
type Input struct {
	Signal          series.Signal
	Column          int     // in an observed row
	Offset, Span    float64 // a level v is shown as (v - Offset) / Span
	Low, Mean, High float64 // of the training history
	Move            float64 // the usual change in a step; the unit of a relative window
}

// Windowing is how a model sees the last Steps values of its inputs. A window
// holds them as observed, one input after another and oldest first. A row holds
// them scaled, then each input's level if Relative, then the candlestick.
type Windowing struct {
	Steps  int
	Inputs []Input // the signal to forecast comes first
	// Relative shows values, and asks for forecasts, as changes from the last
	// value. A model can then follow a load beyond any that it was trained on.
	Relative    bool
	Candlestick bool
}

// Windowed is a Model whose forecast depends on its window alone.
type Windowed interface {
	Model
	// Window returns how the model sees its inputs.
	Window() *Windowing
	// NewFunction returns the model as a function, which is not safe for concurrent use.
	NewFunction() Function
}

// Function fills means, which may be shorter than the horizon, from a window. It does not allocate.
type Function func(window, means []float64)

// Window implements Windowed.
func (w *Windowing) Window() *Windowing { return w }

// Lookback implements Model.
func (w *Windowing) Lookback() int { return w.Steps }

// Size returns how many values a window has.
func (w *Windowing) Size() int { return w.Steps * len(w.Inputs) }

// Width returns how many values a row has.
func (w *Windowing) Width() int {
	width := w.Size()
	if w.Relative {
		width += len(w.Inputs)
	}
	if w.Candlestick {
		width += len(candlestick)
	}
	return width
}

// Of returns one input's part of a window.
func (w *Windowing) Of(window []float64, input int) []float64 {
	return window[input*w.Steps:][:w.Steps]
}

// Scale turns an input's values into a model's numbers and back.
type Scale struct{ Offset, Span float64 }

// Apply returns v as the model sees it.
func (s Scale) Apply(v float64) float32 { return float32((v - s.Offset) / s.Span) }

// Undo returns the value that the model's number stands for.
func (s Scale) Undo(scaled float64) float64 { return s.Offset + s.Span*scaled }

// Scale returns the scale of one input, and of forecasts of it, for a window.
func (w *Windowing) Scale(window []float64, input int) Scale {
	in := &w.Inputs[input]
	if !w.Relative {
		return Scale{in.Offset, in.Span}
	}
	return Scale{w.Of(window, input)[w.Steps-1], in.Move}
}

// Row fills row from window.
func (w *Windowing) Row(row []float32, window []float64) {
	extras := row[w.Size():w.Size()]
	for i := range w.Inputs {
		scale, to := w.Scale(window, i), row[i*w.Steps:][:w.Steps]
		for step, v := range w.Of(window, i) {
			to[step] = scale.Apply(v)
		}
		if w.Relative {
			// Beyond the levels it knows, a model would expect a fall back to them.
			in := &w.Inputs[i]
			extras = append(extras, Scale{in.Offset, in.Span}.Apply(min(max(scale.Offset, in.Low), in.High)))
		}
	}
	if w.Candlestick {
		values, to, scale := w.Of(window, 0), row[w.Size()+len(extras):], w.Scale(window, 0)
		mean := floats.Sum(values) / float64(w.Steps)
		for i, v := range [len(candlestick)]float64{values[0], values[w.Steps-1], floats.Min(values), floats.Max(values), mean} {
			to[i] = scale.Apply(v)
		}
	}
}

// Names names each value of a row. The first Size are also a window's. t is the last step seen.
func (w *Windowing) Names() []string {
	var lags, extras []string
	for _, in := range w.Inputs {
		for step := range w.Steps {
			lags = append(lags, lagName(string(in.Signal), step+1-w.Steps))
		}
		if w.Relative {
			extras = append(extras, string(in.Signal)+" level")
		}
	}
	if w.Candlestick {
		extras = append(extras, candlestick[:]...)
	}
	return append(lags, extras...)
}

// scales returns the scale of each value of window's row.
func (w *Windowing) scales(window []float64) []Scale {
	var lags, extras []Scale
	for i, in := range w.Inputs {
		lags = append(lags, slices.Repeat([]Scale{w.Scale(window, i)}, w.Steps)...)
		if w.Relative {
			extras = append(extras, Scale{in.Offset, in.Span})
		}
	}
	if w.Candlestick {
		extras = append(extras, slices.Repeat(lags[:1], len(candlestick))...)
	}
	return append(lags, extras...)
}

func lagName(name string, step int) string {
	if step == 0 {
		return name + "[t]"
	}
	return fmt.Sprintf("%s[t%+d]", name, step)
}

func (w *Windowing) validate(shape Shape) error {
	if w.Steps < 1 || w.Steps > MaxWindow || len(w.Inputs) == 0 || len(w.Inputs) > shape.Columns {
		return fmt.Errorf("no window has %d steps of %d signals", w.Steps, len(w.Inputs))
	}
	for _, in := range w.Inputs {
		if in.Column < 0 || in.Column >= shape.Columns || !(in.Span > 0 && in.Move > 0) || !finite([]float64{in.Offset, in.Span, in.Low, in.Mean, in.High, in.Move}) {
			return errors.New("an input has no column or no scale")
		}
	}
	return nil
}

func finite[T float32 | float64](values []T) bool {
	for _, v := range values {
		if !(math.Abs(float64(v)) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// Follower keeps the window of a series as its steps come.
type Follower struct {
	windowing *Windowing
	inputs    []*Window
	window    []float64
}

// NewFollower returns a follower that has seen nothing: each input is at its mean.
func (w *Windowing) NewFollower() *Follower {
	f := &Follower{windowing: w, window: make([]float64, w.Size())}
	for _, in := range w.Inputs {
		f.inputs = append(f.inputs, NewWindow(w.Steps, in.Mean))
	}
	return f
}

// Observe implements Predictor.
func (f *Follower) Observe(_ time.Time, row []float64) {
	for i, input := range f.inputs {
		input.Push(row[f.windowing.Inputs[i].Column])
	}
}

// Values returns the window. It is valid until the next call.
func (f *Follower) Values() []float64 {
	for i, input := range f.inputs {
		copy(f.windowing.Of(f.window, i), input.Values())
	}
	return f.window
}

type windowPredictor struct {
	*Follower
	function Function
}

func newWindowPredictor(m Windowed) *windowPredictor {
	return &windowPredictor{m.Window().NewFollower(), m.NewFunction()}
}

func (p *windowPredictor) Predict(means []float64) { p.function(p.Values(), means) }
