package demo

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/series"
)

// GeneratedNote labels whatever is shown of Generate's history.
const GeneratedNote = "Generated data, not a real workload. Replay your own history to learn what you would gain."

const mebibyte = 1 << 20

// Generate makes up a web shop's requests and memory, a sample a minute. Some of
// it repeats: days, weeks, an hourly feed, a morning mailing, a nightly report.
// Some cannot be foreseen: drift, counting noise, bursts.
func Generate(days int, seed uint64) ingest.Workload {
	random := rand.New(rand.NewPCG(seed, 0))
	grid := series.Grid{Start: time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC), Step: time.Minute}
	load, memory := make([]float64, days*24*60), make([]float64, days*24*60)
	var drift, burst, report float64
	for i := range load {
		t := grid.Time(i)
		drift += -drift/90 + 0.012*random.NormFloat64()
		if burst *= 0.9; random.IntN(3*24*60) == 0 {
			burst += 0.2 + 0.6*random.Float64()
		}
		rate := usualRequests(t) * math.Exp(drift) * (1 + burst)
		load[i] = math.Round(max(0, rate+2*math.Sqrt(rate)*random.NormFloat64()))

		switch minute := 60*t.Hour() + t.Minute(); minute {
		case 2 * 60:
			report = 450 + 100*random.Float64()
		case 2*60 + 40:
			report = 0
		}
		memory[i] = math.Round(mebibyte * (280 + 0.04*load[i] + report + 25*random.Float64()))
	}
	return ingest.Workload{Name: "shop", Frame: series.Frame{
		Grid: grid, Signals: []series.Signal{series.Load, series.Memory}, Columns: [][]float64{load, memory},
	}}
}

func usualRequests(t time.Time) float64 {
	hour := float64(t.Hour()) + float64(t.Minute())/60
	hump := func(centre, width float64) float64 {
		return math.Exp(-math.Pow(math.Remainder(hour-centre, 24)/width, 2))
	}
	rate := 500 + 1900*hump(12, 3.5) + 2600*hump(20, 2.5)
	if day := t.Weekday(); day == time.Saturday || day == time.Sunday {
		rate *= 1 - 0.35*hump(13, 6)
	}
	if t.Minute() < 4 {
		rate += 450
	}
	if since := hour - 9; since >= 0 {
		rate += 1500 * math.Exp(-since*4)
	}
	return rate
}
