package feed_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/feed"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

var ref = registry.Forecast(fixture.Key("web"), series.Load)

func follow(t *testing.T, options feed.Options) *feed.Feed {
	options.Site = ref.Site
	f := fixture.Must(feed.Open(t.Context(), options))
	fixture.Background(t, f.Run)
	return f
}

func serves(t *testing.T, f *feed.Feed, want string) func() error {
	return func() error {
		_, payload, err := f.Load(t.Context(), ref)
		return errors.Join(err, harness.Equal(string(payload), want))
	}
}

func TestFollowsNATSAloneAndRestartsOffline(t *testing.T) {
	t.Parallel()
	ctx, dir, b, models := t.Context(), t.TempDir(), fixture.Bus(t), registry.New(fixture.NewBucket(t))
	f := follow(t, feed.Options{Dir: dir, Bus: b})
	for _, payload := range []string{"first", "second"} {
		fixture.Publish(models, ref, []byte(payload))
		fixture.Must(b.Announce(ctx, models, ref))
		harness.Eventually(t, "the new model", serves(t, f, payload))
	}
	fixture.Must(models.Rollback(ctx, ref))
	fixture.Must(b.Announce(ctx, models, ref))
	harness.Eventually(t, "the rollback", serves(t, f, "first"))
	harness.Check(t, serves(t, follow(t, feed.Options{Dir: dir}), "first")())
}

func TestForgetsADeletedModelOnlyOnceItIsOld(t *testing.T) {
	t.Parallel()
	ctx, old := t.Context(), registry.Forecast(fixture.Key("zone"), series.Load)
	files, b := fixture.NewBucket(t), fixture.Bus(t)
	models, sources := registry.New(files), []feed.Options{{Dir: t.TempDir(), Bucket: files}, {Dir: t.TempDir(), Bus: b}}
	fixture.Publish(models, ref, []byte("in use"))
	fixture.Must(models.Promote(ctx, fixture.Must(models.Store(ctx, registry.Version{Ref: old, Sequence: 1, Through: fixture.Start}, []byte("old")))))
	fixture.Must(b.Announce(ctx, models, ref))
	fixture.Must(b.Announce(ctx, models, old))
	holds := func(dir string, want int) func() error {
		return func() error { return harness.Equal(len(fixture.Keys(bucket.NewDir(dir))), want) }
	}
	for _, options := range sources {
		follow(t, options)
		harness.Eventually(t, "both models and their pointers", holds(options.Dir, 4))
	}
	for _, gone := range []registry.Ref{ref, old} {
		fixture.OK(errors.Join(b.Withdraw(ctx, gone), models.Remove(ctx, gone.Key)))
	}
	for _, options := range sources {
		harness.Eventually(t, "the old one to go", holds(options.Dir, 2))
		harness.Check(t, serves(t, follow(t, feed.Options{Dir: options.Dir}), "in use")())
	}
}

func TestKeepsItsModelWhenTheNextIsRefused(t *testing.T) {
	t.Parallel()
	files := fixture.NewBucket(t)
	models := registry.New(files)
	fixture.Publish(models, ref, []byte("sound"))
	var refused atomic.Bool
	f := follow(t, feed.Options{Dir: t.TempDir(), Bucket: files, Check: func(_ registry.Ref, payload []byte) error {
		if string(payload) == "unknown" {
			refused.Store(true)
			return bucket.ErrUnknownFormat
		}
		return nil
	}})
	harness.Eventually(t, "the first model", serves(t, f, "sound"))
	fixture.Publish(models, ref, []byte("unknown"))
	harness.Eventually(t, "the refusal", func() error { return harness.Equal(refused.Load(), true) })
	harness.Check(t, serves(t, f, "sound")())
	fixture.Publish(models, ref, []byte("later"))
	harness.Eventually(t, "the next sound model", serves(t, f, "later"))
}

func TestFetchesADamagedCopyAgain(t *testing.T) {
	t.Parallel()
	files, cache := fixture.NewBucket(t), bucket.NewDir(t.TempDir())
	fixture.Publish(registry.New(files), ref, []byte("sound"))
	f := follow(t, feed.Options{Dir: cache.String(), Bucket: files})
	harness.Eventually(t, "the model", serves(t, f, "sound"))
	fixture.Damage(cache, fixture.Keys(cache, ".model")[0])
	if _, _, err := f.Load(t.Context(), ref); !errors.Is(err, bucket.ErrDamaged) {
		t.Errorf("loading a damaged copy: %v", err)
	}
	harness.Eventually(t, "a sound copy", serves(t, f, "sound"))
}

func TestServesWhatTheDiskRefuses(t *testing.T) {
	t.Parallel()
	files, dir := fixture.NewBucket(t), t.TempDir()
	fixture.OK(os.WriteFile(filepath.Join(dir, ".incoming"), nil, 0o600))
	fixture.Publish(registry.New(files), ref, []byte("sound"))
	harness.Eventually(t, "the model", serves(t, follow(t, feed.Options{Dir: dir, Bucket: files}), "sound"))
}

func TestFollowsABucketThatWasRestored(t *testing.T) {
	t.Parallel()
	files := fixture.NewBucket(t)
	models := registry.New(files)
	fixture.Publish(models, ref, []byte("first"))
	fixture.Publish(models, ref, []byte("second"))
	f := follow(t, feed.Options{Dir: t.TempDir(), Bucket: files})
	harness.Eventually(t, "the model", serves(t, f, "second"))
	fixture.OK(models.Remove(t.Context(), ref.Key))
	fixture.Publish(models, ref, []byte("anew"))
	harness.Eventually(t, "the model with the lower sequence", serves(t, f, "anew"))
}
