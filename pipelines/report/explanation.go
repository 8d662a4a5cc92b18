package report

import (
	"fmt"
	"io"

	"github.com/foresail-dev/foresail/scorer/explain"
)

// WriteExplanation writes r as tables, the long ones cut to top rows unless top is zero.
func WriteExplanation(w io.Writer, r explain.Report, top int) {
	writeLines(w, fmt.Sprintf("%s forecasts %s at %s for %s UTC, %s after the last sample (t). The 90th percentile is %s.",
		r.Model, r.Signal, number(r.Mean), moment(r.Time), seconds(r.Time.Sub(r.Origin).Seconds()), number(r.P90)))
	if r.Second != nil {
		writeLines(w, fmt.Sprintf("The same trees forecast %s at %s for the next step.", r.Second.Signal, number(r.Second.Mean)))
	}
	for _, t := range []table{
		contributionTable(r, top), candidateTable(r),
		importanceTable("SIGNAL", r.Importance, r.Importance.Signals, top), importanceTable("INPUT", r.Importance, r.Importance.Features, top),
		pathTable(r),
	} {
		if len(t.Rows) > 0 {
			t.write(w)
		}
	}
}

func shown(rows, top int) int {
	if top > 0 {
		return min(rows, top)
	}
	return rows
}

func signed(v float64) string {
	if v > 0 {
		return "+" + number(v)
	}
	return number(v)
}

func contributionTable(r explain.Report, top int) table {
	t := table{Columns: []string{"CONTRIBUTION", "VALUE", "EFFECT"}}
	if r.Base != 0 {
		t.add("base", "", number(r.Base))
	}
	n, rest := shown(len(r.Contributions), top), 0.0
	for i, c := range r.Contributions {
		if i < n {
			t.add(c.Name, number(c.Value), signed(c.Effect))
		} else {
			rest += c.Effect
		}
	}
	if n < len(r.Contributions) {
		t.add(plural(len(r.Contributions)-n, "other"), "", signed(rest))
	}
	t.add("forecast", "", number(r.Mean))
	return t
}

func candidateTable(r explain.Report) table {
	t := table{Columns: []string{"CANDIDATE", "1 - MAPE", "TIME", "WEIGHT"}}
	for _, c := range r.Candidates {
		weight := "left out"
		if c.Weight > 0 {
			weight = percent(c.Weight)
		}
		t.add(c.Name, number(c.Quality), seconds(c.Cost.Seconds()), weight)
	}
	return t
}

func importanceTable(what string, importance explain.Importance, scores []explain.Score, top int) table {
	if len(scores) < 2 {
		return table{}
	}
	t := table{
		Columns: []string{what, "IMPORTANCE"},
		Notes:   []string{fmt.Sprintf("The %s, over the last %s.", importance.Measure, plural(importance.Forecasts, "forecast"))},
	}
	for _, s := range scores[:shown(len(scores), top)] {
		t.add(s.Name, number(s.Score))
	}
	return t
}

func pathTable(r explain.Report) table {
	t := table{Columns: []string{"PATH IN THE FIRST TREE", "VALUE", "SPLIT"}}
	for _, d := range r.Path {
		side := "≤ "
		if d.Above {
			side = "> "
		}
		t.add(d.Name, number(d.Value), side+number(d.Threshold))
	}
	return t
}
