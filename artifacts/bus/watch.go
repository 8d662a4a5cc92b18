package bus

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// checkEvery is how often a watch makes sure that its store is still the same one.
const checkEvery = 2 * time.Second

var errWatchEnded = errors.New("the watch ended")

// change is a key's new value, which is nil if the key was deleted.
type change struct {
	name     string
	value    []byte
	replayed bool // it was there before the watch began
}

// watch hands over every key's value and then each change, until ctx ends. It
// starts again, from every value, whenever it might have missed something.
func (b *Bus) watch(ctx context.Context, open func(context.Context) (jetstream.KeyValue, error), handle func(change)) {
	reported := ""
	for {
		err := b.Reachable()
		if err == nil {
			err = b.watchOnce(ctx, open, handle)
		}
		if ctx.Err() == nil && !errors.Is(err, errWatchEnded) && err.Error() != reported {
			b.log.Warn("cannot watch NATS; will keep trying", "error", err)
		}
		reported = err.Error()
		if !pause(ctx, retryEvery) {
			return
		}
	}
}

func (b *Bus) watchOnce(ctx context.Context, open func(context.Context) (jetstream.KeyValue, error), handle func(change)) error {
	kv, err := open(ctx)
	if err != nil {
		return err
	}
	began, err := b.incarnationOf(ctx, kv)
	if err != nil {
		return err
	}
	watcher, err := kv.WatchAll(ctx)
	if err != nil {
		return err
	}
	defer stopWatcher(watcher)
	check := time.NewTicker(checkEvery)
	defer check.Stop()
	for replayed := true; ; {
		select {
		case entry, open := <-watcher.Updates():
			switch {
			case !open:
				return errWatchEnded
			case entry == nil:
				replayed = false
			case entry.Operation() == jetstream.KeyValuePut:
				handle(change{b.name(entry.Key()), entry.Value(), replayed})
			default:
				handle(change{b.name(entry.Key()), nil, replayed})
			}
		case <-check.C:
			// A watcher goes silent, with no error, when its store is made anew.
			if now, err := b.incarnationOf(ctx, kv); err != nil || now != began {
				return errWatchEnded
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// stopWatcher also empties the channel, on which the client's goroutine may be blocked.
func stopWatcher(watcher jetstream.KeyWatcher) {
	go func() {
		_ = watcher.Stop()
	}()
	go func() {
		for open := true; open; {
			_, open = <-watcher.Updates()
		}
	}()
}

// incarnation tells one life of a store, seen over one connection, from the next.
type incarnation struct {
	created    int64
	reconnects uint64
}

func (b *Bus) incarnationOf(ctx context.Context, kv jetstream.KeyValue) (incarnation, error) {
	status, err := kv.Status(ctx)
	if err != nil {
		return incarnation{}, err
	}
	created := status.(*jetstream.KeyValueBucketStatus).StreamInfo().Created
	return incarnation{created.UnixNano(), b.conn.Stats().Reconnects}, nil
}

// pause waits for d, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
