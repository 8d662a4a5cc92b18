// Package memory trains the model of memory peaks that the containers of one
// namespace share.
package memory

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/memory"
)

// Options are the choices of a Fit. The zero value is the default.
type Options struct {
	Zone    *time.Location // of daily and weekly patterns; nil is UTC
	Seed    uint64
	Current *memory.Model // the model in use, to be scored beside the new one
}

// Fit reads each history once and keeps none, so they can be loaded one at a
// time. Its own memory and the work after reading are bounded, apart from the
// 2 KB that the model carries for each container. If a trial fit beats the
// built-in weights on held-out history, the model is fitted on everything; if
// not, it keeps those. With no sample at all the error is memory.ErrTooShort.
func Fit(ctx context.Context, histories iter.Seq[memory.History], options Options) (*memory.Model, error) {
	random := rand.New(rand.NewPCG(options.Seed, 0))
	model := &memory.Model{Pasts: map[string]*memory.Past{}}
	pool := newPool(options.Zone, random)
	for history := range histories {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if past, through := pool.read(history); past != nil {
			model.Containers++
			model.Pasts[history.Name] = past
			if through.After(model.Through) {
				model.Through = through.UTC()
			}
		}
	}
	if model.Containers == 0 {
		return nil, memory.ErrTooShort
	}

	train, held := pool.split()
	builtIn := memory.BuiltIn()
	trial := descend(train, random)
	if meanLoss(&trial, held) < meanLoss(&builtIn, held) {
		model.Weights = descend(append(train, held...), random)
	} else {
		model.Weights, trial = builtIn, builtIn
	}
	current := &builtIn
	if options.Current != nil {
		current = &options.Current.Weights
		held = slices.DeleteFunc(held, func(e *example) bool { return e.time <= options.Current.Through.UnixMilli() })
	}
	model.Validation = memory.Validation{
		Samples: len(held), Loss: meanLoss(&trial, held), BuiltIn: meanLoss(&builtIn, held), Current: meanLoss(current, held),
	}
	return model, ctx.Err()
}
