// Package scaler carries out the PredictiveScalers of a cluster. One loop takes
// all of them each period, so that they share their requests for metrics.
package scaler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/pipelines/record"
	"github.com/foresail-dev/foresail/scheduler-plugin/guide"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/placement"
)

const (
	// roundLimit is when a period's requests are given up, so that the next can start.
	roundLimit = 2 * time.Minute
	// finishLimit is how long a period may go on after the order to stop. One cut
	// short between a count and its status would leave that count out of a release.
	finishLimit = 3 * time.Second
	// stalledAfter is how long past its period the loop may be before the process counts as hung.
	stalledAfter = 3 * roundLimit
)

// Config is what the loop works with.
type Config struct {
	managed.Env
	Memory      *resize.Memory
	Guide       *guide.Guide
	Recorder    *record.Recorder
	Period      time.Duration // divides Step
	MaxModelAge time.Duration
}

// Controller is the loop. Only the leader runs it.
type Controller struct {
	Config
	client    client.Client // reads from the cache
	live      client.Reader
	events    events.EventRecorder
	forecasts *bus.Board[placement.Forecast]
	states    *shelf
	metrics   *metrics
	loads     chan func(context.Context)

	workloads map[types.UID]*tracked
	// deleted has the last form of resources that are gone, by UID.
	deleted      sync.Map
	rivals       rivals
	nodeRequests nodeSurvey
	clock        plan.ClockWatch
	started      time.Time
	lastStep     time.Time
	// beat is the uptime at which the last period ended, or zero while another replica leads.
	beat atomic.Int64
}

// Add puts the loop, its probe and its metrics in config.Manager.
func Add(ctx context.Context, config Config) error {
	manager := config.Manager
	c := &Controller{
		Config: config, client: manager.GetClient(), live: manager.GetAPIReader(), events: manager.GetEventRecorder(fieldOwner),
		forecasts: bus.NewBoard[placement.Forecast](config.Bus, nodes.ForecastBoard),
		states:    newShelf(filepath.Join(config.DataDir, "state"), config.Log),
		metrics:   newMetrics(config.Bus, config.Recorder),
		loads:     make(chan func(context.Context), loadQueue),
		workloads: map[types.UID]*tracked{}, started: time.Now(),
	}
	if err := watch(ctx, manager.GetCache()); err != nil {
		return err
	}
	return errors.Join(manager.AddHealthzCheck("loop", c.alive), manager.Add(c))
}

// Start runs the loop until ctx ends, and then saves what it has learned.
func (c *Controller) Start(ctx context.Context) error {
	if err := c.watchDeletions(ctx); err != nil {
		return err
	}
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { c.forecasts.Run(ctx) })
	background.Go(func() { c.states.run(ctx) })
	for range modelLoaders {
		background.Go(func() { c.loadModels(ctx) })
	}
	c.restore(ctx)
	finishing, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	context.AfterFunc(ctx, func() { time.AfterFunc(finishLimit, abandon) })
	for ctx.Err() == nil {
		c.beat.Store(int64(time.Since(c.started)))
		if err := c.runRound(finishing); err != nil && ctx.Err() == nil {
			c.Log.Error("skipped a period", "error", err)
		}
		now := time.Now()
		select {
		case <-ctx.Done():
		case <-time.After(now.Truncate(c.Period).Add(c.Period).Sub(now)):
		}
	}
	c.saveAll(context.WithoutCancel(ctx))
	return nil
}

func (c *Controller) alive(*http.Request) error {
	beat := time.Duration(c.beat.Load())
	if silent := time.Since(c.started) - beat; beat > 0 && silent > c.Period+stalledAfter {
		return fmt.Errorf("no period has ended for %s", silent.Round(time.Second))
	}
	return nil
}

func (t *tracked) logger(log *slog.Logger) *slog.Logger {
	return log.With("namespace", t.ps.Namespace, "name", t.ps.Name)
}
