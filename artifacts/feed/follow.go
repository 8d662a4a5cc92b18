package feed

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	retryEvery = 3 * time.Second
	// The bucket is listed so rarely that listing takes a fiftieth of the time, within these bounds.
	pollRest           = 50
	leastPoll, maxPoll = 2 * time.Second, time.Minute
)

// offer is a model that a source says is live.
type offer struct {
	registry.Pointer
	// replaces, if set, is a decision that the source knows to be withdrawn even
	// though it sorts later, as when a bucket is restored from a backup.
	replaces string
	// gone means that the source has no model in that slot.
	gone bool
}

// Run follows NATS and the bucket until ctx ends. Neither can hold up the other.
func (f *Feed) Run(ctx context.Context) {
	offers := make(chan offer)
	send := func(o offer) {
		select {
		case offers <- o:
		case <-ctx.Done():
		}
	}
	var sources sync.WaitGroup
	defer sources.Wait()
	if f.options.Bus != nil {
		sources.Go(func() { f.options.Bus.WatchModels(ctx, func(a bus.Announcement) { send(f.announced(a)) }) })
	}
	if f.models != nil {
		sources.Go(func() { f.poll(ctx, send) })
	}
	retry := time.NewTicker(retryEvery)
	defer retry.Stop()
	for {
		select {
		case o := <-offers:
			if o.gone {
				f.forget(ctx, o.Ref)
			} else if f.want(o) {
				f.take(ctx, o.Pointer, true)
			}
		case <-retry.C:
			f.retry(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// announced trusts a fresh announcement over the cache only when there is no bucket to ask.
func (f *Feed) announced(a bus.Announcement) offer {
	if held, found := f.Live(a.Ref); found && f.models == nil && !a.Replayed && !a.Withdrawn {
		return offer{Pointer: a.Pointer, replaces: held.Name()}
	}
	return offer{Pointer: a.Pointer, gone: a.Withdrawn && f.models == nil}
}

// want reports whether o is news, and if so notes that it is to be fetched.
func (f *Feed) want(o offer) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, known := range []map[registry.Ref]registry.Pointer{f.live, f.wanted} {
		if p, found := known[o.Ref]; found && (p.Name() == o.Name() || p.Name() > o.Name() && p.Name() != o.replaces) {
			return false
		}
	}
	f.wanted[o.Ref] = o.Pointer
	return true
}

// retry gives up its turn when the next is due, so that a dead source cannot starve new offers.
func (f *Feed) retry(ctx context.Context) {
	f.mutex.Lock()
	wanted := slices.Collect(maps.Values(f.wanted))
	f.mutex.Unlock()
	began := time.Now()
	for _, p := range wanted {
		if time.Since(began) < retryEvery {
			f.take(ctx, p, false)
		}
	}
}

func (f *Feed) take(ctx context.Context, p registry.Pointer, first bool) {
	payload, err := f.fetch(ctx, p)
	if err != nil {
		if first && ctx.Err() == nil {
			f.log.Warn("cannot fetch a model; will keep trying", "slot", p.String(), "version", p.ID(), "error", err)
		}
		return
	}
	if f.options.Check != nil {
		err = f.options.Check(p.Ref, payload)
	}
	if err != nil {
		f.log.Error("refused a model", "slot", p.String(), "version", p.ID(), "error", err)
	} else {
		f.install(ctx, p, payload)
	}
	f.mutex.Lock()
	delete(f.wanted, p.Ref)
	f.mutex.Unlock()
}

func (f *Feed) fetch(ctx context.Context, p registry.Pointer) ([]byte, error) {
	payload, err := f.cache.load(ctx, p)
	if err != nil && f.options.Bus != nil {
		payload, err = f.options.Bus.Fetch(ctx, p)
	}
	if err != nil && f.models != nil {
		payload, err = f.models.Load(ctx, p.Version)
	}
	return payload, err
}

// poll finds what was published while NATS was away, or with none.
func (f *Feed) poll(ctx context.Context, send func(offer)) {
	offered := map[registry.Ref]string{}
	for failing := false; ; {
		began := time.Now()
		heads, err := f.models.Heads(ctx, f.options.Site)
		rest := min(max(leastPoll, pollRest*time.Since(began)), maxPoll)
		if err == nil {
			err = f.offerHeads(ctx, heads, offered, send)
		}
		if err != nil && !failing && ctx.Err() == nil {
			f.log.Warn("cannot look for models in the bucket; will keep trying", "error", err)
		}
		failing = err != nil
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return
		}
	}
}

func (f *Feed) offerHeads(ctx context.Context, heads, offered map[registry.Ref]string, send func(offer)) error {
	for _, p := range f.missingFrom(heads) {
		delete(offered, p.Ref)
		send(offer{Pointer: p, gone: true})
	}
	for _, ref := range slices.SortedFunc(maps.Keys(heads), func(a, b registry.Ref) int { return patience(a) - patience(b) }) {
		name := heads[ref]
		// What is held is read before the bucket, so the bucket's answer is not the older one.
		held, _ := f.Live(ref)
		if name == held.Name() || name == offered[ref] {
			continue
		}
		switch p, err := f.models.Live(ctx, ref); {
		case errors.Is(err, bucket.ErrDamaged), errors.Is(err, bucket.ErrUnknownFormat):
			f.log.Error("refused a model", "slot", ref.String(), "error", err)
		case err != nil:
			return err
		default:
			send(offer{Pointer: p, replaces: held.Name()})
		}
		offered[ref] = name
	}
	return nil
}

// patience orders the filling of an empty cache: the models that only guide placement come last.
func patience(ref registry.Ref) int {
	if signal, _ := ref.Signal(); signal == series.CPU || signal == series.Memory {
		return 1
	}
	return 0
}
