//go:build bench

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/placement"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/bench/placement/scenario"
	"github.com/foresail-dev/foresail/test/harness"
	"github.com/foresail-dev/foresail/test/shared"
)

type contender struct {
	name string
	new  maker
}

type maker func(context.Context, *scenario.Scenario) (scenario.Scheduler, error)

// unaware is a scheduler that no forecast reaches.
type unaware struct{ scenario.Scheduler }

func (u unaware) Begin(now time.Time, _ []placement.Forecast) error {
	return u.Scheduler.Begin(now, nil)
}

func blind(sighted maker) maker {
	return func(ctx context.Context, s *scenario.Scenario) (scenario.Scheduler, error) {
		scheduler, err := sighted(ctx, s)
		return unaware{scheduler}, err
	}
}

type result struct {
	name string
	scenario.Outcome
}

// Places among the contenders. All from firstTrimaran on are Trimaran's.
const (
	spreadPlace   = 0
	stockPlace    = 3
	firstTrimaran = 4
)

func contenders() []contender {
	all := []contender{
		{"Foresail spread", withProfile(example("spread"), nil)},
		{"Foresail pack", withProfile(example("pack"), nil)},
		{"Foresail spread, without forecasts", blind(withProfile(example("spread"), nil))},
		{"kube-scheduler default", withProfile(stockProfile, nil)},
		{"Trimaran risk balancing, in the stock profile", withProfile(trimaranProfile, riskBalancing)},
		{"Trimaran risk balancing", alone(riskBalancing)},
	}
	for target := 10.0; target < 100; target += 10 {
		all = append(all, contender{fmt.Sprintf("Trimaran target packing, T = %.0f", target), alone(targetPacking(target))})
	}
	return all
}

func playAll(t harness.T, firstSeed uint64, seeds int) []result {
	traces := scenario.Traces{CPU: readTraces(t, "*.csv", series.Load), Memory: readTraces(t, "bitbrains/*.csv", series.Memory)}
	field := contenders()
	bySeed := make([][]scenario.Outcome, seeds)
	plays, ctx := errgroup.WithContext(t.Context())
	plays.SetLimit(runtime.GOMAXPROCS(0))
	for i := range seeds {
		plays.Go(func() (err error) {
			s := scenario.New(traces, firstSeed+uint64(i))
			schedulers := make([]scenario.Scheduler, len(field))
			for n, c := range field {
				if schedulers[n], err = c.new(ctx, s); err != nil {
					return fmt.Errorf("%s: %w", c.name, err)
				}
			}
			bySeed[i], err = s.Play(ctx, schedulers...)
			return err
		})
	}
	harness.Check(t, plays.Wait())
	results := make([]result, len(field))
	for n, c := range field {
		results[n].name = c.name
		for _, outcomes := range bySeed {
			results[n].Add(outcomes[n])
		}
	}
	return results
}

func readTraces(t harness.T, pattern string, signal series.Signal) (traces []series.Series) {
	pattern = filepath.Join(shared.Root(), "traces", pattern)
	paths, err := filepath.Glob(pattern)
	harness.Check(t, err)
	if len(paths) == 0 {
		t.Fatalf("needs the public traces %s: set FORESAIL_SHARED", pattern)
	}
	for _, path := range paths {
		workloads, err := ingest.File(path, ingest.Options{Signal: signal})
		harness.Check(t, err)
		traces = append(traces, workloads[0].Target())
	}
	return traces
}
