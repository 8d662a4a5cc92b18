package record

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

const (
	// spoolEvery is how much of the latest samples a crash can lose.
	spoolEvery = 5 * time.Second
	retryEvery = 30 * time.Second
	// lastDelivery is how long a recorder that is ending tries to deliver.
	lastDelivery = 5 * time.Second
	// batchSamples bounds the memory that delivering a long backlog takes.
	batchSamples = 500_000
)

// Run spools, delivers and back-fills until ctx ends, and then saves what is left.
func (r *Recorder) Run(ctx context.Context) {
	beat := min(spoolEvery, r.every)
	var loops sync.WaitGroup
	loops.Go(func() { repeat(ctx, beat, func() { r.save(context.WithoutCancel(ctx)) }) })
	loops.Go(func() { repeat(ctx, beat, func() { r.runBackfills(ctx) }) })
	var due time.Time
	repeat(ctx, beat, func() {
		if r.deliverNews(ctx); !time.Now().Before(due) {
			due = time.Now().Add(r.every - beat/2)
			if r.Flush(ctx) != nil {
				due = time.Now().Add(min(retryEvery, r.every))
			}
		}
	})
	loops.Wait()
	// The next leader may not have this disk.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastDelivery)
	defer cancel()
	_ = r.Flush(ctx) // what is not delivered stays in the spool
}

func repeat(ctx context.Context, every time.Duration, action func()) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			action()
		case <-ctx.Done():
			return
		}
	}
}

// take empties one of the recorder's queues.
func (r *Recorder) take(queue *parcels) (taken parcels) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	taken, *queue = *queue, parcels{}
	return taken
}

// deliverNews spares a changed manifest the wait for the next delivery. It tries once: the spool has it too.
func (r *Recorder) deliverNews(ctx context.Context) {
	r.delivering.Lock()
	defer r.delivering.Unlock()
	for key, p := range r.take(&r.news) {
		if r.destination.deliver(ctx, key, p) != nil {
			return
		}
	}
}

// save moves what is fresh to the spool.
func (r *Recorder) save(ctx context.Context) {
	r.spooling.Lock()
	defer r.spooling.Unlock()
	fresh := r.take(&r.fresh)
	if len(fresh) == 0 {
		return
	}
	_, before := r.spool.sizes()
	r.note(&r.spoolErr, r.spool.push(ctx, fresh), "cannot write history to the disk; keeping some in memory")
	if _, after := r.spool.sizes(); before == 0 && after > 0 {
		r.log.Error("the spool is full; dropping the oldest history")
	}
}

// note keeps the outcome of an action, and logs only the first of a run of failures.
func (r *Recorder) note(latest *error, err error, message string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err != nil && *latest == nil && !errors.Is(err, context.Canceled) {
		r.log.Warn(message, "error", err)
	}
	*latest = err
}

// Flush delivers all that has been recorded. What it cannot stays in the spool.
func (r *Recorder) Flush(ctx context.Context) (err error) {
	r.save(context.WithoutCancel(ctx))
	r.delivering.Lock()
	defer r.delivering.Unlock()
	waiting := r.spool.waiting()
	if len(waiting) > 0 {
		waiting, err = r.unsent(ctx, waiting)
	}
	for len(waiting) > 0 && err == nil {
		waiting, err = r.deliverOldest(ctx, waiting)
	}
	r.note(&r.deliveryErr, err, "cannot deliver history; keeping it in the spool")
	return err
}

// deliverOldest delivers one batch of segments, as one parcel a workload, and returns the others.
func (r *Recorder) deliverOldest(ctx context.Context, waiting []segment) ([]segment, error) {
	batch, samples := parcels{}, 0
	var last segment
	for ; len(waiting) > 0 && samples < batchSamples; waiting = waiting[1:] {
		last = waiting[0]
		all, err := r.spool.read(ctx, last)
		if errors.Is(err, bucket.ErrDamaged) {
			r.log.Error("dropped part of the spool", "error", err)
		} else if err != nil {
			return nil, err
		}
		for key, p := range all {
			if r.delivered[key] < last.number {
				batch.add(key, p)
				samples += p.samples.Count()
			}
		}
	}
	for key, p := range batch {
		// The manifest goes each time, which mends a bucket or a queue that lost it.
		r.mutex.Lock()
		p.manifest = cmp.Or(r.manifests[key], p.manifest)
		r.mutex.Unlock()
		if err := r.destination.deliver(ctx, key, p); err != nil {
			return nil, err
		}
		r.delivered[key] = max(r.delivered[key], last.number)
	}
	maps.DeleteFunc(r.delivered, func(_ workload.Key, number int) bool { return number <= last.number })
	return waiting, r.noteSent(ctx, last)
}
