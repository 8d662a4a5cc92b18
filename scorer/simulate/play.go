package simulate

import (
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Forecasts returns the forecast made after step i of the load, or nil if there
// is none to trust. It is called once for each sample, in order.
type Forecasts func(i int) (*forecast.Forecast, error)

// Play runs each policy on a cluster of its own, side by side so that they share
// each forecast, and returns the counts that each asked for after each step.
// forecasts may be nil.
func (w Workload) Play(load series.Series, forecasts Forecasts, policies ...replicas.Policy) ([][]int, error) {
	clusters, asked := make([]*Cluster, len(policies)), make([][]int, len(policies))
	for p := range policies {
		clusters[p], asked[p] = NewCluster(w), make([]int, len(load.Values))
	}
	lag := w.Lag()
	for i, offered := range load.Values {
		var ahead *forecast.Forecast
		if seen := i - lag; forecasts != nil && seen >= 0 && series.Present(load.Values[seen]) {
			var err error
			if ahead, err = forecasts(seen); err != nil {
				return nil, err
			}
		}
		t := load.Time(i)
		for p, policy := range policies {
			now := clusters[p].Serve(t, offered)
			now.Forecast = ahead
			d := policy.Decide(now)
			clusters[p].Resize(d.CPU)
			asked[p][i] = clusters[p].Scale(d.Replicas)
		}
	}
	return asked, nil
}
