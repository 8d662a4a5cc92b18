// Package rolling retrains a model along a recorded history as the CronJob would
// have, each time on the past alone.
package rolling

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

// Plan says what to train, when, and on how much.
type Plan struct {
	trainer.Options
	TrainFraction float64       // share of the samples that come before the first training
	Every         time.Duration // between trainings; zero trains once
	History       time.Duration // how far back each retraining reads; zero is as far as the CronJob does
	// Taper doubles the time between trainings after every taperAfter of them, so
	// that their number grows only with the logarithm of the test part's length.
	Taper bool
}

const (
	taperAfter = 8
	century    = 100 * 365 * 24 * time.Hour
)

// costly models take many seconds a fit.
var costly = []string{"bilstm", "ensemble", "forest", "lstm", "svr"}

// Costly reports whether a model is too slow to retrain unless that is asked for.
func Costly(model string) bool { return slices.Contains(costly, model) }

// DefaultPlan trains the default model on 70% of the samples, and again each day.
func DefaultPlan() Plan {
	return Plan{TrainFraction: 0.7, Every: 24 * time.Hour, Taper: true}
}

// Check reports what is wrong with the plan.
func (p Plan) Check() error {
	if !(p.TrainFraction > 0 && p.TrainFraction < 1) {
		return fmt.Errorf("the train fraction must be above 0 and below 1, not %v", p.TrainFraction)
	}
	if min(p.Every, p.History) < 0 || max(p.Every, p.History) > century {
		return errors.New("the time between trainings and their history must be from 0s to a century")
	}
	return p.Options.Check()
}

// Among returns the plan for one of several workloads. A model that is trained
// across them gets the others of its namespace as peers.
func (p Plan) Among(workloads []ingest.Workload, own int) Plan {
	if !p.Pooled() {
		return p
	}
	p.Peers = nil
	for i, w := range workloads {
		if i != own && w.Namespace == workloads[own].Namespace {
			p.Peers = append(p.Peers, w.Frame)
		}
	}
	return p
}

// Split returns the step after the last training sample, and that of the first test sample.
func (p Plan) Split(s series.Series) (trained, test int, err error) {
	trained = s.Split(p.TrainFraction)
	gap := slices.IndexFunc(s.Values[trained:], series.Present)
	if trained == 0 || gap < 0 {
		return 0, 0, fmt.Errorf("%w: %d samples cannot be split into a training and a test part", trainer.ErrTooShort, s.Count())
	}
	return trained, trained + gap, nil
}

// Schedule returns how many steps of history have passed at each training.
func (p Plan) Schedule(history series.Frame, first int) []int {
	schedule, every := []int{first}, series.Steps(p.Every, history.Step)
	for steps := first + every; every > 0 && steps < history.Len(); steps += every {
		if schedule = append(schedule, steps); p.Taper && len(schedule)%taperAfter == 0 {
			every *= 2
		}
	}
	return schedule
}

// Trainings fits a schedule's models ahead of their use, on every core. No
// training depends on another, or on what was decided.
type Trainings struct {
	fits   []chan fit
	places chan struct{} // bounds the models that are being fitted or wait to be used
	stop   context.CancelFunc
	group  sync.WaitGroup
	// Done and Elapsed count the trainings that Next has returned.
	Done    int
	Elapsed time.Duration
}

type fit struct {
	trained *forecast.Trained
	elapsed time.Duration
	err     error
}

// Start begins the trainings. The caller must Close them.
func (p Plan) Start(ctx context.Context, history series.Frame, schedule []int) *Trainings {
	cores := runtime.GOMAXPROCS(0)
	p.Workers = max(1, cores/len(schedule))
	t := &Trainings{fits: make([]chan fit, len(schedule)), places: make(chan struct{}, cores)}
	for i := range t.fits {
		t.fits[i] = make(chan fit, 1)
	}
	ctx, t.stop = context.WithCancel(ctx)
	fits := t.fits
	t.group.Go(func() {
		for i, steps := range schedule {
			from := 0
			if i > 0 {
				from = max(0, p.Oldest(history.Grid, steps))
			}
			select {
			case t.places <- struct{}{}:
				t.group.Go(func() { fits[i] <- p.fit(ctx, history.Slice(from, steps)) })
			case <-ctx.Done():
				fits[i] <- fit{err: ctx.Err()}
			}
		}
	})
	return t
}

// Oldest returns the first step that a retraining reads. The first training reads all.
func (p Plan) Oldest(grid series.Grid, steps int) int {
	if p.History > 0 {
		return steps - series.Steps(p.History, grid.Step)
	}
	return grid.Index(grid.Time(steps-1).UTC().Truncate(season.Day).AddDate(0, 0, 1-retrain.DefaultDays(grid.Step)))
}

func (p Plan) fit(ctx context.Context, history series.Frame) fit {
	p.Peers = before(p.Peers, history.Target().End())
	began := time.Now()
	trained, err := trainer.Fit(ctx, history, p.Options)
	if ctx.Err() != nil {
		err = ctx.Err() // a fit that was cut short would make the results depend on the clock
	}
	return fit{trained, time.Since(began), err}
}

// before returns what was known of each frame at t.
func before(frames []series.Frame, t time.Time) []series.Frame {
	var known []series.Frame
	for _, frame := range frames {
		if !t.Before(frame.Start) {
			known = append(known, frame.Slice(0, min(frame.Len(), int(t.Sub(frame.Start)/frame.Step)+1)))
		}
	}
	return known
}

// Next is a simulate.Train for the schedule. After a long gap there may be too
// little to retrain on, and then the model in use stays.
func (t *Trainings) Next(int) (*forecast.Trained, error) {
	next := <-t.fits[0]
	t.fits = t.fits[1:]
	if t.Done > 0 && errors.Is(next.err, trainer.ErrTooShort) {
		next = fit{}
	}
	if errors.Is(next.err, trainer.ErrTooShort) {
		return nil, fmt.Errorf("in the part before --train-fraction there is %w", next.err)
	}
	if next.err != nil {
		return nil, next.err
	}
	<-t.places
	if next.trained != nil {
		t.Done++
		t.Elapsed += next.elapsed
	}
	return next.trained, nil
}

// Close ends the trainings that are still running.
func (t *Trainings) Close() {
	t.stop()
	t.group.Wait()
}
