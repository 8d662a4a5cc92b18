package scaler

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
)

const (
	// parallelTurns is how many workloads may wait on the API server at once.
	parallelTurns = 8
	// measureLimit is how long a period waits for its metrics.
	measureLimit = 20 * time.Second
	// choreLimit is how long a period spends on statuses, and on forecasts, so that neither holds up the next decisions.
	choreLimit = 5 * time.Second
	// mostMissedSteps is how many steps that the loop was too late for are still taken.
	mostMissedSteps = 60
)

// moment is when a period takes place.
type moment struct {
	at          time.Time // the end of the step if newStep, and else the present
	newStep     bool
	clockJumped bool
	missed      []time.Time // the ends of earlier steps that no period saw, oldest first
}

func (c *Controller) moment(now time.Time, uptime time.Duration) moment {
	m := moment{at: now.Round(0).UTC(), clockJumped: c.clock.Jumped(now, uptime, c.Step)}
	end := m.at.Truncate(c.Step)
	if end.Equal(c.lastStep) {
		return m
	}
	if !c.lastStep.IsZero() && !m.clockJumped {
		for at := later(c.lastStep.Add(c.Step), end.Add(-mostMissedSteps*c.Step)); at.Before(end); at = at.Add(c.Step) {
			m.missed = append(m.missed, at)
		}
	}
	m.at, m.newStep, c.lastStep = end, true, end
	return m
}

// runRound is one period: look at every workload, measure them together, and decide each.
func (c *Controller) runRound(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, roundLimit)
	defer cancel()
	began := time.Now()
	defer func() { c.metrics.periods.Observe(time.Since(began).Seconds()) }()

	now := c.moment(began, began.Sub(c.started))
	scalers, err := c.survey(ctx, now)
	if err != nil {
		return err
	}
	turns := make([]*turn, len(scalers))
	for i, ps := range scalers {
		turns[i] = c.newTurn(ps, now)
	}
	inParallel(turns, func(t *turn) { t.look(ctx) })
	found := slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return t.target == nil })
	looked := time.Now()
	c.measure(ctx, now, found)
	measured := time.Now()
	inParallel(turns, func(t *turn) { t.take(ctx) })
	c.Log.Debug("took a period", "workloads", len(turns), "missedSteps", len(now.missed),
		"looking", looked.Sub(began).String(), "measuring", measured.Sub(looked).String(), "deciding", time.Since(measured).String())

	// What follows can wait until every count is written.
	whileTimeLasts(slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return t.acted }), func(t *turn) { t.publish(ctx) })
	c.releaseDeleted(ctx, scalers)
	for _, t := range turns {
		t.saveIfDue()
	}
	whileTimeLasts(slices.DeleteFunc(slices.Clone(found), func(t *turn) bool { return !t.owesForecast() }), func(t *turn) { t.publishForecast(ctx) })
	if now.newStep {
		c.guidePlacement(now, found)
	}
	return nil
}

// survey returns the PredictiveScalers, and notes who else has a say in their workloads.
func (c *Controller) survey(ctx context.Context, now moment) ([]*v1alpha1.PredictiveScaler, error) {
	var list v1alpha1.PredictiveScalerList
	if err := c.client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing PredictiveScalers: %w", err)
	}
	var scalers []*v1alpha1.PredictiveScaler
	resizes := false
	for i := range list.Items {
		if ps := &list.Items[i]; ps.DeletionTimestamp == nil {
			scalers, resizes = append(scalers, ps), resizes || mayResize(ps)
		}
	}
	c.rivals.rank(scalers)
	if err := c.rivals.listHPAs(ctx, c.client); err != nil {
		return nil, fmt.Errorf("listing HorizontalPodAutoscalers: %w", err)
	}
	if resizes && (now.newStep || c.rivals.vpas == nil) {
		if err := c.rivals.listVPAs(ctx, c.live); err != nil && ctx.Err() == nil {
			c.Log.Warn("cannot list VerticalPodAutoscalers", "error", err)
		}
	}
	return scalers, nil
}

// measure reads the present first. Steps that were missed must not hold up its
// decision, so they get half a period, and those not read in that time are gaps.
func (c *Controller) measure(ctx context.Context, now moment, turns []*turn) {
	if len(turns) == 0 {
		return
	}
	workloads := make([]sources.Workload, len(turns))
	for i, t := range turns {
		workloads[i] = t.measured
	}
	present, cancel := context.WithTimeout(ctx, measureLimit)
	defer cancel()
	for i, reading := range c.Source.Latest(present, workloads, now.at, c.Step) {
		turns[i].reading = reading
	}
	past, cancel := context.WithTimeout(ctx, c.Period/2)
	defer cancel()
	for _, at := range now.missed {
		readings := make([]sources.Reading, len(turns))
		if past.Err() == nil {
			readings = c.Source.Latest(past, workloads, at, c.Step)
		}
		for i, reading := range readings {
			turns[i].late = append(turns[i].late, sample{at, reading})
		}
	}
}

func (c *Controller) guidePlacement(now moment, turns []*turn) {
	workloads := make([]*managed.Workload, len(turns))
	for i, t := range turns {
		workloads[i] = &t.shared
	}
	c.Guide.Observe(now.at, workloads)
}

// whileTimeLasts leaves out the turns that it has no time for, and they try again in the next period.
func whileTimeLasts(turns []*turn, do func(*turn)) {
	rand.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	until := time.Now().Add(choreLimit)
	inParallel(turns, func(t *turn) {
		if time.Now().Before(until) {
			do(t)
		}
	})
}

func inParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(parallelTurns)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait() // do has no error to give
}
