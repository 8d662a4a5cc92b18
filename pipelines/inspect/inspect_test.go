package inspect

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
)

func hourly(hours int, value func(hour int) float64) Series {
	var s files.Series
	for hour := range hours {
		if v := value(hour); series.Present(v) {
			s.Samples = append(s.Samples, series.Sample{UnixMilli: int64(hour) * 3_600_000, Value: v})
		}
	}
	return describe(s)
}

func TestSeasonality(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	day := func(hour int) float64 { return 2 + math.Sin(2*math.Pi*float64(hour)/24) }
	for want, value := range map[string]func(int) float64{
		"":             func(hour int) float64 { return float64(hour) + random.Float64() },
		"daily":        day,
		"daily weekly": func(hour int) float64 { return day(hour) - float64(hour/24%7/5) },
	} {
		var got []string
		for _, season := range hourly(24*28, value).Seasons {
			got = append(got, season.Period)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestGapsAndShape(t *testing.T) {
	gap := series.Missing()
	values := []float64{0, 1, gap, 3, 4, 5, gap, gap, 6, 7}
	got := hourly(len(values), func(hour int) float64 { return values[hour] })
	if got.Samples != 7 || got.Sum != 26 || got.StepSeconds != 3600 || got.Gaps != 2 || got.MissingSteps != 3 ||
		got.LongestGapSeconds != 7200 || got.LongestGapStart.Hour() != 6 || got.Sparkline != "▁▂ ▄▅▆  ▇█" {
		t.Errorf("got %+v", got)
	}
}
