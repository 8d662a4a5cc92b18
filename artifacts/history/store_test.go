package history_test

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
)

var web = fixture.Key("web")

func hours(from, to int) history.Samples {
	return history.Samples{series.Load: fixture.Wave(1, 100, time.Hour, from, to)}
}

func expect(t *testing.T, b bucket.Bucket, query history.Query, want history.Samples) {
	t.Helper()
	got, err := history.New(b).Read(t.Context(), web, query)
	if err != nil || len(got.Damaged) > 0 || !reflect.DeepEqual(got.Samples, want) {
		t.Fatalf("read %v (%v, %v)\nwant %v", got.Samples, got.Damaged, err, want)
	}
}

func TestWritingTwiceChangesNothing(t *testing.T) {
	b := fixture.NewBucket(t)
	samples := hours(0, 72)
	samples["memory:app"] = fixture.Wave(2, 1e9, 2*time.Hour, 3, 20)
	if n := fixture.Must(history.New(b).Write(t.Context(), web, samples)); n != samples.Count() || len(fixture.Keys(b)) != 3 {
		t.Errorf("stored %d samples in %v", n, fixture.Keys(b))
	}
	b.DieAfter(0)
	if n, err := history.New(b).Write(t.Context(), web, samples); n != 0 || err != nil {
		t.Errorf("the second time stored %d: %v", n, err)
	}
	expect(t, b, history.Query{}, samples)
}

func TestReadsAsAMapWould(t *testing.T) {
	for seed := range uint64(10) {
		random, b := rand.New(rand.NewPCG(seed, 0)), fixture.NewBucket(t)
		store, truth := history.New(b), map[series.Signal]map[int64]float64{series.Load: {}, series.CPU: {}}
		for range 12 {
			batch := history.Samples{}
			for range 10 {
				signal := []series.Signal{series.Load, series.CPU}[random.IntN(2)]
				sample := series.Sample{UnixMilli: fixture.Start.Add(time.Duration(random.IntN(16)) * 3 * time.Hour).UnixMilli(), Value: math.NaN()}
				if random.IntN(5) > 0 {
					sample.Value = random.NormFloat64()
					truth[signal][sample.UnixMilli] = sample.Value
				}
				batch[signal] = append(batch[signal], sample)
			}
			if random.IntN(3) == 0 {
				fixture.Must(store.Write(t.Context(), web, batch))
			} else {
				fixture.OK(store.Append(t.Context(), web, batch))
			}
		}
		want := history.Samples{}
		for signal, values := range truth {
			for _, at := range slices.Sorted(maps.Keys(values)) {
				want[signal] = append(want[signal], series.Sample{UnixMilli: at, Value: values[at]})
			}
		}
		expect(t, b, history.Query{}, want)
		fixture.OK(store.Compact(t.Context(), web))
		expect(t, b, history.Query{}, want)
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	const writers, each = 6, 8
	ctx, b := t.Context(), fixture.NewBucket(t)
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			store := history.New(bucket.NewDir(b.String()))
			for i := range each {
				own := hours(i*writers+writer, i*writers+writer+1)
				err := store.Append(ctx, web, own)
				if writer%2 == 0 {
					err = errors.Join(err, store.Compact(ctx, web))
				}
				got, unread := store.Read(ctx, web, history.Query{})
				if err != nil || unread != nil || !slices.Contains(got.Samples[series.Load], own[series.Load][0]) {
					t.Errorf("a writer cannot read its own sample: %v, %v", err, unread)
				}
			}
		})
	}
	all.Wait()
	expect(t, b, history.Query{}, hours(0, writers*each))
}

func TestACorrectionOutlastsAConcurrentMerge(t *testing.T) {
	ctx, b := t.Context(), fixture.NewBucket(t)
	fixture.Must(history.New(b).Write(ctx, web, hours(0, 5)))
	b.Once(fixture.Put, "", func() { fixture.Must(history.New(b.Dir).Write(ctx, web, hours(5, 6))) })
	want := hours(0, 6)
	want[series.Load][2].Value = 7
	fixture.Must(history.New(b).Write(ctx, web, history.Samples{series.Load: want[series.Load][2:3]}))
	expect(t, b, history.Query{}, want)
}

func TestAReadOutlastsAConcurrentMerge(t *testing.T) {
	ctx, b := t.Context(), fixture.NewBucket(t)
	for hour := range 3 {
		fixture.OK(history.New(b).Append(ctx, web, hours(hour, hour+1)))
	}
	b.Once(fixture.Get, "_00000002_", func() { fixture.OK(history.New(b.Dir).Compact(ctx, web)) })
	expect(t, b, history.Query{}, hours(0, 3))
}

