package record

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

var (
	web      = fixture.Key("web")
	manifest = workload.Manifest{Step: workload.Duration(time.Minute), Load: series.Load}
	quiet    = slog.New(slog.DiscardHandler)
)

func minutes(from, to int) []series.Sample { return fixture.Wave(1, 100, time.Minute, from, to) }

func open(t *testing.T, options Options) *Recorder {
	if options.Site = web.Site; options.Dir == "" {
		options.Dir = t.TempDir()
	}
	r := fixture.Must(Open(t.Context(), options))
	fixture.OK(r.Declare(web, manifest))
	return r
}

func play(r *Recorder, key workload.Key, samples []series.Sample) {
	for _, s := range samples {
		r.Record(key, s.Time(), map[series.Signal]float64{series.Load: s.Value, series.CPU: math.NaN(), "Not A Signal": 1})
	}
}

func stored(t *testing.T, b bucket.Bucket, key workload.Key) history.Samples {
	return fixture.Must(history.New(b).Read(t.Context(), key, history.Query{})).Samples
}

func expect(t *testing.T, b bucket.Bucket, want []series.Sample) {
	t.Helper()
	if got := stored(t, b, web); len(got) != 1 || !slices.Equal(got[series.Load], want) {
		t.Errorf("stored %d samples of %v, want %d of load", got.Count(), got.Signals(), len(want))
	}
	if got, err := workload.ReadManifest(t.Context(), b, web); !reflect.DeepEqual(got, manifest) {
		t.Errorf("stored the manifest %+v: %v", got, err)
	}
}

func away(b *fixture.Bucket) { b.Intercept(func(fixture.Op, string) error { return fixture.ErrAway }) }

func TestAnOutageAndARestartLoseNothing(t *testing.T) {
	b, dir := fixture.NewBucket(t), t.TempDir()
	away(b)
	r := open(t, Options{Dir: dir, Bucket: b})
	play(r, web, minutes(0, 10))
	if err := r.Flush(t.Context()); !errors.Is(err, fixture.ErrAway) || r.Status().Err == nil || r.Status().SpoolBytes == 0 {
		t.Errorf("got %v and %+v", err, r.Status())
	}
	play(r, web, minutes(10, 20))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r.Run(ended)

	b.Intercept(nil)
	r = fixture.Must(Open(t.Context(), Options{Site: web.Site, Dir: dir, Bucket: b}))
	fixture.OK(r.Flush(t.Context()))
	if expect(t, b, minutes(0, 20)); r.Status() != (Status{}) || len(fixture.Keys(r.files)) > 0 {
		t.Errorf("left %+v in %v", r.Status(), fixture.Keys(r.files))
	}
}

func TestAFullSpoolDropsTheOldest(t *testing.T) {
	b := fixture.NewBucket(t)
	r := open(t, Options{Bucket: b, MaxBytes: 3 * blockBytes})
	for minute := range 10 {
		play(r, web, minutes(minute, minute+1))
		r.save(t.Context())
	}
	if want := (Status{SpoolBytes: 3 * blockBytes, DroppedBytes: 7 * blockBytes}); r.Status() != want || len(fixture.Keys(r.files)) != 3 {
		t.Errorf("got %+v in %v", r.Status(), fixture.Keys(r.files))
	}
	fixture.OK(r.Flush(t.Context()))
	expect(t, b, minutes(7, 10))
}

func TestADiskThatRefusesLosesNothing(t *testing.T) {
	b, dir := fixture.NewBucket(t), t.TempDir()
	fixture.OK(os.WriteFile(filepath.Join(dir, ".incoming"), nil, 0o600))
	r := open(t, Options{Dir: dir, Bucket: b})
	play(r, web, minutes(0, 10))
	fixture.OK(r.Flush(t.Context()))
	if expect(t, b, minutes(0, 10)); r.Status().Err == nil {
		t.Error("the status hides the disk's failure")
	}
}

