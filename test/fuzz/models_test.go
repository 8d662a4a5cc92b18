// Package fuzz feeds Foresail's decoders what no sound writer would. Whatever
// one accepts is then used, and must give sane numbers. `make fuzz` explores;
// `make test` runs the seeds, and the inputs in testdata that once failed.
package fuzz

import (
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/scorer/simulate"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/trainer"
	pooled "github.com/foresail-dev/foresail/trainer/memory"
)

func wave(level float64, steps int) series.Series {
	return fixture.Must(series.Resample(fixture.Wave(1, level, time.Hour, 0, steps), 0, series.Average))
}

// tiny keeps the seeds short, so that most mutations hit their structure.
var tiny = map[string]settings.Text{
	"arima": nil, "dglm": nil, "naive": nil, "seasonal": nil,
	"bilstm":   {"window": "2", "units": "1", "epochs": "1"},
	"boost":    {"trees": "1"},
	"ensemble": {"members": "naive+dglm", "select": "false"},
	"forest":   {"window": "2", "trees": "1", "depth": "2"},
	"linear":   {"window": "2"},
	"svr":      {"window": "2", "examples": "20"},
}

func FuzzForecastModel(f *testing.F) {
	for name, text := range tiny {
		trained := fixture.Must(trainer.Fit(f.Context(), wave(100, 120).Frame(series.Load), trainer.Options{Model: name, Horizon: 1, Settings: text}))
		trained.Tail = trained.Tail.Slice(117, 120)
		f.Add(fixture.Must(trained.Encode()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		trained, err := forecast.Decode(data)
		if err != nil {
			return
		}
		follower := trained.NewForecaster()
		for _, load := range []float64{100, 0, 250} {
			follower.Observe(follower.Forecast().Time(0), load)
			if peak := follower.Forecast().Peak(trained.Horizon, 0.99); !series.Present(peak) || peak < 0 {
				t.Fatalf("%s forecasts %v", trained.Model.Name(), peak)
			}
		}
		follower.Outlook(trained.Through(), time.Hour, 2)
	})
}

func checkSizes(t *testing.T, policy memory.Policy) {
	for _, used := range []float64{300 << 20, 0, 900 << 20} {
		at := fixture.Start.AddDate(0, 0, 3)
		if at.Before(policy.Through()) {
			at = policy.Through()
		}
		d := policy.Decide(memory.Observation{Time: at.Add(time.Hour), Used: used, Limit: 1 << 30})
		if !series.Present(d.Limit) || !(d.Request >= 0 && d.Request <= d.Limit) {
			t.Fatalf("decided %+v", d)
		}
	}
}

func FuzzMemoryModel(f *testing.F) {
	history := memory.History{Name: "web/app", Used: wave(300<<20, 48)}
	f.Add(fixture.Must(fixture.Must(pooled.Fit(f.Context(), slices.Values([]memory.History{history}), pooled.Options{})).Encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if model, err := memory.Decode(data); err == nil {
			checkSizes(t, fixture.Must(memory.New("", memory.Config{Step: time.Hour, Name: history.Name, Model: model})))
		}
	})
}

func FuzzMemoryState(f *testing.F) {
	names := slices.DeleteFunc(memory.Policies(), func(name string) bool { return name == "oracle" })
	for i, name := range names {
		policy := fixture.Must(memory.New(name, memory.Config{Step: time.Hour}))
		policy.Warm(memory.History{Used: wave(300<<20, 48)})
		f.Add(uint8(i), fixture.Must(policy.State()))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		policy := fixture.Must(memory.New(names[int(which)%len(names)], memory.Config{Step: time.Hour}))
		_ = policy.Restore(data) // one that refuses must be unchanged, and so work too
		checkSizes(t, policy)
	})
}

func checkCounts(t *testing.T, policy replicas.Policy) {
	limits := replicas.Limits{Step: time.Hour, Capacity: 30, Min: 1, Max: 9, ServiceLevel: 0.99}
	cluster, load := simulate.NewCluster(simulate.Workload{Limits: limits, Initial: 3, Queue: simulate.DefaultQueue()}), wave(100, 6)
	for i, offered := range load.Values {
		d := policy.Decide(cluster.Serve(load.Time(i), offered))
		if cluster.Scale(d.Replicas) != d.Replicas || !series.Present(d.CPU) || d.CPU < 0 {
			t.Fatalf("decided %+v", d)
		}
	}
}

func FuzzLearnedPolicy(f *testing.F) {
	f.Add(fixture.Must(replicas.Lesson{Table: []replicas.Entry{{State: replicas.State{Fold: 4, Replicas: 3}, Action: 1}}}.Encode()))
	f.Add(fixture.Must(replicas.Lesson{Network: new(replicas.Network)}.Encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{replicas.QLearning, replicas.Neural} {
			if policy, err := replicas.New(name, replicas.Config{Learned: data}); err == nil {
				checkCounts(t, policy)
			}
		}
	})
}
