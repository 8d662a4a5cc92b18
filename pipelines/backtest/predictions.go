package backtest

import (
	"io"

	"github.com/foresail-dev/foresail/pipelines/sheet"
	"github.com/foresail-dev/foresail/scorer/forecast"
)

// Predictions writes forecasts as CSV, one row for each step ahead. It must be flushed.
type Predictions struct{ sheet.Writer }

// NewPredictions starts the sheet.
func NewPredictions(w io.Writer) Predictions {
	return Predictions{sheet.NewWriter(w, "origin", "timestamp", "forecast", "p90", "model", "workload")}
}

// Add writes one forecast.
func (p Predictions) Add(workload, model string, f *forecast.Forecast) {
	origin := sheet.Time(f.Origin)
	for h, mean := range f.Mean {
		p.Row(origin, sheet.Time(f.Time(h)), sheet.Number(mean), sheet.Number(f.Quantile(h, Level)), model, sheet.Text(workload))
	}
}