func TestAKilledCompactionLosesNothing(t *testing.T) {
	for changes, finished := 0, false; !finished; changes++ {
		ctx, b := t.Context(), fixture.NewBucket(t)
		store, want := history.New(b), hours(22, 26)
		fixture.OK(store.Append(ctx, web, want))
		for i := range want[series.Load] {
			want[series.Load][i].Value++
			fixture.OK(store.Append(ctx, web, history.Samples{series.Load: want[series.Load][i : i+1]}))
		}
		b.DieAfter(changes)
		finished = store.Compact(ctx, web) == nil
		b.Intercept(nil)
		expect(t, b, history.Query{}, want)
		fixture.OK(store.Compact(ctx, web))
		if expect(t, b, history.Query{}, want); len(fixture.Keys(b)) != 2 {
			t.Fatalf("killed after %d changes, two days end as %v", changes, fixture.Keys(b))
		}
	}
}

func TestAppendsAreCompactedWithoutATrainer(t *testing.T) {
	b := fixture.NewBucket(t)
	for minute := range 40 {
		fixture.OK(history.New(b).Append(t.Context(), web, history.Samples{series.Load: fixture.Wave(1, 100, time.Minute, minute, minute+1)}))
	}
	if keys := fixture.Keys(b); len(keys) > 32 {
		t.Errorf("one day is in %d objects", len(keys))
	}
}

func TestQuery(t *testing.T) {
	b := fixture.NewBucket(t)
	both := hours(0, 96)
	both[series.CPU] = both[series.Load]
	both[series.Kills] = []series.Sample{{UnixMilli: time.Now().AddDate(9, 0, 0).UnixMilli(), Value: 1}}
	fixture.Must(history.New(b).Write(t.Context(), web, both))
	load := func(s series.Signal) bool { return s == series.Load }
	expect(t, b, history.Query{Signals: load, From: fixture.Start.Add(23 * time.Hour), To: fixture.Start.Add(49 * time.Hour)}, hours(23, 49))
	expect(t, b, history.Query{Signals: load, Days: 2}, hours(48, 96))
}

func TestADamagedObjectIsAGapThatCanBeFilled(t *testing.T) {
	ctx, b := t.Context(), fixture.NewBucket(t)
	store := history.New(b)
	fixture.Must(store.Write(ctx, web, hours(0, 48)))
	fixture.Damage(b, fixture.Keys(b)[0])
	if got := fixture.Must(store.Read(ctx, web, history.Query{})); len(got.Damaged) != 1 || !reflect.DeepEqual(got.Samples, hours(24, 48)) {
		t.Errorf("read %d samples, with %v", got.Count(), got.Damaged)
	}
	fixture.Must(store.Write(ctx, web, hours(0, 48)))
	if got := fixture.Must(store.Read(ctx, web, history.Query{})); !reflect.DeepEqual(got.Samples, hours(0, 48)) {
		t.Errorf("read %d samples after importing again", got.Count())
	}
}

func TestRetention(t *testing.T) {
	ctx, b := t.Context(), fixture.NewBucket(t)
	store := history.New(b)
	fixture.Must(store.Write(ctx, web, hours(0, 120)))
	before := fixture.Must(store.Maintain(ctx, web, 2))
	if expect(t, b, history.Query{}, hours(0, 120)); fixture.Must(store.Expire(ctx, web, 2)) {
		t.Error("an old trace expired just after its import")
	}
	b.Age(3)
	if fixture.Must(store.Maintain(ctx, web, 0)) != before || fixture.Must(store.Maintain(ctx, web, 2)) == before {
		t.Error("the fingerprint does not follow the content")
	}
	if expect(t, b, history.Query{}, hours(72, 120)); !fixture.Must(store.Expire(ctx, web, 2)) || len(fixture.Keys(b)) > 0 {
		t.Errorf("expiry left %v", fixture.Keys(b))
	}
}

func TestRefusedSamplesStoreNothing(t *testing.T) {
	dense := hours(0, 24)
	for signal := range history.MaxSignals - 1 {
		for i := range 70 {
			name := series.CPU.Of(strconv.Itoa(signal))
			dense[name] = append(dense[name], series.Sample{UnixMilli: fixture.Start.AddDate(0, 0, 1).UnixMilli() + int64(70*signal+i)})
		}
	}
	for name, samples := range map[string]history.Samples{
		"a signal's name": {"../cpu": {{}}}, "a time before 1970": {series.CPU: {{UnixMilli: -1}}},
		"a time after 9999": {series.CPU: {{UnixMilli: math.MaxInt64}}}, "too many cells": dense,
	} {
		b := fixture.NewBucket(t)
		if _, err := history.New(b).Write(t.Context(), web, samples); err == nil || len(fixture.Keys(b)) > 0 {
			t.Errorf("%s: got %v, and stored %v", name, err, fixture.Keys(b))
		}
	}
}
