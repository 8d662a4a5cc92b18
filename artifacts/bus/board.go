package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// boardTTL is when a value that is not posted again leaves a board.
const boardTTL = time.Hour

// Board holds the latest JSON value for each of many names, such as each
// workload's forecast for the scheduler. T must carry its own format version.
// A name is Kubernetes names with slashes between, as in "shop/web".
//
// Boards live in the memory of the site's own server, so they work while a
// leaf is cut off from its hub.
type Board[T any] struct {
	bus   *Bus
	store lazy[jetstream.KeyValue]

	mutex  sync.Mutex
	unsent map[string]*T // nil removes the name
	latest map[string]posted[T]
	wake   chan struct{}
}

type posted[T any] struct {
	value *T
	at    time.Time
}

// NewBoard returns the site's board with that title, which is one lower-case word.
func NewBoard[T any](b *Bus, title string) *Board[T] {
	board := &Board[T]{bus: b, unsent: map[string]*T{}, latest: map[string]posted[T]{}, wake: make(chan struct{}, 1)}
	board.store.open = func(ctx context.Context) (jetstream.KeyValue, error) {
		return openKeyValue(ctx, b.local, jetstream.KeyValueConfig{Bucket: b.storeName(title), Storage: jetstream.MemoryStorage, TTL: boardTTL})
	}
	return board
}

// Post queues a value, which must not change afterwards, in place of any that
// is still unsent. It never blocks: Run or Flush sends it.
func (b *Board[T]) Post(name string, value T) { b.queue(name, &value) }

// Remove queues the removal of a name.
func (b *Board[T]) Remove(name string) { b.queue(name, nil) }

func (b *Board[T]) queue(name string, value *T) {
	b.mutex.Lock()
	b.unsent[name], b.latest[name] = value, posted[T]{value, time.Now()}
	b.mutex.Unlock()
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// Run sends what is queued, and tries again after failures, until ctx ends.
// After a reconnection it sends everything again, as the server may have restarted.
func (b *Board[T]) Run(ctx context.Context) {
	check := time.NewTicker(checkEvery)
	defer check.Stop()
	for connection := b.bus.conn.Stats().Reconnects; ; {
		select {
		case <-b.wake:
		case <-check.C:
			now := b.bus.conn.Stats().Reconnects
			reconnected := now != connection
			if b.review(reconnected); !reconnected {
				continue
			}
			connection = now
		case <-ctx.Done():
			return
		}
		for failures := 0; ctx.Err() == nil; failures++ {
			err := b.Flush(ctx)
			if err == nil {
				break
			}
			if failures == 0 && ctx.Err() == nil {
				b.bus.log.Warn("cannot post to NATS; will keep trying", "error", err)
			}
			pause(ctx, retryEvery)
		}
	}
}

// review forgets what has left the board, and queues the rest if again is set.
func (b *Board[T]) review(again bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for name, p := range b.latest {
		if p.value == nil || time.Since(p.at) > boardTTL {
			delete(b.latest, name)
		} else if again {
			b.unsent[name] = p.value
		}
	}
}

// Flush sends what is queued now. What it cannot send stays queued.
func (b *Board[T]) Flush(ctx context.Context) error {
	if err := b.bus.Reachable(); err != nil {
		return err
	}
	b.mutex.Lock()
	batch := b.unsent
	b.unsent = map[string]*T{}
	b.mutex.Unlock()
	err := b.store.use(ctx, func(kv jetstream.KeyValue) error {
		for name, value := range batch {
			if err := b.send(ctx, kv, name, value); err != nil {
				return fmt.Errorf("posting %s to %s: %w", name, b.bus, err)
			}
			delete(batch, name)
		}
		return nil
	})
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for name, value := range batch {
		if _, replaced := b.unsent[name]; !replaced {
			b.unsent[name] = value
		}
	}
	return err
}

// send drops a value that could never be sent, so that it does not hold up the others.
func (b *Board[T]) send(ctx context.Context, kv jetstream.KeyValue, name string, value *T) error {
	data, unencodable := json.Marshal(value)
	err := unencodable
	if value == nil {
		err = kv.Delete(ctx, b.bus.key(name))
	} else if err == nil {
		_, err = kv.Put(ctx, b.bus.key(name), data)
	}
	if unencodable != nil || errors.Is(err, jetstream.ErrInvalidKey) || errors.Is(err, nats.ErrMaxPayload) {
		b.bus.log.Error("dropped a value that NATS cannot carry", "name", name, "error", err)
		return nil
	}
	return err
}

// Watch calls handle with every value on the board and then with each change,
// one at a time, until ctx ends. The value is nil for a name that was removed.
// It outlasts any loss of the server, after which values may be repeated.
func (b *Board[T]) Watch(ctx context.Context, handle func(name string, value *T)) {
	b.bus.watch(ctx, b.store.open, func(c change) {
		var value *T
		if c.value != nil {
			if err := json.Unmarshal(c.value, &value); err != nil {
				b.bus.log.Warn("ignored an unreadable value from NATS", "name", c.name, "error", err)
				return
			}
		}
		handle(c.name, value)
	})
}
