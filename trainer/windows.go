package trainer

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer/trees"
)

const (
	leastExamples = 20
	mostExamples  = 1_000_000
	// mostValues bounds the memory of a fit's examples, however wide they are.
	mostValues = 16 << 20
)

// windows is the settings that every window model has.
type windows struct {
	steps                 int
	scaling               string
	relative, candlestick bool
	examples              int
}

func (w *windows) declare(set *flag.FlagSet) {
	intSetting(set, &w.steps, "window", 1, model.MaxWindow, "steps looked back")
	intSetting(set, &w.examples, "examples", leastExamples, mostExamples, "most windows trained on, spread evenly over the history")
	choiceSetting(set, &w.scaling, "scaling", "how levels are scaled", "minmax", "zscore", "robust", "none")
	set.BoolVar(&w.relative, "relative", w.relative, "work in changes from the last value")
	set.BoolVar(&w.candlestick, "candlestick", w.candlestick, "add the window's first, last, lowest, highest and mean value")
}

// windowing returns how the model sees history, with those of signals that it mostly has.
func (w *windows) windowing(history series.Frame, signals []series.Signal) model.Windowing {
	view := model.Windowing{Steps: w.steps, Relative: w.relative, Candlestick: w.candlestick, Inputs: []model.Input{w.input(history, 0)}}
	samples := history.Target().Count()
	for _, wanted := range signals {
		c := slices.IndexFunc(history.Signals, func(s series.Signal) bool { return s.Kind() == wanted.Kind() })
		if c > 0 && 2*history.Column(c).Count() > samples {
			view.Inputs = append(view.Inputs, w.input(history, c))
		}
	}
	return view
}

func (w *windows) input(history series.Frame, column int) model.Input {
	values := slices.DeleteFunc(slices.Clone(history.Columns[column]), func(v float64) bool { return !series.Present(v) })
	mean, deviation := stat.PopMeanStdDev(values, nil)
	move := floats.Distance(values[1:], values[:len(values)-1], 2) / math.Sqrt(float64(len(values)))
	// A flat series has no spread, so its size stands in.
	least := cmp.Or(1e-6*math.Abs(mean), 1e-6)
	in := model.Input{Signal: history.Signals[column], Column: column, Span: 1, Low: floats.Min(values), Mean: mean, High: floats.Max(values), Move: max(move, least)}
	switch w.scaling {
	case "minmax":
		in.Offset, in.Span = in.Low, max(in.High-in.Low, least)
	case "zscore":
		in.Offset, in.Span = mean, max(deviation, least)
	case "robust":
		slices.Sort(values)
		quantile := func(q float64) float64 { return stat.Quantile(q, stat.Empirical, values, nil) }
		in.Offset, in.Span = quantile(0.5), max(cmp.Or(quantile(0.75)-quantile(0.25), deviation), least)
	}
	return in
}

// examples is rows and their targets, in order of time.
type examples struct{ rows, targets trees.Matrix }

func (e examples) count() int { return e.rows.Rows() }

func (e examples) slice(from, to int) examples {
	cut := func(m trees.Matrix) trees.Matrix {
		return trees.Matrix{Columns: m.Columns, Values: m.Values[from*m.Columns : to*m.Columns]}
	}
	return examples{cut(e.rows), cut(e.targets)}
}

// target is one input's value some steps after a window.
type target struct{ input, ahead int }

// everyStep returns the targets that are the signal to forecast at each step up to horizon.
func everyStep(horizon int) []target {
	targets := make([]target, horizon)
	for h := range targets {
		targets[h].ahead = h + 1
	}
	return targets
}

// gather returns at most limit examples.
func gather(view *model.Windowing, history series.Frame, targets []target, limit int) (examples, error) {
	future := make([][]float64, len(view.Inputs))
	for _, t := range targets {
		if future[t.input] == nil {
			future[t.input] = bridged(history.Columns[view.Inputs[t.input].Column], view.Steps)
		}
	}
	origins := originsOf(history.Columns[0], future, targets, view.Steps)
	if len(origins) < leastExamples {
		return examples{}, fmt.Errorf("%w: %d windows of %d steps have samples all through the horizon after them, and at least %d must",
			ErrTooShort, len(origins), view.Steps, leastExamples)
	}
	count := min(len(origins), limit, mostValues/(view.Width()+len(targets)))
	matrix := func(columns int) trees.Matrix {
		return trees.Matrix{Columns: columns, Values: make([]float32, count*columns)}
	}
	e, follower, seen := examples{matrix(view.Width()), matrix(len(targets))}, view.NewFollower(), 0
	var observed []float64
	for r := range count {
		origin := origins[(r+1)*len(origins)/count-1]
		for ; seen <= origin; seen++ {
			observed = history.Row(seen, observed)
			follower.Observe(history.Start, observed)
		}
		window, row := follower.Values(), e.targets.Row(r)
		view.Row(e.rows.Row(r), window)
		for i, t := range targets {
			row[i] = view.Scale(window, t.input).Apply(future[t.input][origin+t.ahead])
		}
	}
	return e, nil
}

// originsOf returns the samples that have a whole window behind them and every target ahead.
func originsOf(values []float64, future [][]float64, targets []target, window int) (origins []int) {
	for origin := window - 1; origin < len(values); origin++ {
		unknown := func(t target) bool {
			return origin+t.ahead >= len(values) || !series.Present(future[t.input][origin+t.ahead])
		}
		if series.Present(values[origin]) && !slices.ContainsFunc(targets, unknown) {
			origins = append(origins, origin)
		}
	}
	return origins
}

// bridged returns values with straight lines across gaps of at most longest steps,
// so that a gappy series still has targets. Inputs never see these.
func bridged(values []float64, longest int) []float64 {
	filled, last := slices.Clone(values), -1
	for i, v := range values {
		if !series.Present(v) {
			continue
		}
		if gap := i - last - 1; last >= 0 && gap > 0 && gap <= longest {
			floats.Span(filled[last:i+1], values[last], v)
		}
		last = i
	}
	return filled
}
