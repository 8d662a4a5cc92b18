package record

import (
	"context"
	"errors"
	"slices"
	"time"
)

// receipts are the deliveries that wait in a queue. Their segments stay in the
// spool until the trainer has stored them, as a queue can be lost. A recorder
// that restarts has no receipts, and sends those segments again.
type receipts struct {
	queue   time.Time // when the queue that holds them was created
	pending []receipt // oldest first
}

type receipt struct {
	segment int    // the last that was delivered
	message uint64 // the queue's last, after the delivery
}

// unsent returns those of the waiting segments that no queue or bucket has.
func (r *Recorder) unsent(ctx context.Context, waiting []segment) ([]segment, error) {
	progress, err := r.destination.progress(ctx)
	if err != nil {
		return nil, err
	}
	if !progress.Created.Equal(r.receipts.queue) {
		r.receipts = receipts{queue: progress.Created}
		clear(r.delivered)
	}
	if n := len(r.receipts.pending); n > 0 {
		sent := r.receipts.pending[n-1].segment
		waiting = slices.DeleteFunc(waiting, func(g segment) bool { return g.number <= sent })
	}
	return waiting, r.dropStored(ctx, progress.Drained)
}

// noteSent takes note that the segments up to and including last were delivered.
func (r *Recorder) noteSent(ctx context.Context, last segment) error {
	progress, err := r.destination.progress(ctx)
	if err != nil {
		return err
	}
	if !progress.Created.Equal(r.receipts.queue) {
		return errors.New("the queue of history was lost during the delivery")
	}
	r.receipts.pending = append(r.receipts.pending, receipt{last.number, progress.Sent})
	return r.dropStored(ctx, progress.Drained)
}

func (r *Recorder) dropStored(ctx context.Context, drained uint64) (err error) {
	for pending := &r.receipts.pending; len(*pending) > 0 && (*pending)[0].message <= drained && err == nil; *pending = (*pending)[1:] {
		err = r.spool.removeThrough(ctx, (*pending)[0].segment)
	}
	return err
}
