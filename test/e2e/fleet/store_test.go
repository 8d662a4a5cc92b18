//go:build e2e

package fleet

import (
	"encoding/json"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

func TestFleetServersKeepTheBucketContract(t *testing.T) {
	onEachServer(t, func(s site) { fixture.CheckBucket(s.T, s.bucket) })
}

func TestFleetImportCreatesItsBucket(t *testing.T) {
	onEachServer(t, func(s site) {
		file := harness.WriteFile(s, "web.csv", "timestamp,value\n2024-03-04T00:00:00Z,1\n2024-03-04T00:01:00Z,2\n2024-03-04T00:02:00Z,3\n")
		s.run(s.command("import", file, "--bucket=s3://made-on-demand/team"), 0)
		if summary := s.train(0, "--bucket=s3://made-on-demand/team", "--allow-empty"); summary.Workloads != 1 {
			s.Errorf("got %+v", summary)
		}
	})
}

func TestFleetWritersLoseNothing(t *testing.T) {
	const writers, each = 4, 10
	onEachServer(t, func(s site) {
		want, store := fixture.Wave(1, 100, time.Minute, 0, writers*each), history.New(s.bucket)
		var all sync.WaitGroup
		for own := range slices.Chunk(want, each) {
			all.Go(func() {
				for sample := range slices.Chunk(own, 1) {
					if _, err := store.Write(s.Context(), s.key(0), history.Samples{series.Load: sample}); err != nil {
						s.Error(err)
					}
				}
			})
		}
		all.Wait()
		fixture.OK(store.Compact(s.Context(), s.key(0)))
		got := fixture.Must(store.Read(s.Context(), s.key(0), history.Query{})).Samples[series.Load]
		if objects := fixture.Must(s.bucket.List(s.Context(), s.name+"/")); !slices.Equal(got, want) || len(objects) != 1 {
			s.Errorf("read %d of %d samples from %d objects", len(got), len(want), len(objects))
		}
	})
}

// readWithPyarrow follows docs/formats.md.
const readWithPyarrow = `
import json, pathlib, sys
import pyarrow as pa

days = [pa.ipc.open_file(path).read_all() for path in sorted(pathlib.Path(sys.argv[1]).glob("*.arrow"))]
table = pa.concat_tables(days, promote_options="default")
table.validate(full=True)
assert table.schema.field("timestamp").type == pa.timestamp("ms", tz="UTC"), table.schema
assert days[0].schema.metadata[b"foresail.format"] == b"1"
times = table["timestamp"].cast(pa.int64()).to_pylist()
print(json.dumps({
    signal: [{"UnixMilli": t, "Value": v} for t, v in zip(times, table[signal].to_pylist()) if v is not None]
    for signal in table.column_names[1:]
}))
`

func TestFleetHistoryOpensInPyarrow(t *testing.T) {
	t.Parallel()
	dir, key := t.TempDir(), fixture.Key("web")
	want := history.Samples{series.Load: fixture.Wave(1, 100, time.Minute, 0, 4000), "memory:app": fixture.Wave(2, 1e9, 7*time.Minute, 300, 400)}
	want[series.Load][5].Value = math.Pi
	fixture.Must(history.New(bucket.NewDir(dir)).Write(t.Context(), key, want))
	var got history.Samples
	fixture.OK(json.Unmarshal([]byte(harness.Run(t, harness.Tool(t, "python"), "-c", readWithPyarrow, filepath.Join(dir, key.Folder("history")))), &got))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("pyarrow read %d samples of %v, which differ from the %d stored", got.Count(), got.Signals(), want.Count())
	}
}
