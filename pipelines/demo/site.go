package demo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/bus/embedded"
	"github.com/foresail-dev/foresail/artifacts/feed"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/trainer"
)

// deliveryTimeout is how long a published model may take to reach the subscriber.
const deliveryTimeout = time.Minute

// site is a bucket, a NATS server, and a subscriber that reaches only NATS, all in this process.
type site struct {
	bucket  bucket.Bucket
	bus     *bus.Bus
	models  *feed.Feed
	arrived chan struct{}
	stop    func()
}

// startSite keeps everything but the bucket in scratch.
func startSite(ctx context.Context, b bucket.Bucket, scratch string) (*site, error) {
	connection, disconnect, err := embedded.Connect(bus.Config{Site: workload.DefaultSite}, filepath.Join(scratch, "nats"), "")
	if err != nil {
		return nil, err
	}
	s := &site{bucket: b, bus: connection, arrived: make(chan struct{}, 1)}
	s.models, err = feed.Open(ctx, feed.Options{
		Site: workload.DefaultSite, Dir: filepath.Join(scratch, "models"), Bus: connection,
		Changed: func(registry.Pointer) {
			select {
			case s.arrived <- struct{}{}:
			default:
			}
		},
	})
	if err != nil {
		disconnect()
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var subscriber sync.WaitGroup
	subscriber.Go(func() { s.models.Run(ctx) })
	s.stop = func() {
		cancel()
		subscriber.Wait()
		disconnect()
	}
	return s, nil
}

// train is one run of the CronJob.
func (s *site) train(ctx context.Context) error {
	summary, err := retrain.Run(ctx, retrain.Options{Bucket: s.bucket, Bus: s.bus})
	if err != nil {
		return err
	}
	return summary.Err()
}

// receive returns a slot's live version once it has come over NATS.
func (s *site) receive(ctx context.Context, ref registry.Ref) (registry.Pointer, []byte, error) {
	live, err := registry.New(s.bucket).Live(ctx, ref)
	if errors.Is(err, bucket.ErrNotFound) {
		return live, nil, fmt.Errorf("%w to train a model on", trainer.ErrTooShort)
	}
	for deadline := time.After(deliveryTimeout); err == nil; {
		if got, _ := s.models.Live(ref); got.Name() == live.Name() {
			return s.models.Load(ctx, ref)
		}
		select {
		case <-s.arrived:
		case <-deadline:
			err = fmt.Errorf("the model %s did not arrive over NATS", ref)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return live, nil, err
}
