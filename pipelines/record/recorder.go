// Package record keeps what the scaler measures, as history for the trainer.
//
// Samples go to a bounded spool on the local disk, and from there to the bucket
// or, at a site that reaches only NATS, to a queue that the trainer drains.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

// The defaults of Options.
const (
	DefaultMaxBytes = 256 << 20
	DefaultEvery    = 10 * time.Minute
)

// Options says where history goes.
type Options struct {
	Site     string
	Dir      string        // the spool
	Bucket   bucket.Bucket // nil at a site that reaches only NATS
	Bus      *bus.Bus      // used when there is no Bucket
	MaxBytes int64         // of the spool, beyond which its oldest samples are dropped
	Every    time.Duration // between deliveries
	Log      *slog.Logger  // nil logs nothing
}

// Recorder records one site. It is safe for concurrent use, and only Run and Flush wait for anything.
type Recorder struct {
	every       time.Duration
	log         *slog.Logger
	files       bucket.Bucket
	spool       *spool
	destination destination

	spooling, delivering sync.Mutex
	// delivered has, for a delivery that failed halfway, the last segment that each workload got through.
	delivered map[workload.Key]int
	receipts  receipts

	mutex                 sync.Mutex
	fresh                 parcels // not yet in the spool
	manifests             map[workload.Key]*workload.Manifest
	backfills             map[workload.Key]*backfill
	news                  parcels // manifests that have changed since the last beat
	spoolErr, deliveryErr error
}

// Status is how recording is going.
type Status struct {
	SpoolBytes   int64 // not yet known to be in the bucket
	DroppedBytes int64 // given up to the spool's bound since Open
	Err          error // why the latest write to the disk, or delivery, failed
}

// Open returns a recorder that will also deliver what an earlier one left in its spool. It contacts nothing.
func Open(ctx context.Context, options Options) (*Recorder, error) {
	if err := workload.ValidateLabel("site", options.Site); err != nil {
		return nil, err
	}
	r := &Recorder{
		every: cmp.Or(options.Every, DefaultEvery), log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)), files: bucket.NewDir(options.Dir),
		delivered: map[workload.Key]int{}, fresh: parcels{}, news: parcels{},
		manifests: map[workload.Key]*workload.Manifest{}, backfills: map[workload.Key]*backfill{},
	}
	switch {
	case options.Every < 0 || options.MaxBytes < 0:
		return nil, errors.New("the time between deliveries and the size of the spool cannot be negative")
	case options.Bucket != nil:
		r.destination = toBucket{options.Bucket, r.log}
	case options.Bus != nil:
		r.destination = toBus{options.Bus}
	default:
		return nil, errors.New("recording needs a bucket or NATS")
	}
	var err error
	if r.spool, err = openSpool(ctx, r.files, options.Site, cmp.Or(options.MaxBytes, DefaultMaxBytes)); err != nil {
		return nil, fmt.Errorf("reading the spool: %w", err)
	}
	return r, nil
}

// Declare says what is to be trained for a workload. Saying the same again costs nothing.
func (r *Recorder) Declare(key workload.Key, manifest workload.Manifest) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if reflect.DeepEqual(r.manifests[key], &manifest) {
		return nil
	}
	if _, err := manifest.Encode(); err != nil || key.Validate() != nil {
		return fmt.Errorf("recording %s: %w", key, cmp.Or(err, key.Validate()))
	}
	r.manifests[key] = &manifest
	r.change(key, manifest)
	return nil
}

func (r *Recorder) change(key workload.Key, manifest workload.Manifest) {
	r.news[key] = parcel{manifest: &manifest}
	r.fresh.add(key, r.news[key])
}

// Retire tells the trainer that a workload is gone, and forgets it. The manifest
// stands in where this recorder has had none declared, as after a restart.
func (r *Recorder) Retire(key workload.Key, manifest workload.Manifest) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	retired := *cmp.Or(r.manifests[key], &manifest)
	if retired.Retired = true; key.Validate() == nil && retired.Validate() == nil {
		r.change(key, retired)
	}
	delete(r.manifests, key)
	delete(r.backfills, key)
}

// Record keeps one step of a workload. It leaves out values that are missing or cannot be stored.
func (r *Recorder) Record(key workload.Key, t time.Time, values map[series.Signal]float64) {
	samples := make(history.Samples, len(values))
	for signal, v := range values {
		if series.Present(v) && workload.ValidateSignal(signal) == nil {
			samples[signal] = []series.Sample{{UnixMilli: t.UnixMilli(), Value: v}}
		}
	}
	if len(samples) == 0 || samples.Validate() != nil || key.Validate() != nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.fresh.add(key, parcel{samples: samples})
}

// Status returns how recording is going.
func (r *Recorder) Status() Status {
	bytes, dropped := r.spool.sizes()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return Status{bytes, dropped, cmp.Or(r.deliveryErr, r.spoolErr)}
}
