package backtest

import (
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/rolling"
	"github.com/foresail-dev/foresail/scorer/series"
)

// ramp rises by one a minute from 00:00:14.
func ramp(name string, n int) ingest.Workload {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	grid := series.Grid{Start: time.Unix(14, 0).UTC(), Step: time.Minute}
	return ingest.Workload{Name: name, Frame: series.Series{Grid: grid, Values: values}.Frame(series.Load)}
}

func naive(horizon int) Options {
	plan := rolling.DefaultPlan()
	plan.Horizon = horizon
	return Options{Models: []string{"naive"}, Training: plan}
}

func TestLastValueMissesARampByItsDistance(t *testing.T) {
	all, err := Compare(t.Context(), []ingest.Workload{ramp("a", 200)}, naive(3))
	if err != nil {
		t.Fatal(err)
	}
	for h, got := range all[0].Results[0].ByStep {
		if float64(got.RMSE) != float64(h+1) || got.Count != 60-h {
			t.Errorf("%d steps ahead: %+v", h+1, got)
		}
	}
}

func TestPredictionsStartAtTheLastTrainingSampleAndSkipGaps(t *testing.T) {
	w := ramp("=cmd()", 201)
	w.Columns[0][170] = series.Missing()
	var text strings.Builder
	o, sheet := naive(2), NewPredictions(&text)
	o.Each = sheet.Add
	if _, err := Compare(t.Context(), []ingest.Workload{w}, o); err != nil {
		t.Fatal(err)
	}
	if err := sheet.Flush(); err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(text.String()), "\n")
	if len(rows) != 1+2*61 {
		t.Errorf("%d rows", len(rows))
	}
	if !strings.HasPrefix(rows[1], "1970-01-01T02:19:14Z,1970-01-01T02:20:14Z,139,") || !strings.HasSuffix(rows[1], ",naive,'=cmd()") {
		t.Errorf("first row: %s", rows[1])
	}
}

func TestAShortWorkloadFailsAloneAndIsRefusedAmongSeveral(t *testing.T) {
	short := ramp("short", 20)
	if _, err := Compare(t.Context(), []ingest.Workload{short}, naive(1)); err == nil || !strings.Contains(err.Error(), "short: in the part before --train-fraction there is too little history") {
		t.Errorf("alone: %v", err)
	}
	all, err := Compare(t.Context(), []ingest.Workload{short, ramp("long", 200)}, naive(1))
	if err != nil || len(all[0].Refusals) != 1 || len(all[1].Results) != 1 {
		t.Errorf("among several: %+v, %v", all, err)
	}
}