func TestADamagedSegmentHoldsUpNoOther(t *testing.T) {
	b := fixture.NewBucket(t)
	r := open(t, Options{Bucket: b})
	play(r, web, minutes(0, 10))
	r.save(t.Context())
	fixture.Damage(r.files, fixture.Keys(r.files)[0])
	play(r, web, minutes(10, 20))
	fixture.OK(r.Flush(t.Context()))
	expect(t, b, minutes(10, 20))
}

func TestAFlakyBucketStillGetsEverything(t *testing.T) {
	b := fixture.NewBucket(t)
	r := open(t, Options{Bucket: b})
	keys := []workload.Key{web, fixture.Key("a"), fixture.Key("b"), fixture.Key("c")}
	for _, key := range keys {
		fixture.OK(r.Declare(key, manifest))
		play(r, key, minutes(0, 10))
	}
	for range keys {
		b.DieAfter(2) // one workload's history and manifest
		_ = r.Flush(t.Context())
	}
	b.Intercept(nil)
	for _, key := range keys {
		if got := stored(t, b, key).Count(); got != 10 {
			t.Errorf("%s has %d samples", key, got)
		}
	}
}

func TestRetire(t *testing.T) {
	b := fixture.NewBucket(t)
	r := open(t, Options{Bucket: b})
	play(r, web, minutes(0, 5))
	r.Retire(web, workload.Manifest{})
	undeclared := fixture.Key("cart")
	r.Retire(undeclared, workload.Manifest{Step: workload.Duration(time.Minute)})
	fixture.OK(r.Flush(t.Context()))
	if !fixture.Must(workload.ReadManifest(t.Context(), b, web)).Retired || stored(t, b, web).Count() != 5 {
		t.Error("the workload is not retired with the samples that it had")
	}
	if !fixture.Must(workload.ReadManifest(t.Context(), b, undeclared)).Retired {
		t.Error("one that was deleted before the start is not retired")
	}
	fixture.OK(r.Declare(web, manifest))
	fixture.OK(r.Flush(t.Context()))
	expect(t, b, minutes(0, 5))
}

func TestAChangedManifestGoesAheadOfTheSamples(t *testing.T) {
	b := fixture.NewBucket(t)
	r := open(t, Options{Bucket: b})
	play(r, web, minutes(0, 5))
	r.deliverNews(t.Context())
	if keys := fixture.Keys(b); len(keys) != 1 || !strings.HasSuffix(keys[0], "manifest.json") {
		t.Errorf("delivered %v", keys)
	}
}

func TestRelayThroughNATS(t *testing.T) {
	ctx, nats, b := t.Context(), fixture.Bus(t), fixture.NewBucket(t)
	fixture.OK(nats.SendHistory(ctx, web, []byte("not a parcel")))
	r := open(t, Options{Bus: nats})
	beyondOneMessage := fixture.Wave(1, 1e15, time.Second, 0, 2*messageSamples)
	play(r, web, beyondOneMessage)
	fixture.OK(r.Flush(ctx))
	moved := 0
	harness.Eventually(t, "all the samples", func() error {
		moved += fixture.Must(Drain(ctx, nats, b, quiet))
		return harness.Equal(moved, len(beyondOneMessage))
	})
	expect(t, b, beyondOneMessage)

	fixture.OK(nats.SendHistory(ctx, web, fixture.Must(codec.MarshalVersion(formatVersion+1, "from a later release"))))
	for range 2 {
		harness.Eventually(t, "a later format to be refused, and stay queued", func() error {
			_, err := Drain(ctx, nats, b, quiet)
			return harness.Equal(errors.Is(err, codec.ErrVersion), true)
		})
	}
}

func FuzzDecodeParcel(f *testing.F) {
	f.Add(fixture.Must(parcel{&manifest, history.Samples{series.Load: minutes(0, 3)}}.encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := decodeParcel(data)
		if err != nil {
			return
		}
		all, err := decodeSegment(web.Site, fixture.Must(encodeSegment(parcels{web: p})))
		if err != nil || all[web].samples.Count() != p.samples.Count() {
			t.Errorf("what was accepted does not survive the spool: %v", err)
		}
	})
}
