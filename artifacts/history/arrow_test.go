package history

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

var firstDay = Samples{series.Load: {{UnixMilli: 0, Value: 1.5}, {UnixMilli: 60_000, Value: 2}}, "memory:app": {{UnixMilli: 60_000, Value: 1e9}}}

func encoded(tb testing.TB) []byte {
	data, err := encode(firstDay)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Another program can write objects whose checksums match, so the decoder cannot rely on them.
func FuzzDecode(f *testing.F) {
	valid := encoded(f)
	f.Add(valid)
	for i := 0; i < len(valid); i += 7 {
		flipped := bytes.Clone(valid)
		flipped[i] ^= 0x41
		f.Add(flipped)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		samples, err := decode(data, everySignal)
		if err != nil && !bucket.Unreadable(err) || samples.Count() > MaxCells {
			t.Errorf("got %d samples and %v", samples.Count(), err)
		}
		if bytes.Equal(data, valid) && !reflect.DeepEqual(samples, firstDay) {
			t.Errorf("read %v", samples)
		}
	})
}

func TestForeignObjects(t *testing.T) {
	ctx, key := t.Context(), workload.Key{Site: "site", Namespace: "shop", Name: "web"}
	s := New(bucket.NewDir(t.TempDir()))
	if err := s.putPart(ctx, key, 1, rank{generation: 1}, encoded(t)); err != nil {
		t.Fatal(err)
	}
	if got, err := s.Read(ctx, key, Query{}); err != nil || got.Count() > 0 || len(got.Damaged) != 1 {
		t.Errorf("under the name of another day: %+v, %v", got, err)
	}

	later := bytes.ReplaceAll(encoded(t), []byte("\x01\x00\x00\x001\x00"), []byte("\x01\x00\x00\x002\x00"))
	if err := errors.Join(s.putPart(ctx, key, 0, rank{generation: 1}, later), s.Append(ctx, key, firstDay)); err != nil {
		t.Fatal(err)
	}
	err := s.Compact(ctx, key)
	if days, _ := s.list(ctx, key); !errors.Is(err, bucket.ErrUnknownFormat) || len(days[0]) != 2 {
		t.Errorf("compacting a later format: %v, leaving %v", err, days[0])
	}
}
