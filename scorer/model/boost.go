package model

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/features"
	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/tree"
)

// Boost is a linear guess that boosted trees correct, with a model of how far
// above the result the load may come. The linear parts carry it to loads it has
// never seen; the trees learn the workload's habits.
type Boost struct {
	Step  time.Duration
	Cycle time.Duration    // a period of the series shorter than a day
	Moves []features.Moves // the guess's weights, for each HorizonBand
	Units []float64        // for each band, the guess's usual error over the tracker's scale
	Mean  tree.Sum         // the guess's error, in those units
	Error tree.Sum         // the logarithm of the error that remains, likewise
	Risks features.Risks   // weights that make the width of the upper tail
	Tail  tree.Sum         // the logarithm of a factor on that width
}

// HorizonBand numbers, from zero, the groups of steps ahead that share linear
// weights: one step each up to 8, then four groups to each doubling.
func HorizonBand(h int) int {
	shift := max(0, bits.Len(uint(h))-3)
	return 4*shift + h>>shift - 1
}

// Name implements Model.
func (*Boost) Name() string { return "boost" }

// Lookback implements Model.
func (b *Boost) Lookback() int {
	const slowestAverage = 2000
	return max(series.Steps(season.Week+season.Day, b.Step), slowestAverage)
}

// Validate implements Model.
func (b *Boost) Validate(shape Shape) error {
	if b.Step != shape.Step || b.Cycle < b.Step || b.Cycle > max(season.Day, b.Step) {
		return fmt.Errorf("a step of %s with a cycle of %s does not fit a step of %s", b.Step, b.Cycle, shape.Step)
	}
	if len(b.Moves) != HorizonBand(shape.Horizon)+1 || len(b.Units) != len(b.Moves) {
		return fmt.Errorf("%d sets of weights do not fit a horizon of %d", len(b.Moves), shape.Horizon)
	}
	total := floats.Sum(b.Risks[:]) + floats.Sum(b.Units)
	for i := range b.Moves {
		total += floats.Sum(b.Moves[i][:])
	}
	if !series.Present(total) || floats.Min(b.Risks[:]) < 0 || floats.Min(b.Units) < 0 {
		return errors.New("a weight is impossible")
	}
	columns := len(features.Context{})
	return errors.Join(b.Mean.Validate(columns), b.Error.Validate(columns), b.Tail.Validate(columns))
}

// NewTracker returns the tracker that the model's features come from.
func (b *Boost) NewTracker(shape Shape) *features.Tracker {
	return features.NewTracker(shape.Step, shape.Zone, shape.Horizon, b.Cycle)
}

// Guess returns the linear forecast for h steps ahead, and fills moves and context.
func (b *Boost) Guess(ahead *features.Ahead, h int, moves *features.Moves, context *features.Context) float64 {
	ahead.Moves(moves)
	guess := ahead.Last() + floats.Dot(b.Moves[HorizonBand(h)][:], moves[:])
	ahead.Context(context, guess)
	return guess
}

// NewPredictor implements Model.
func (b *Boost) NewPredictor(shape Shape) Predictor {
	return &boostPredictor{model: b, tracker: b.NewTracker(shape), drift: newDrift(shape.Horizon), spreads: make([]Spread, shape.Horizon)}
}

type boostPredictor struct {
	model   *Boost
	tracker *features.Tracker
	drift   *drift
	spreads []Spread
	moves   features.Moves
	context features.Context
	risks   features.Risks
}

func (p *boostPredictor) Observe(t time.Time, row []float64) {
	p.tracker.Observe(t, row[0])
	p.drift.observe(row[0])
}

func (p *boostPredictor) Spread(spreads []Spread) { copy(spreads, p.spreads) }

func (p *boostPredictor) Predict(means []float64) {
	b, context := p.model, p.context[:]
	for i := range means {
		ahead := p.tracker.Ahead(i + 1)
		guess := b.Guess(&ahead, i+1, &p.moves, &p.context)
		scale := ahead.Scale() * b.Units[HorizonBand(i+1)]
		mean := guess + scale*b.Mean.Predict(context)
		p.drift.note(i, max(0, mean))
		means[i] = max(0, mean+p.drift.at(i))
		ahead.Risks(&p.risks, max(0, mean), scale*math.Exp(b.Error.Predict(context)))
		p.spreads[i] = Spread{
			Width:   floats.Dot(b.Risks[:], p.risks[:]) * math.Exp(b.Tail.Predict(context)),
			Ceiling: ahead.Ceiling(means[i]),
		}
	}
}

// Explain starts from the last value, then gives the guess's moves and the trees' corrections.
func (p *boostPredictor) Explain(h int) Explanation {
	b, ahead, band := p.model, p.tracker.Ahead(h+1), HorizonBand(h+1)
	b.Guess(&ahead, h+1, &p.moves, &p.context)
	scale, effects := ahead.Scale()*b.Units[band], make([]float64, len(p.context))
	e := Explanation{
		Base:          scale * b.Mean.Attribute(p.context[:], effects),
		Contributions: []Contribution{{"last value", ahead.Last(), ahead.Last()}},
	}
	for i, move := range p.moves {
		e.Contributions = append(e.Contributions, Contribution{"move: " + features.MoveNames[i], move, b.Moves[band][i] * move})
	}
	for i, effect := range effects {
		e.Contributions = append(e.Contributions, Contribution{"trees: " + features.ContextNames[i], float64(p.context[i]), scale * effect})
	}
	if drift := p.drift.at(h); drift != 0 {
		e.Contributions = append(e.Contributions, Contribution{"misses on one side", drift, drift})
	}
	if len(b.Mean.Trees) > 0 {
		e.Path = PathOf(b.Mean.Trees[0], p.context[:], features.ContextNames[:])
	}
	return e
}
