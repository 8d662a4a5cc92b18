package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/codec"
)

// destination is where history goes. Delivering the same twice is harmless.
type destination interface {
	// deliver fails only if trying again later could help.
	deliver(ctx context.Context, key workload.Key, p parcel) error
	// progress says how much of what was delivered has reached the bucket.
	progress(ctx context.Context) (bus.Progress, error)
	// days returns the days that are known to be there. It fails if the destination is away.
	days(ctx context.Context, key workload.Key) ([]time.Time, error)
}

type toBucket struct {
	bucket bucket.Bucket
	log    *slog.Logger
}

func (t toBucket) deliver(ctx context.Context, key workload.Key, p parcel) (err error) {
	if p.samples.Count() > 0 {
		err = history.New(t.bucket).Append(ctx, key, p.samples)
	}
	if err == nil && p.manifest != nil {
		err = workload.WriteManifest(ctx, t.bucket, key, *p.manifest)
	}
	if bucket.Unreadable(err) || errors.Is(err, history.ErrTooLarge) {
		t.log.Error("the bucket cannot take all that was recorded", "workload", key.String(), "error", err)
		return nil
	}
	return err
}

func (toBucket) progress(context.Context) (bus.Progress, error) { return bus.Progress{}, nil }

func (t toBucket) days(ctx context.Context, key workload.Key) ([]time.Time, error) {
	return history.New(t.bucket).Days(ctx, key)
}

type toBus struct{ bus *bus.Bus }

func (t toBus) deliver(ctx context.Context, key workload.Key, p parcel) error {
	for _, piece := range p.split() {
		message, err := piece.encode()
		if err != nil {
			return err
		}
		if err := t.bus.SendHistory(ctx, key, message); err != nil {
			return err
		}
	}
	return nil
}

func (t toBus) progress(ctx context.Context) (bus.Progress, error) { return t.bus.HistoryProgress(ctx) }

func (t toBus) days(context.Context, workload.Key) ([]time.Time, error) {
	return nil, t.bus.Reachable()
}

const drainWriters = 8

// Drain moves the history that a site has sent through NATS into the bucket,
// and returns how many samples that was. Any number may run at once.
func Drain(ctx context.Context, from *bus.Bus, to bucket.Bucket, log *slog.Logger) (samples int, err error) {
	err = from.DrainHistory(ctx, func(batch []bus.Queued) error {
		all := parcels{}
		for _, queued := range batch {
			p, err := decodeParcel(queued.Message)
			if errors.Is(err, codec.ErrVersion) || errors.Is(err, bucket.ErrUnknownFormat) {
				return fmt.Errorf("a message about %s stays queued: %w", queued.Key, err)
			}
			if err = cmp.Or(err, queued.Key.Validate()); err != nil {
				log.Warn("dropped an unreadable message of history", "workload", queued.Key.String(), "error", err)
				continue
			}
			all.add(queued.Key, p)
		}
		writers, ctx := errgroup.WithContext(ctx)
		writers.SetLimit(drainWriters)
		count := 0
		for key, p := range all {
			count += p.samples.Count()
			writers.Go(func() error { return toBucket{to, log}.deliver(ctx, key, p) })
		}
		if err := writers.Wait(); err != nil {
			return err
		}
		samples += count
		return nil
	})
	return samples, err
}
