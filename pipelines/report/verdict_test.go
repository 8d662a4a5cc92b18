package report

import (
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/simulate"
)

func TestVerdictSaysWhenForesailIsNotBetter(t *testing.T) {
	gain := func(shortfall, cost float64) *replay.Gain {
		return &replay.Gain{Shortfall: shortfall, Cost: measure.Figure(cost)}
	}
	// The HPA has 100 replica-hours, and leaves 1% unserved.
	for _, c := range []struct {
		hours, unserved float64
		gain            *replay.Gain
		grade           Grade
		says            string
	}{
		{80, 0.005, gain(3, 1.3), Better, "Foresail is better than your HPA: 50% less unserved load, and 20% fewer replica-hours."},
		{101, 0.005, nil, Better, "about as many replica-hours"},
		{80, 0.005, gain(0.5, 0.9), Better, "would have done better than Foresail: 0.5× the unserved load"},
		{100, 0.0101, nil, NotBetter, "is not better than your HPA: about as much unserved load"},
		{120, 0.02, nil, NotBetter, "100% more unserved load, and 20% more replica-hours"},
		{120, 0.001, nil, Trade, "makes a different trade"},
		{120, 0.001, gain(4, 1.2), BetterTrade, "would still have done worse: 4× the unserved load"},
		{120, 0.001, gain(1, 1), NotBetter, "would have done about as well"},
		{80, 0, gain(50, 1.4), Better, "1.4× the cost for the same unserved load"},
		{80, 0, gain(1.3, 1), Better, "would have done about as well: 1× the cost"},
		{300, 0, gain(1, 0.5), NotBetter, "0.5× the cost"},
	} {
		v := judgeReplicas([]replay.ReplicaTotal{
			{Policy: "foresail", Outcome: simulate.Outcome{ReplicaHours: c.hours, Unserved: c.unserved}, AgainstHPA: c.gain},
			{Policy: "hpa", Outcome: simulate.Outcome{ReplicaHours: 100, Unserved: 0.01}},
		}, replay.DefaultReplicaOptions().Choice, "your HPA")[0]
		if text := v.Headline + strings.Join(v.Details, " "); v.Grade != c.grade || !strings.Contains(text, c.says) {
			t.Errorf("want %s, %q; got %s, %q", c.grade, c.says, v.Grade, text)
		}
	}
}

func TestFewerKillsThanAFixedLimitAreATradeWhateverAVPAWouldDo(t *testing.T) {
	m := &replay.Memory{Runs: []replay.MemoryRun{
		{Policy: "foresail", MeanLimit: 600, AgainstVPA: &replay.Gain{Shortfall: 1, Cost: 0.9}}, {Policy: "static", MeanLimit: 400, Kills: 500},
	}}
	if v := judgeMemory(m, replay.Choice{Policies: []string{"foresail"}, Baseline: "static"}, "a fixed limit")[0]; v.Grade != Trade {
		t.Error(v.Headline)
	}
}

func TestRemarksShowAWrongUnitAndSlowerAnswers(t *testing.T) {
	for capacity, want := range map[float64]string{0.5: "far beyond 30 replicas", 50: "400 ms against 100 ms", 50_000: "never fills a tenth"} {
		r := &replay.Replicas{Capacity: capacity, Max: 30, Baseline: "hpa", Load: series.Series{Values: []float64{1000}}, Runs: []replay.ReplicaRun{
			{Policy: "foresail", Quality: simulate.Quality{LatencySeconds: 0.4}},
			{Policy: "hpa", Quality: simulate.Quality{LatencySeconds: 0.1}, Outcome: simulate.Outcome{Unserved: max(0, 1-30*capacity/1000)}},
		}}
		if got := strings.Join(replicaRemarks(r, "foresail"), " "); !strings.Contains(got, want) {
			t.Errorf("a capacity of %v gave %q", capacity, got)
		}
	}
}

func TestRoundingNeverHidesAShortfall(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 1e-9: "<0.0001%", 0.0001234: "0.0123%", 0.99949: "99.95%", 0.999999: ">99.99%", 1: "100%"} {
		if got := percent(share); got != want {
			t.Errorf("percent(%v) = %s, want %s", share, got, want)
		}
	}
	if got := (quantity{ours: 1, theirs: 1e6}).change(); got != "99.9%" {
		t.Errorf("one kill of a million is %s fewer", got)
	}
}
