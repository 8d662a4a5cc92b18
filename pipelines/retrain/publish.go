package retrain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/trainer"
)

// slot is one model to keep up to date.
type slot struct {
	ref registry.Ref
	// recipe is a digest of what the workload's owner chose. A model of another recipe is no rival.
	recipe string
	// optional marks a model that nobody asked for: it is not waited for, and few versions are kept.
	optional bool
	// fit returns versions to store, of which at most one is Promoted. rival is
	// the payload of the live version, or nil if there is none to beat. If ctx
	// ends, fit gives its best so far or fails.
	fit func(ctx context.Context, rival []byte) ([]candidate, error)
}

// candidate is a version that lacks its slot, sequence, recipe, checksum and time.
type candidate struct {
	registry.Version
	payload []byte
}

const (
	optionalVersions = 2
	// After a slow failure NATS is left alone for this many times as long, so that waiting for it cannot use up the budget.
	busRest       = 10
	reasonNoRival = "no live model of these settings to compare with"
	reasonRenewed = "the live model with the latest history, as the new one was worse"
)

// incumbent is a slot's live version. Its payload is nil if there is none, or it is damaged.
type incumbent struct {
	registry.Pointer
	payload []byte
}

func (v *visit) incumbent(ctx context.Context, ref registry.Ref) (incumbent, error) {
	live, err := v.models.Live(ctx, ref)
	var payload []byte
	if err == nil {
		payload, err = v.models.Load(ctx, live.Version)
	}
	if errors.Is(err, bucket.ErrNotFound) || errors.Is(err, bucket.ErrDamaged) {
		return incumbent{Pointer: live}, nil
	}
	return incumbent{live, payload}, err
}

func (v *visit) trainSlot(ctx context.Context, s slot, sequence int) (SlotResult, error) {
	result := SlotResult{Slot: s.ref.Slot, Outcome: Kept}
	old, err := v.incumbent(ctx, s.ref)
	if err != nil {
		return result, err
	}
	if old.Pinned && old.payload == nil {
		return result, fmt.Errorf("the pinned version %s is damaged: unpin it, or pin another", old.ID())
	}
	var rival []byte
	if old.Recipe == s.recipe {
		rival = old.payload
	}
	live := old.Pointer
	candidates, err := v.fit(ctx, s, rival)
	if errors.Is(err, trainer.ErrTooShort) || errors.Is(err, memory.ErrTooShort) {
		result.Outcome, result.Detail, err = Waiting, err.Error(), nil
	}
	for i, c := range candidates {
		c.Ref, c.Sequence, c.Recipe, c.Created = s.ref, sequence, s.recipe, time.Now().UTC().Truncate(time.Second)
		if old.Pinned {
			c.Promoted, c.Reason = false, "version "+old.ID()+" is pinned"
		}
		if i == 0 {
			result.Detail = c.Reason
		}
		var promoted registry.Pointer
		if promoted, err = v.publish(ctx, c); errors.Is(err, registry.ErrSuperseded) {
			result.Detail, err = err.Error(), nil
		} else if err != nil {
			break
		} else if c.Promoted {
			if live = promoted; i == 0 {
				result.Outcome = Promoted
			}
		}
	}
	if live.Sequence > 0 {
		result.Live, result.Model = live.ID(), live.Model
		v.announce(ctx, s.ref)
	}
	if err != nil || len(candidates) == 0 {
		return result, err
	}
	return result, v.prune(ctx, s)
}

// fit waits for a place, so that memory does not grow with the number of workloads in hand.
func (v *visit) fit(ctx context.Context, s slot, rival []byte) ([]candidate, error) {
	select {
	case v.fitting <- struct{}{}:
		defer func() { <-v.fitting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	limited := ctx
	if v.FitTimeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, v.FitTimeout)
		defer cancel()
	}
	candidates, err := s.fit(limited, rival)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return candidates, nil
}

func (v *visit) publish(ctx context.Context, c candidate) (registry.Pointer, error) {
	stored, err := v.models.Store(ctx, c.Version, c.payload)
	if err != nil || !c.Promoted {
		return registry.Pointer{}, err
	}
	return v.models.Promote(ctx, stored)
}

// announce notes a failure for the run, not the workload: the model is safe in the bucket.
func (v *visit) announce(ctx context.Context, ref registry.Ref) {
	began := time.Now()
	v.mutex.Lock()
	resting := began.Before(v.busRestsUntil)
	v.mutex.Unlock()
	if v.Bus == nil || resting {
		return
	}
	if _, err := v.Bus.Announce(ctx, v.models, ref); err != nil && ctx.Err() == nil {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		v.summary.Undelivered = cmp.Or(v.summary.Undelivered, err.Error())
		if took := time.Since(began); took > time.Second {
			v.busRestsUntil = time.Now().Add(busRest * took)
		}
	}
}

func (v *visit) prune(ctx context.Context, s slot) error {
	keep := v.KeepVersions
	if s.optional {
		keep = min(keep, optionalVersions)
	}
	return v.models.Prune(ctx, s.ref, keep)
}
