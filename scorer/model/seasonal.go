package model

import (
	"fmt"
	"time"

	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Seasonal predicts the value last seen at the same time of the day or week, or
// the last value where there is none.
type Seasonal struct {
	Period time.Duration
	Steps  int // in a period
}

// Name implements Model.
func (*Seasonal) Name() string { return "seasonal" }

// Lookback implements Model. The second period fills gaps in the first.
func (s *Seasonal) Lookback() int { return 2 * s.Steps }

// Validate implements Model.
func (s *Seasonal) Validate(shape Shape) error {
	if (s.Period != season.Day && s.Period != season.Week) || s.Steps != series.Steps(s.Period, shape.Step) {
		return fmt.Errorf("%d steps of %s are not a day or a week", s.Steps, shape.Step)
	}
	return nil
}

// NewPredictor implements Model.
func (s *Seasonal) NewPredictor(shape Shape) Predictor {
	const lastCycleOnly = 1e-3
	return &sameTime{step: shape.Step, clock: season.NewClock(shape.Zone), profile: season.NewProfile(s.Period, shape.Step, shape.Step, lastCycleOnly)}
}

type sameTime struct {
	lastValue
	step    time.Duration
	now     time.Time
	clock   season.Clock
	profile *season.Profile
}

func (s *sameTime) Observe(t time.Time, row []float64) {
	s.lastValue.Observe(t, row)
	s.now = t
	if series.Present(row[0]) {
		s.profile.Add(s.clock.Wall(t), row[0])
	}
}

func (s *sameTime) Predict(means []float64) {
	s.lastValue.Predict(means)
	for h := range means {
		if usual, _, known := s.profile.At(s.clock.Wall(s.now.Add(time.Duration(h+1) * s.step))); known {
			means[h] = usual
		}
	}
}
