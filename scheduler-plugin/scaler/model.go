package scaler

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/plan"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// Models are loaded beside the loop, which never waits for one.
	modelLoaders, loadQueue = 2, 4096
	// bridgeLimit is how long a model waits for the samples between its training and the scaler's own.
	bridgeLimit = 10 * time.Second
)

// model is a workload's model of its load.
type model struct {
	follower *plan.Follower
	version  int
	pinned   bool
	sum      string      // of the version that is loaded or loading
	loading  chan loaded // nil unless one is
	failure  error
	// foreseen is the load that was forecast for the last step, one step before it.
	foreseen float64
}

type loaded struct {
	follower *plan.Follower
	version  int
	err      error
}

// CheckModel refuses a forecasting model that does not decode, so that the one before it stays.
func CheckModel(ref registry.Ref, payload []byte) (err error) {
	if _, forecasts := ref.Signal(); forecasts {
		_, err = forecast.Decode(payload)
	}
	return err
}

func (c *Controller) loadModels(ctx context.Context) {
	for {
		select {
		case load := <-c.loads:
			load(ctx)
		case <-ctx.Done():
			return
		}
	}
}

func (c *Controller) load(ctx context.Context, ref registry.Ref) loaded {
	live, payload, err := c.Models.Load(ctx, ref)
	if err != nil {
		return loaded{err: err}
	}
	trained, err := forecast.Decode(payload)
	if err != nil {
		return loaded{err: err}
	}
	return loaded{follower: plan.Follow(trained), version: live.Sequence}
}

// refreshModel swaps in a model that has been loaded, and asks for one that has been published.
func (t *turn) refreshModel() {
	m := &t.model
	select {
	case result := <-m.loading:
		if m.loading, m.failure = nil, result.err; result.err == nil {
			m.follower, m.version, m.foreseen = result.follower, result.version, series.Missing()
			t.log.Info("loaded a model", "model", m.follower.Name, "version", m.version)
		}
	default:
	}
	ref := registry.Forecast(t.key, series.Load)
	live, published := t.Models.Live(ref)
	m.pinned = live.Pinned
	if !published || m.loading != nil || live.SHA256 == m.sum && (m.failure == nil || !t.newStep) {
		return
	}
	c, log, measured, done := t.Controller, t.log, t.measured, make(chan loaded, 1)
	ownFrom, sourceAnswers := later(t.since, t.Recent.Start), series.Present(t.reading.Value(series.Load))
	select {
	case t.loads <- func(ctx context.Context) {
		result := c.load(ctx, ref)
		if result.err == nil && sourceAnswers {
			if err := c.bridge(ctx, result.follower, measured, ownFrom); err != nil {
				log.Debug("the model goes on after a gap", "error", err)
			}
		}
		done <- result
	}:
		m.sum, m.loading = live.SHA256, done
	default:
	}
}

// bridge shows the model the source's samples from its training until the scaler's own begin.
func (c *Controller) bridge(ctx context.Context, f *plan.Follower, measured sources.Workload, until time.Time) error {
	span := sources.Span{From: later(f.Through.Add(c.Step), until.Add(-c.MaxModelAge)), To: until.Add(-time.Millisecond), Step: c.Step}
	if !span.From.Before(span.To) || f.Forecast().Step != c.Step {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, bridgeLimit)
	defer cancel()
	measured.Signals = f.Signals()
	frame, err := c.Source.History(ctx, measured, span)
	f.CatchUp(frame)
	return err
}

// forecast brings the model up to date and reports how it stands. The result is nil unless it can be trusted.
func (t *turn) forecast(s sample) *forecast.Forecast {
	m, keeper := &t.model, t.rivals.keepers[historyName(t.ps)]
	reason, message := v1alpha1.ReasonAwaitingModel, "`foresail train` has yet to publish a model, for which it needs history"
	t.status.Model = nil
	switch {
	case keeper.Spec.TargetRef != t.ps.Spec.TargetRef || !equality.Semantic.DeepEqual(keeper.Spec.Load, t.ps.Spec.Load):
		reason, message = v1alpha1.ReasonModelUnusable, "The history under this workload's name is of the load of PredictiveScaler "+keeper.Name
	case m.follower != nil:
		if f := m.follower.Forecast(); t.newStep && f.Time(0).Equal(s.at) {
			m.foreseen = f.Mean[0]
		} else if t.newStep {
			m.foreseen = series.Missing()
		}
		if series.Present(s.Value(series.Load)) {
			m.follower.CatchUp(t.Recent.Frame)
		}
		maxAge := t.MaxModelAge
		if m.pinned {
			maxAge = math.MaxInt64 // a rollback must keep working
		}
		reason, message = m.follower.Standing(s.at, t.Step, maxAge)
		t.status.Model = &v1alpha1.ModelStatus{Name: m.follower.Name, Version: int64(m.version), TrainedThrough: metav1.NewTime(m.follower.Through)}
	case m.failure != nil:
		reason, message = v1alpha1.ReasonModelUnusable, "The model cannot be loaded ("+m.failure.Error()+")"
	case m.loading != nil:
		message = "The model is being loaded"
	}
	if reason != v1alpha1.ReasonModelTrusted {
		t.report(v1alpha1.ConditionForecasting, managed.Problemf(reason, "%s, so Foresail scales on the present load.", message), "", "")
		return nil
	}
	t.report(v1alpha1.ConditionForecasting, nil, reason, message+".")
	if !series.Present(s.Value(series.Load)) {
		return nil // it would be from an earlier step
	}
	return m.follower.Forecast()
}
