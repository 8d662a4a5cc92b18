// Package trainer fits forecasting models to history.
package trainer

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

// fitters gives each model's fitter with its default settings. A new model adds one line.
var fitters = map[string]func() fitter{
	"arima":    newARIMAFitter,
	"auto":     newAutoFitter,
	"bilstm":   newBiLSTMFitter,
	"boost":    newBoostFitter,
	"dglm":     newDGLMFitter,
	"ensemble": newEnsembleFitter,
	"forest":   newForestFitter,
	"linear":   newLinearFitter,
	"lstm":     newLSTMFitter,
	"naive":    newNaiveFitter,
	"seasonal": newSeasonalFitter,
	"svr":      newSVRFitter,
}

const (
	// DefaultModel is fitted when no model is named.
	DefaultModel = "auto"
	// DefaultHorizon is how many steps a model looks ahead when none is given.
	DefaultHorizon = 5
	// MinSamples is the least history that any model is fitted to.
	MinSamples = 100

	heldOutShare = 0.15
	mostHeldOut  = 2000
)

// ErrTooShort means that there is not yet enough history to fit the model.
var ErrTooShort = errors.New("too little history")

// Options says what to fit. The zero value is the default model, in UTC, on one core.
type Options struct {
	Model    string
	Horizon  int
	Zone     *time.Location
	Settings settings.Text
	Seed     uint64
	Workers  int            // cores to use; the result does not depend on it
	Peers    []series.Frame // other workloads, for a model that can be trained across them
}

// A fitter holds one model's settings.
type fitter interface {
	declare(*flag.FlagSet)
	// fit returns its best so far if ctx ends.
	fit(ctx context.Context, job job) (model.Model, error)
}

// job is what a fitter may see. The held-out samples are not in it.
type job struct {
	history series.Frame
	shape   model.Shape
	seed    uint64
	workers int
	peers   []series.Frame
}

// Models returns the names that Fit accepts.
func Models() []string { return slices.Sorted(maps.Keys(fitters)) }

// Check reports what is wrong with the options, without fitting anything.
func (o Options) Check() error {
	_, err := o.fitter()
	return err
}

func (o Options) fitter() (fitter, error) {
	name := cmp.Or(o.Model, DefaultModel)
	newFitter, known := fitters[name]
	if !known {
		return nil, fmt.Errorf("unknown model %q; choose from %s", name, strings.Join(Models(), ", "))
	}
	if o.Horizon < 0 || o.Horizon > forecast.MaxHorizon {
		return nil, fmt.Errorf("a horizon of %d steps is outside 1 to %d", o.Horizon, forecast.MaxHorizon)
	}
	f := newFitter()
	return f, o.Settings.Apply(name, f.declare)
}

// Fit fits a model to all but the most recent history, then validates and
// calibrates it on what was held out. The result shares storage with history.
func Fit(ctx context.Context, history series.Frame, o Options) (*forecast.Trained, error) {
	f, err := o.fitter()
	if err != nil {
		return nil, err
	}
	if history.Step < forecast.MinStep {
		return nil, fmt.Errorf("a step of %s is below the least of %s", history.Step, forecast.MinStep)
	}
	shape := model.Shape{Step: history.Step, Horizon: cmp.Or(o.Horizon, DefaultHorizon), Columns: len(history.Columns), Zone: cmp.Or(o.Zone, time.UTC)}
	samples := history.Target().Count()
	if least := max(MinSamples, 4*shape.Horizon); samples < least {
		return nil, fmt.Errorf("%w: %d samples, and at least %d are needed", ErrTooShort, samples, least)
	}
	fitted := fittedSteps(history.Target())
	work := job{history.Slice(0, fitted), shape, o.Seed, max(1, o.Workers), o.Peers}
	train := func(f fitter) (*forecast.Trained, error) {
		m, err := f.fit(ctx, work)
		if err != nil {
			return nil, err
		}
		if err := m.Validate(shape); err != nil {
			return nil, fmt.Errorf("fitting %s gave an unusable model: %w", m.Name(), err)
		}
		return forecast.Calibrate(m, shape, history, fitted), nil
	}
	if auto, ok := f.(autoFitter); ok {
		return auto.choose(ctx, train)
	}
	return train(f)
}

// fittedSteps returns how many steps come before those that are held out.
func fittedSteps(s series.Series) int {
	return s.Split(1 - min(heldOutShare, mostHeldOut/float64(s.Count())))
}
