package replicas

import "github.com/foresail-dev/foresail/scorer/series"

// Oracle reads the future, and asks for the fewest replicas that serve all of
// it. It shows what there is to gain, and so New does not offer it.
type Oracle struct {
	Load series.Series
	Lag  int // steps that have already passed since a Situation's time
}

// Decide implements Policy.
func (o Oracle) Decide(now Situation) Decision {
	seen, peak := o.Load.Index(now.Time), 0.0
	for i := max(0, seen+o.Lag+1); i <= seen+now.Lead() && i < len(o.Load.Values); i++ {
		if load := o.Load.Values[i]; series.Present(load) {
			peak = max(peak, load)
		}
	}
	return Decision{Replicas: now.Needed(peak), Demand: peak, Reason: ReasonForecast}
}
