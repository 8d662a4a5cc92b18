package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/foresail-dev/foresail/pipelines/backtest"
	"github.com/foresail-dev/foresail/scorer/measure"
)

// Backtest is the report on a backtest. Its exported fields are its JSON form.
type Backtest struct {
	Version   int                   `json:"version"`
	Workloads []backtest.Comparison `json:"workloads"`
}

// NewBacktest puts each workload's models in order, the least error first.
func NewBacktest(comparisons []backtest.Comparison) *Backtest {
	for _, c := range comparisons {
		slices.SortStableFunc(c.Results, func(a, b *backtest.Result) int { return cmp.Compare(a.Pooled.RMSE, b.Pooled.RMSE) })
	}
	return &Backtest{formatVersion, comparisons}
}

// WriteText writes a table for each workload.
func (b *Backtest) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	for i, c := range b.Workloads {
		if i > 0 {
			fmt.Fprintln(out)
		}
		writeLines(out, c.Workload+": "+describeBacktest(c))
		accuracyTable(c).write(out)
	}
	return out.Flush()
}

func describeBacktest(c backtest.Comparison) string {
	if len(c.Results) == 0 {
		return "no model could be fitted."
	}
	actual := c.Results[0].Actual
	return fmt.Sprintf("%s from %s to %s UTC, each forecast up to %s of %s ahead.",
		plural(actual.Count(), "sample"), moment(actual.Start), moment(actual.End()), plural(c.Results[0].Horizon, "step"), seconds(actual.Step.Seconds()))
}

func accuracyTable(c backtest.Comparison) table {
	t := table{
		Title:   "Accuracy and time",
		Columns: []string{"Model", "RMSE next", "RMSE", "MSE", "MAE", "MAPE", "R²", "p90 covers", "p90 pinball", "Fits", "Fit", "Predict"},
		Notes:   []string{"Least RMSE first. \"RMSE next\" is one step ahead; the rest pool every step. Times are for one fit and one forecast."},
	}
	value := func(f measure.Figure) string { return number(float64(f)) }
	share := func(f measure.Figure) string {
		if !f.Defined() {
			return "-"
		}
		return significant(float64(f), 3) + "%"
	}
	for _, r := range c.Results {
		all := r.Pooled
		t.add(r.Model, value(r.ByStep[0].RMSE), value(all.RMSE), value(all.MSE), value(all.MAE), share(all.MAPE), all.R2.Fixed(4),
			share(100*r.P90.Coverage), value(r.P90.Pinball), count(r.Trainings), seconds(r.FitSeconds), seconds(r.PredictSeconds))
	}
	for _, refusal := range c.Refusals {
		t.Notes = append(t.Notes, fmt.Sprintf("Not fitted, %s: %s.", refusal.Model, refusal.Reason))
	}
	return t
}
