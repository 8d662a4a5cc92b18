package placement

import (
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

// evenings has seen a week, up to noon, of a load that is high from 18:00 to 20:00.
func evenings(t *testing.T, low, high float64) *forecast.Forecaster {
	t.Helper()
	history := series.Series{Grid: series.Grid{Start: noon.AddDate(0, 0, -7), Step: 5 * time.Minute}, Values: make([]float64, 7*288)}
	for i := range history.Values {
		if history.Values[i] = low; history.Time(i).Hour()/2 == 9 {
			history.Values[i] = high
		}
	}
	trained, err := trainer.Fit(t.Context(), history.Frame(series.CPU), trainer.Options{Model: "naive"})
	if err != nil {
		t.Fatal(err)
	}
	return trained.NewForecaster()
}

func TestAPodsForecastSeesTheEveningPeak(t *testing.T) {
	const afternoon, evening = 4, 13
	cpu := evenings(t, 1, 12)
	for name, c := range map[string]struct {
		workload           Workload
		afternoon, evening float64
	}{
		"a fixed count shares it":     {Workload{Replicas: 2}, 0.5, 6},
		"slow nodes overstated it":    {Workload{Replicas: 2, Speed: 0.5}, 0.25, 3},
		"added replicas absorb it":    {Workload{Replicas: 2, ReplicaCPU: 1.01, Min: 1, Max: 50}, 0.5, 1},
		"but only up to the most":     {Workload{Replicas: 2, ReplicaCPU: 1.01, Min: 1, Max: 4}, 0.5, 3},
		"a sleeping workload is one ": {Workload{}, 1, 12},
	} {
		w := c.workload
		w.Namespace, w.Name, w.Selector, w.CPU = "shop", "web", "app=web", cpu
		f := w.Forecast(noon)
		if err := f.Validate(); err != nil {
			t.Fatal(err)
		}
		near(t, name+": the afternoon", float64(f.CPU.Mean[afternoon]), c.afternoon, 0.01)
		near(t, name+": the evening", float64(f.CPU.Mean[evening]), c.evening, 0.01)
	}
}

func TestAPodsMemoryIsTheSumOfItsContainers(t *testing.T) {
	f := Workload{Replicas: 9, Memory: []*forecast.Forecaster{evenings(t, 100, 300), evenings(t, 10, 10)}}.Forecast(noon)
	near(t, "the evening's memory", float64(f.Memory.Mean[13]), 310, 0.1)
}
