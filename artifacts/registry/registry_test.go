package registry_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
)

var ref = registry.Forecast(fixture.Key("web.v2"), series.Memory.Of("app"))

func version(sequence int) registry.Version {
	return registry.Version{Ref: ref, Sequence: sequence, Through: fixture.Start.Add(time.Duration(sequence) * time.Hour), Promoted: true}
}

func store(t *testing.T, r *registry.Registry, v registry.Version) registry.Version {
	return fixture.Must(r.Store(t.Context(), v, fmt.Append(nil, "model ", v.Sequence, v.Through)))
}

func publish(t *testing.T, r *registry.Registry, sequences ...int) {
	for _, sequence := range sequences {
		fixture.Must(r.Promote(t.Context(), store(t, r, version(sequence))))
	}
}

func expectLive(t *testing.T, r *registry.Registry, sequence int, pinned bool) {
	t.Helper()
	live, err := r.Live(t.Context(), ref)
	if err == nil {
		_, err = r.Load(t.Context(), live.Version)
	}
	if err != nil || live.Sequence != sequence || live.Pinned != pinned {
		t.Fatalf("version %d is live, pinned %v (%v); want %d, %v", live.Sequence, live.Pinned, err, sequence, pinned)
	}
}

func TestTheNewestWinsInAnyOrder(t *testing.T) {
	for seed := range uint64(5) {
		b := fixture.NewBucket(t)
		r := registry.New(b)
		var trainers sync.WaitGroup
		for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(8) {
			trainers.Go(func() {
				if _, err := r.Promote(t.Context(), store(t, r, version(i+1))); err != nil && !errors.Is(err, registry.ErrSuperseded) {
					t.Error(err)
				}
			})
		}
		trainers.Wait()
		if expectLive(t, r, 8, false); len(fixture.Keys(b, "/live/")) != 1 {
			t.Errorf("pointers left: %v", fixture.Keys(b, "/live/"))
		}
	}
}

func TestAnOverlappingRunThatSawLessDoesNotWin(t *testing.T) {
	r := registry.New(fixture.NewBucket(t))
	publish(t, r, 5)
	for _, sequence := range []int{4, 5, 6} {
		stale := version(sequence)
		stale.Through = fixture.Start
		if _, err := r.Promote(t.Context(), store(t, r, stale)); !errors.Is(err, registry.ErrSuperseded) {
			t.Errorf("sequence %d with older history: %v", sequence, err)
		}
	}
	// A model that saw a sample from a wrong clock must not hold the slot for ever.
	later := version(7)
	later.Through = fixture.Start
	fixture.Must(r.Promote(t.Context(), store(t, r, later)))
}

func TestRollbackHoldsUntilUnpinned(t *testing.T) {
	ctx, r := t.Context(), registry.New(fixture.NewBucket(t))
	publish(t, r, 1, 3)
	rejected := version(2)
	rejected.Promoted = false
	store(t, r, rejected)
	fixture.Must(r.Rollback(ctx, ref))
	if _, err := r.Promote(ctx, store(t, r, version(4))); !errors.Is(err, registry.ErrSuperseded) {
		t.Errorf("promoting over a pin: %v", err)
	}
	if _, err := r.Rollback(ctx, ref); err == nil {
		t.Error("rolled back from the first version")
	}
	expectLive(t, r, 1, true)
	fixture.Must(r.Unpin(ctx, ref))
	expectLive(t, r, 1, false)
	publish(t, r, 5)
	expectLive(t, r, 5, false)
}

func TestARollbackOutranksARunUnderWay(t *testing.T) {
	b := fixture.NewBucket(t)
	r := registry.New(b)
	publish(t, r, 1, 2)
	b.Once(fixture.Put, "/live/", func() { fixture.Must(registry.New(b.Dir).Rollback(t.Context(), ref)) })
	if _, err := r.Promote(t.Context(), store(t, r, version(3))); !errors.Is(err, registry.ErrSuperseded) {
		t.Errorf("got %v", err)
	}
	expectLive(t, r, 1, true)
}

func TestDamage(t *testing.T) {
	ctx, b := t.Context(), fixture.NewBucket(t)
	r := registry.New(b)
	publish(t, r, 1, 2, 3)
	fixture.Damage(b, fixture.Keys(b, ".model")[1])
	if _, err := r.Pin(ctx, fixture.Must(r.Find(ctx, ref, "2"))); !errors.Is(err, bucket.ErrDamaged) {
		t.Errorf("pinning a damaged model: %v", err)
	}
	fixture.Must(r.Rollback(ctx, ref))
	expectLive(t, r, 1, true)

	fixture.OK(b.Put(ctx, fixture.Keys(b, "/live/")[0], []byte("{")))
	if _, err := r.Live(ctx, ref); !errors.Is(err, bucket.ErrDamaged) {
		t.Errorf("reading a damaged pointer: %v", err)
	}
	publish(t, r, 4)
	expectLive(t, r, 4, false)

	fixture.OK(b.Put(ctx, fixture.Keys(b, "/live/")[0], []byte(`{"format":2}`)))
	if _, err := r.Promote(ctx, store(t, r, version(5))); !errors.Is(err, bucket.ErrUnknownFormat) {
		t.Errorf("promoting over a later release's pointer: %v", err)
	}
}

func TestPruneKeepsWhatARollbackNeeds(t *testing.T) {
	ctx, b := t.Context(), fixture.NewBucket(t)
	r := registry.New(b)
	publish(t, r, 1, 2, 3, 4, 5, 6, 7)
	fixture.Must(r.Pin(ctx, fixture.Must(r.Find(ctx, ref, "3"))))
	fixture.OK(r.Prune(ctx, ref, 2))
	var kept []int
	for _, v := range fixture.Must(r.Versions(ctx, ref)) {
		kept = append(kept, v.Sequence)
	}
	if !slices.Equal(kept, []int{7, 6, 3, 2}) || len(fixture.Keys(b, ".model")) != 4 || fixture.Must(r.NextSequence(ctx, ref)) != 8 {
		t.Errorf("kept %v in %v", kept, fixture.Keys(b))
	}
}

func TestFind(t *testing.T) {
	r := registry.New(fixture.NewBucket(t))
	twin := version(1)
	twin.Through = fixture.Start
	first, tenth := store(t, r, version(1)), store(t, r, version(10))
	store(t, r, twin)
	twin.Sequence, twin.Promoted = 10, false
	store(t, r, twin)
	for id, want := range map[string]string{"10": tenth.SHA256, first.ID(): first.SHA256, first.ID()[:8]: first.SHA256, "1": "", "2": "", "": ""} {
		if got, err := r.Find(t.Context(), ref, id); got.SHA256 != want || (err != nil) != (want == "") {
			t.Errorf("%q: found %s, %v", id, got.ID(), err)
		}
	}
}

func FuzzDecodePointer(f *testing.F) {
	valid := version(1)
	valid.SHA256 = bucket.Checksum(nil)
	f.Add(fixture.Must(registry.Pointer{Version: valid, Epoch: 2, Pinned: true}.Encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := registry.DecodePointer(data)
		if err != nil {
			if !bucket.Unreadable(err) {
				t.Error(err)
			}
			return
		}
		if parsed, err := registry.ParseRef(p.Site, p.String()); err != nil || parsed != p.Ref {
			t.Errorf("accepted the slot %q: %v", p.Ref, err)
		}
	})
}
