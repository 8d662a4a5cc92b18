package replay

import (
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Band is, for each step, what was forecast for it when the last replica that
// could serve it was asked for. Low and High lie at the service level on each side.
type Band struct {
	Lead            int // steps
	Level           float64
	Low, Mean, High []float64
}

func newBand(steps, lead int, level float64) *Band {
	return &Band{lead, max(level, 1-level), series.Gaps(steps), series.Gaps(steps), series.Gaps(steps)}
}

func (b *Band) record(origin int, f *forecast.Forecast) {
	if i, h := origin+b.Lead, b.Lead-1; i < len(b.Mean) && h < len(f.Mean) {
		b.Low[i], b.Mean[i], b.High[i] = f.Quantile(h, 1-b.Level), f.Mean[h], f.Quantile(h, b.Level)
	}
}
