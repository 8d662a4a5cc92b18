package bus

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/foresail-dev/foresail/artifacts/registry"
)

func (b *Bus) openPointers(ctx context.Context) (jetstream.KeyValue, error) {
	return openKeyValue(ctx, b.home, jetstream.KeyValueConfig{Bucket: b.storeName("live")})
}

func (b *Bus) openPayloads(ctx context.Context) (jetstream.ObjectStore, error) {
	store, err := b.home.ObjectStore(ctx, b.storeName("models"))
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return b.home.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: b.storeName("models")})
	}
	return store, err
}

// payloadName differs for each decision, so that the clean-up after one cannot delete what a rollback needs.
func payloadName(p registry.Pointer) string { return p.Site + "/" + p.String() + "/" + p.Name() }

// Announce makes the bus carry what is live in the registry for a slot, and
// reports whether that changed anything. It is also how a wiped server is rebuilt.
func (b *Bus) Announce(ctx context.Context, models *registry.Registry, ref registry.Ref) (changed bool, err error) {
	if err := b.Reachable(); err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	err = b.pointers.use(ctx, func(kv jetstream.KeyValue) error {
		return b.payloads.use(ctx, func(store jetstream.ObjectStore) (err error) {
			for {
				changed, err = b.announce(ctx, kv, store, models, ref)
				if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) && !errors.Is(err, jetstream.ErrKeyExists) {
					return err
				}
			}
		})
	})
	if err != nil {
		return false, fmt.Errorf("sending %s to %s: %w", ref, b, err)
	}
	return changed, nil
}

// announce reads the bus before the registry and writes only if the bus is
// still so. What it writes is therefore never older than what it replaces.
func (b *Bus) announce(ctx context.Context, kv jetstream.KeyValue, store jetstream.ObjectStore, models *registry.Registry, ref registry.Ref) (bool, error) {
	key := b.key(ref.String())
	var old registry.Pointer
	entry, err := kv.Get(ctx, key)
	if err == nil {
		old, _ = registry.DecodePointer(entry.Value()) // an unreadable one is replaced
	} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
		return false, err
	}
	live, err := models.Live(ctx, ref)
	if err != nil {
		return false, err
	}
	same := payloadName(old) == payloadName(live)
	if uploaded, err := upload(ctx, store, models, live); err != nil || same && !uploaded {
		return false, err
	}
	data, err := live.Encode()
	if err != nil {
		return false, err
	}
	if entry == nil {
		_, err = kv.Create(ctx, key, data)
	} else {
		_, err = kv.Update(ctx, key, data, entry.Revision())
	}
	if err == nil && !same && old.Ref == ref {
		b.discard(ctx, store, payloadName(old))
	}
	return true, err
}

// Withdraw takes a slot's model off the bus.
func (b *Bus) Withdraw(ctx context.Context, ref registry.Ref) error {
	err := b.pointers.use(ctx, func(kv jetstream.KeyValue) error {
		return b.payloads.use(ctx, func(store jetstream.ObjectStore) error {
			entry, err := kv.Get(ctx, b.key(ref.String()))
			if errors.Is(err, jetstream.ErrKeyNotFound) {
				return nil
			} else if err != nil {
				return err
			}
			if p, err := registry.DecodePointer(entry.Value()); err == nil && p.Ref == ref {
				b.discard(ctx, store, payloadName(p))
			}
			return kv.Purge(ctx, entry.Key())
		})
	})
	if err != nil {
		return fmt.Errorf("removing %s from %s: %w", ref, b, err)
	}
	return nil
}

// upload sends a payload unless it is there.
func upload(ctx context.Context, store jetstream.ObjectStore, models *registry.Registry, p registry.Pointer) (bool, error) {
	if _, err := store.GetInfo(ctx, payloadName(p)); !errors.Is(err, jetstream.ErrObjectNotFound) {
		return false, err
	}
	payload, err := models.Load(ctx, p.Version)
	if err == nil {
		_, err = store.PutBytes(ctx, payloadName(p), payload)
	}
	return true, err
}

// discard deletes a payload, and the marker that the store would keep for ever. A failure only wastes space.
func (b *Bus) discard(ctx context.Context, store jetstream.ObjectStore, name string) {
	err := store.Delete(ctx, name)
	var stream jetstream.Stream
	if err == nil {
		stream, err = b.home.Stream(ctx, "OBJ_"+b.storeName("models"))
	}
	if err == nil {
		marker := "$O." + b.storeName("models") + ".M." + base64.URLEncoding.EncodeToString([]byte(name))
		err = stream.Purge(ctx, jetstream.WithPurgeSubject(marker))
	}
	if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
		b.log.Warn("cannot delete an old model from NATS", "name", name, "error", err)
	}
}

// Announcement says that a version is live.
type Announcement struct {
	registry.Pointer
	// Replayed marks one that was made before the watch began, and so may be out of date.
	Replayed bool
	// Withdrawn marks one that says only that the slot is gone.
	Withdrawn bool
}

// WatchModels calls handle for every slot of the site and then for each change,
// one at a time, until ctx ends. It outlasts any loss of the server, after
// which announcements are repeated.
func (b *Bus) WatchModels(ctx context.Context, handle func(Announcement)) {
	b.watch(ctx, b.openPointers, func(c change) {
		if c.value == nil {
			if ref, err := registry.ParseRef(b.site, c.name); err == nil {
				handle(Announcement{Pointer: registry.Pointer{Version: registry.Version{Ref: ref}}, Withdrawn: true})
			}
			return
		}
		p, err := registry.DecodePointer(c.value)
		if err == nil && (p.Site != b.site || p.String() != c.name) {
			err = fmt.Errorf("it is for %s at site %s", p.Ref, p.Site)
		}
		if err != nil {
			b.log.Warn("ignored a model announcement", "slot", c.name, "error", err)
			return
		}
		handle(Announcement{Pointer: p, Replayed: c.replayed})
	})
}

// Fetch returns the payload of an announced model, verified.
func (b *Bus) Fetch(ctx context.Context, p registry.Pointer) ([]byte, error) {
	if err := b.Reachable(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	payload := make([]byte, p.Size)
	err := b.payloads.use(ctx, func(store jetstream.ObjectStore) error {
		object, err := store.Get(ctx, payloadName(p))
		if err != nil {
			return err
		}
		defer object.Close()
		_, err = io.ReadFull(object, payload)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("fetching %s from %s: %w", p.Ref, b, err)
	}
	return payload, p.Verify(payload)
}
