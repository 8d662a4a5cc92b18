package scaler

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/foresail-dev/foresail/artifacts/bucket"
)

// shelf writes files beside the loop, which must not wait for a slow disk.
type shelf struct {
	files bucket.Bucket
	log   *slog.Logger
	wake  chan struct{}

	flushing, mutex sync.Mutex
	queued          map[string][]byte // nil deletes the file
}

func newShelf(dir string, log *slog.Logger) *shelf {
	return &shelf{files: bucket.NewDir(dir), log: log, wake: make(chan struct{}, 1), queued: map[string][]byte{}}
}

// queue replaces what is still to be written under key.
func (s *shelf) queue(key string, data []byte) {
	s.mutex.Lock()
	s.queued[key] = data
	s.mutex.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *shelf) run(ctx context.Context) {
	for {
		select {
		case <-s.wake:
			s.flush(context.WithoutCancel(ctx))
		case <-ctx.Done():
			return
		}
	}
}

// flush does not try again: each workload's next save does.
func (s *shelf) flush(ctx context.Context) {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	s.mutex.Lock()
	batch := s.queued
	s.queued = map[string][]byte{}
	s.mutex.Unlock()
	var warn sync.Once
	inParallel(slices.Collect(maps.Keys(batch)), func(key string) {
		var err error
		if data := batch[key]; data == nil {
			err = s.files.Delete(ctx, key)
		} else {
			err = s.files.Put(ctx, key, data)
		}
		if err != nil {
			warn.Do(func() { s.log.Warn("cannot save what was learned", "error", err) })
		}
	})
}
