package workload_test

import (
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/test/fixture"
)

var full = workload.Manifest{
	Step: workload.Duration(time.Minute), Horizon: 7, Zone: "UTC", Load: series.Load, Inputs: []series.Signal{"memory:app"}, Memory: true,
	Model:  workload.Choice{Name: "linear", Settings: settings.Text{"window": "6"}},
	Policy: workload.Policy{Choice: workload.Choice{Name: "rrs"}, Capacity: 2.5, Startup: workload.Duration(time.Second), Min: 1, Max: 9},
}

func TestParseKey(t *testing.T) {
	for text, want := range map[string]string{
		"web": "default/web", "shop/web.v2": "shop/web.v2",
		"": "", "shop/": "", "a/b/c": "", "../web": "", "shop/..": "", "Web": "", "shop/-": "", "a_b": "", "a*": "", "web\n": "", strings.Repeat("a", 254): "",
	} {
		if key, err := workload.ParseKey("site", text); (err != nil) != (want == "") || err == nil && key.String() != want {
			t.Errorf("%q: got %v, %v, want %q", text, key, err, want)
		}
	}
}

func FuzzNameFromGivesAKeyWithinItsFolder(f *testing.F) {
	for _, text := range []string{"web", "My Load (1).csv", "../..", "日本", strings.Repeat("a ", 200)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name := workload.NameFrom(text)
		if name == "" {
			return
		}
		key, err := workload.ParseKey("site", name)
		if folder := key.Folder("area"); err != nil || !fs.ValidPath(folder+"x") || strings.Count(folder, "/") != 4 || workload.NameFrom(name) != name {
			t.Errorf("%q became %q in %s: %v", text, name, folder, err)
		}
	})
}

func TestManifestIsWrittenOnceAndListed(t *testing.T) {
	ctx, b, key := t.Context(), fixture.NewBucket(t), fixture.Key("web")
	fixture.OK(workload.WriteManifest(ctx, b, key, full))
	fixture.OK(b.Put(ctx, "default/workloads/stray/manifest.json", nil))
	b.DieAfter(0)
	if err := workload.WriteManifest(ctx, b, key, full); err != nil {
		t.Errorf("writing the same again: %v", err)
	}
	if got := fixture.Must(workload.ReadManifest(ctx, b, key)); !reflect.DeepEqual(got, full) {
		t.Errorf("read %+v", got)
	}
	if keys := fixture.Must(workload.List(ctx, b, key.Site)); !slices.Equal(keys, []workload.Key{key}) {
		t.Errorf("listed %v", keys)
	}
}

func TestOnlyADamagedManifestIsReplaced(t *testing.T) {
	ctx, b, key := t.Context(), fixture.NewBucket(t), fixture.Key("web")
	for stored, want := range map[string]error{
		`{"format":2,"step":[]}`:                                bucket.ErrUnknownFormat,
		`{"format":1,"step":"1m","laod":"cpu"}`:                 bucket.ErrDamaged,
		`{"step":"1m"}`:                                         bucket.ErrDamaged,
		`{"format":1,"step":"0s"}`:                              bucket.ErrDamaged,
		`{"format":1,"step":"1m","zone":"Mars/Olympus"}`:        bucket.ErrDamaged,
		`{"format":1,"ste`:                                      bucket.ErrDamaged,
		`{"format":1,"step":"1m"}` + strings.Repeat(" ", 1<<20): bucket.ErrDamaged,
	} {
		fixture.OK(b.Put(ctx, key.Folder("workloads")+"manifest.json", []byte(stored)))
		if _, err := workload.ReadManifest(ctx, b, key); !errors.Is(err, want) {
			t.Errorf("reading %.50s: got %v, want %v", stored, err, want)
		}
		if err := workload.WriteManifest(ctx, b, key, full); (err == nil) != errors.Is(want, bucket.ErrDamaged) {
			t.Errorf("writing over %.50s: %v", stored, err)
		}
	}
}

func FuzzDecodeManifest(f *testing.F) {
	f.Add(fixture.Must(full.Encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := workload.DecodeManifest(data)
		if err == nil {
			_, err = workload.DecodeManifest(fixture.Must(m.Encode()))
		} else if bucket.Unreadable(err) {
			return
		}
		if err != nil {
			t.Error(err)
		}
	})
}
