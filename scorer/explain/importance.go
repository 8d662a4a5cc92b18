package explain

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

// The measures of importance.
const (
	Permutation = "fall in R² when shuffled"
	MeanEffect  = "mean absolute effect"
)

// Importance is how much each input has mattered over the recent forecasts, most first.
type Importance struct {
	Measure   string  `json:"measure"`
	Forecasts int     `json:"forecasts"`
	Signals   []Score `json:"signals,omitempty"` // each signal's whole window at once
	Features  []Score `json:"features"`
}

// Score is the importance of one input.
type Score struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
}

func ranked(scores []Score) []Score {
	slices.SortStableFunc(scores, func(a, b Score) int { return cmp.Compare(b.Score, a.Score) })
	return scores
}

// byEffect leaves predictor at the end of all.
func byEffect(predictor model.Predictor, explainer model.Explainer, all series.Frame, h int) Importance {
	importance := Importance{Measure: MeanEffect}
	follow(all, predictor.Observe, func(int) {
		importance.Forecasts++
		for _, c := range explainer.Explain(h).Contributions {
			at := slices.IndexFunc(importance.Features, func(s Score) bool { return s.Name == c.Name })
			if at < 0 {
				at, importance.Features = len(importance.Features), append(importance.Features, Score{Name: c.Name})
			}
			importance.Features[at].Score += math.Abs(c.Effect)
		}
	})
	for i := range ranked(importance.Features) {
		importance.Features[i].Score /= float64(importance.Forecasts)
	}
	return importance
}

// byPermutation gives each input the values that it had at other times (Breiman, 2001).
func byPermutation(m model.Windowed, all series.Frame, h int) Importance {
	view, values := m.Window(), all.Columns[0]
	follower := view.NewFollower()
	var windows [][]float64
	var actual []float64
	follow(all, follower.Observe, func(step int) {
		if at := step + h + 1; at < len(values) && series.Present(values[at]) {
			windows, actual = append(windows, slices.Clone(follower.Values())), append(actual, values[at])
		}
	})
	importance := Importance{Measure: Permutation, Forecasts: len(actual)}
	if !(stat.Variance(actual, nil) > 0) {
		return importance // R² needs something to vary
	}
	function, means, window := m.NewFunction(), make([]float64, h+1), make([]float64, view.Size())
	others, forecasts := rand.New(rand.NewPCG(0, 0)).Perm(len(windows)), make([]float64, len(windows))
	shuffling := func(from, to int) float64 {
		for i := range windows {
			copy(window, windows[i])
			copy(window[from:to], windows[others[i]][from:to])
			function(window, means)
			forecasts[i] = max(0, means[h])
		}
		return stat.RSquaredFrom(forecasts, actual, nil)
	}
	intact := shuffling(0, 0)
	for i, name := range view.Names()[:view.Size()] {
		importance.Features = append(importance.Features, Score{name, intact - shuffling(i, i+1)})
	}
	for i, in := range view.Inputs {
		importance.Signals = append(importance.Signals, Score{string(in.Signal), intact - shuffling(i*view.Steps, (i+1)*view.Steps)})
	}
	ranked(importance.Features)
	ranked(importance.Signals)
	return importance
}
