package retrain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

// task is the training of one workload or pool.
type task struct {
	inputs string // a digest of all that its models depend on
	slots  []slot // the main one first
	// read, if set, loads what the slots are fitted to.
	read func(ctx context.Context) error
}

// visit is one turn of a workload or pool.
type visit struct {
	*run
	owner  workload.Key
	result Result
}

// visit returns a result with no outcome for a pool that has nothing to train.
func (r *run) visit(ctx context.Context, owner workload.Key) Result {
	began := time.Now()
	v := &visit{run: r, owner: owner, result: Result{Workload: owner.String()}}
	switch err := v.guarded(ctx); {
	case errors.Is(err, ErrOutOfTime), err != nil && ctx.Err() != nil:
		v.result.Outcome, v.result.Detail = Deferred, ""
	case err != nil:
		v.result.Outcome, v.result.Detail = Failed, err.Error()
	}
	v.result.Seconds = time.Since(began).Seconds()
	return v.result
}

// guarded keeps a fault in one model's code from ending the run.
func (v *visit) guarded(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			v.Log.Error("training panicked", "workload", v.owner.String(), "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in Foresail: %v", cause)
		}
	}()
	// What is under way at the end of the budget is cut short, which is as harmless as a kill.
	ctx, cancel := v.withinBudget(ctx)
	defer cancel()
	if err = ctx.Err(); err == nil {
		err = v.train(ctx)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (v *visit) train(ctx context.Context) error {
	prepare := v.workloadTask
	if v.owner == registry.Pool(v.Site, v.owner.Namespace) {
		prepare = v.poolTask
	}
	t, err := prepare(ctx)
	if err != nil || t == nil {
		return err
	}
	receipt, err := v.models.Receipt(ctx, v.owner)
	if err != nil {
		return err
	}
	if receipt.Inputs == t.inputs && !v.Again {
		if sound, err := v.confirm(ctx, receipt); sound || err != nil {
			return err
		}
	}
	// Noted first, so that a workload which gets the trainer killed goes last next time.
	if err := v.models.WriteReceipt(ctx, v.owner, registry.Receipt{}); err != nil {
		return err
	}
	if receipt, err = v.trainSlots(ctx, t); err != nil || v.result.Outcome == Waiting {
		return err
	}
	return v.models.WriteReceipt(ctx, v.owner, receipt)
}

// confirm reports whether the live models of an unchanged workload are still
// sound, and if so makes sure that NATS has them.
func (v *visit) confirm(ctx context.Context, receipt registry.Receipt) (bool, error) {
	var slots []SlotResult
	for _, name := range receipt.Slots {
		ref := registry.Ref{Key: v.owner, Slot: name}
		now, err := v.incumbent(ctx, ref)
		if err != nil || now.payload == nil {
			return false, err
		}
		v.announce(ctx, ref)
		slots = append(slots, SlotResult{Slot: name, Outcome: Unchanged, Live: now.ID(), Model: now.Model})
	}
	v.result.Outcome, v.result.Slots = Unchanged, slots
	return true, nil
}

// trainSlots goes on after a slot that fails, and then returns its error.
func (v *visit) trainSlots(ctx context.Context, t *task) (receipt registry.Receipt, failure error) {
	sequences := make([]int, len(t.slots))
	for i, s := range t.slots {
		var err error
		if sequences[i], err = v.models.NextSequence(ctx, s.ref); err != nil {
			return receipt, err
		}
	}
	if t.read != nil {
		if err := t.read(ctx); err != nil {
			return receipt, err
		}
	}
	receipt.Inputs = t.inputs
	for i, s := range t.slots {
		result, err := v.trainSlot(ctx, s, sequences[i])
		switch {
		case ctx.Err() != nil:
			return receipt, ctx.Err()
		case err != nil:
			result.Outcome, result.Detail = Failed, err.Error()
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", s.ref.Slot, err))
		case result.Live != "":
			receipt.Slots = append(receipt.Slots, s.ref.Slot)
		case s.optional:
			continue
		}
		v.result.Slots = append(v.result.Slots, result)
	}
	v.result.Outcome, v.result.Detail = Waiting, "too little history of CPU or memory, and no load is named"
	if len(v.result.Slots) > 0 {
		v.result.Outcome, v.result.Detail = v.result.Slots[0].Outcome, v.result.Slots[0].Detail
	}
	return receipt, failure
}

func (v *visit) warn(problems ...error) {
	for _, problem := range problems {
		v.result.Warnings = append(v.result.Warnings, problem.Error())
	}
}

// digest identifies settings, or any other value that JSON can hold.
func digest[T any](value T) string {
	text, _ := json.Marshal(value)
	return bucket.Checksum(text)[:16]
}
