package replay

import (
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Period is the stretch of history that was replayed.
type Period struct {
	TrainedFrom time.Time `json:"trainedFrom"`
	Start       time.Time `json:"start"`
	End         time.Time `json:"end"`
	StepSeconds float64   `json:"stepSeconds"`
	Samples     int       `json:"samples"`
	Gaps        int       `json:"gaps"` // steps without a sample
}

func newPeriod(trainedFrom time.Time, test series.Series) Period {
	samples := test.Count()
	return Period{trainedFrom.UTC(), test.Start.UTC(), test.End().UTC(), test.Step.Seconds(), samples, len(test.Values) - samples}
}
