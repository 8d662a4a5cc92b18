package plan

import (
	"fmt"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

func TestRecent(t *testing.T) {
	var r Recent
	add := func(minute int, signal series.Signal) {
		r.Add(monday.Add(time.Duration(minute)*time.Minute), time.Minute, map[series.Signal]float64{signal: float64(minute)})
	}
	check := func(what, want string) {
		t.Helper()
		if got := fmt.Sprint(r.Start.Sub(monday), r.Slice(0, min(4, r.Len())).Columns); got != want {
			t.Fatalf("%s: got %s, want %s", what, got, want)
		}
	}
	add(0, series.Load)
	add(2, series.CPU)
	check("gaps stay gaps", "0s [[0 NaN NaN] [NaN NaN 2]]")
	add(1, series.Load)
	check("the clock went back", "0s [[0 1] [NaN NaN]]")
	for minute := range recentSteps + 60 {
		add(minute, series.Load)
	}
	check("old steps go", "1h0m0s [[60 61 62 63] [NaN NaN NaN NaN]]")
	add(6000, series.Load)
	check("a long absence", "100h0m0s [[6000]]")
}
