// Package feed keeps a site's live models on the local disk, up to date from
// NATS and from the bucket, so that the scaler starts and works with neither.
package feed

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

// Options says where models come from, and where they are kept.
type Options struct {
	Site   string
	Dir    string        // the cache
	Bus    *bus.Bus      // nil without NATS
	Bucket bucket.Bucket // nil at a site that reaches only NATS
	// Check, if set, can refuse a model that does not decode. The one before it then stays.
	Check func(ref registry.Ref, payload []byte) error
	// Changed, if set, is called from Run after a slot gets another model.
	Changed func(registry.Pointer)
	Log     *slog.Logger // nil logs nothing
}

// Feed is a site's live models. It holds their pointers in memory and their
// payloads on disk, and is safe for concurrent use.
type Feed struct {
	options Options
	cache   cache
	models  *registry.Registry // nil without a bucket
	log     *slog.Logger

	mutex sync.Mutex
	live  map[registry.Ref]registry.Pointer
	// unsaved has the payloads that the disk would not take.
	unsaved map[registry.Ref][]byte
	// wanted has the models that are yet to be fetched.
	wanted map[registry.Ref]registry.Pointer
}

// Open returns a feed that serves what is in the cache. It contacts nothing.
func Open(ctx context.Context, options Options) (*Feed, error) {
	if err := workload.ValidateLabel("site", options.Site); err != nil {
		return nil, err
	}
	f := &Feed{
		options: options, cache: cache{bucket.NewDir(options.Dir)}, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		unsaved: map[registry.Ref][]byte{}, wanted: map[registry.Ref]registry.Pointer{},
	}
	if options.Bucket != nil {
		f.models = registry.New(options.Bucket)
	}
	var err error
	if f.live, err = f.cache.pointers(ctx, options.Site); err != nil {
		return nil, fmt.Errorf("reading the model cache: %w", err)
	}
	return f, nil
}

// Live returns a slot's live version, from memory. Its SHA256 changes when the model does.
func (f *Feed) Live(ref registry.Ref) (registry.Pointer, bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	p, found := f.live[ref]
	return p, found
}

// Load returns a slot's live version and its payload, from the disk, or
// bucket.ErrNotFound. A copy that has been damaged is fetched again by Run.
func (f *Feed) Load(ctx context.Context, ref registry.Ref) (registry.Pointer, []byte, error) {
	for {
		f.mutex.Lock()
		p, found := f.live[ref]
		payload := f.unsaved[ref]
		f.mutex.Unlock()
		if !found {
			return p, nil, fmt.Errorf("live model of %s: %w", ref, bucket.ErrNotFound)
		}
		if payload != nil {
			return p, payload, nil
		}
		payload, err := f.cache.load(ctx, p)
		if err == nil || ctx.Err() != nil || f.refetch(p) {
			return p, payload, err
		}
	}
}

// refetch asks for a lost payload again, unless p has been replaced meanwhile.
func (f *Feed) refetch(p registry.Pointer) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.live[p.Ref].Name() != p.Name() {
		return false
	}
	if _, pending := f.wanted[p.Ref]; !pending {
		f.wanted[p.Ref] = p
	}
	return true
}

// install makes p the slot's live model, even if the disk is full.
func (f *Feed) install(ctx context.Context, p registry.Pointer, payload []byte) {
	err := f.cache.save(ctx, p, payload)
	f.mutex.Lock()
	f.live[p.Ref] = p
	if delete(f.unsaved, p.Ref); err != nil {
		f.unsaved[p.Ref] = payload
	}
	f.mutex.Unlock()
	if err == nil {
		err = f.cache.keepOnly(ctx, p.Ref, payloadKey(p), folderOf(p.Ref)+pointerFile)
	}
	if err != nil && ctx.Err() == nil {
		f.log.Warn("cannot keep a model on disk", "slot", p.String(), "error", err)
	}
	f.log.Debug("took a model", "slot", p.String(), "version", p.ID())
	if f.options.Changed != nil {
		f.options.Changed(p)
	}
}
