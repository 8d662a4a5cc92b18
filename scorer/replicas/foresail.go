package replicas

import "time"

// foresail provides for the forecast's quantile over the start-up time.
type foresail struct{ wishes recentPeak }

func newForesail(config Config) (Policy, error) {
	return &foresail{}, config.Settings.Apply(DefaultPolicy, nil)
}

func (p *foresail) Decide(now Situation) Decision {
	d := Decision{Demand: now.Load / 0.7, Reason: ReasonReactive}
	if now.Forecast != nil {
		d = Decision{Demand: now.Forecast.Peak(now.Lead(), now.ServiceLevel), Reason: ReasonForecast}
	}
	if held := p.wishes.add(now.Time, d.Demand, max(5*time.Minute, now.Startup)); now.Needed(held) > now.Needed(d.Demand) {
		d = Decision{Demand: held, Reason: ReasonHolding}
	}
	d.Replicas = now.Needed(d.Demand)
	return d
}
