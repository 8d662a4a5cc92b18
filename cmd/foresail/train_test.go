package main

import (
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
)

// session runs commands on one bucket.
type session struct {
	*testing.T
	bucket *fixture.Bucket
}

func (s session) store(name string, steps int) {
	const step = 2 * time.Minute
	fixture.Must(history.New(s.bucket).Write(s.Context(), fixture.Key(name), history.Samples{series.Load: fixture.Wave(1, 1000, step, 0, steps)}))
	fixture.OK(workload.WriteManifest(s.Context(), s.bucket, fixture.Key(name), workload.Manifest{Step: workload.Duration(step), Load: series.Load}))
}

// expect checks that a command line succeeds or not, and says want, with runs of spaces as one.
func (s session) expect(line string, succeeds bool, want string) {
	s.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetOut(&out)
	root.SetErr(&out)
	root.SetArgs(append(strings.Fields(line), "--bucket", s.bucket.String()))
	err := root.ExecuteContext(s.Context())
	said := strings.Join(strings.Fields(out.String()), " ")
	if err != nil {
		said = err.Error()
	}
	if (err == nil) != succeeds || !strings.Contains(said, want) {
		s.Errorf("%s: got %v, want %q in:\n%s", line, err, want, &out)
	}
}

func TestTrainSaysWhatItDid(t *testing.T) {
	s := session{t, fixture.NewBucket(t)}
	s.expect("train", false, "has no workloads")
	s.expect("train --allow-empty", true, "Nothing to train")
	s.store("new", 20)
	s.expect("train", false, "shop/new: too little history: 20 samples")
	s.expect("train --allow-empty", true, "1 waiting")
	s.store("web", 400)
	s.expect("train", true, "only, as no --nats-url is given")
	s.expect("train", true, "1 unchanged, 1 waiting")
	s.expect("train shop/web --again", true, "shop/web promoted 2-")
	for line, want := range map[string]string{
		"train shop/web shop/new":            "too little history",
		"train shop/wbe":                     "has no workload shop/wbe",
		"train --model oracle":               "unknown model",
		"train --model linear --set windw=3": "no setting",
		"train --shards 2":                   "--shards needs",
		"train --shards 2 --shard 2":         "no shard 2",
		"train --keep-days -1":               "negative",
	} {
		s.expect(line, false, want)
	}
	fixture.Damage(s.bucket, fixture.Keys(s.bucket, "workloads/shop/new")[0])
	s.expect("train", false, "1 of 2 failed; shop/new")
}

func TestModelsListsShowsPinsAndRollsBack(t *testing.T) {
	s := session{t, fixture.NewBucket(t)}
	s.store("web", 600)
	s.expect("models show shop/web", false, "no versions yet")
	s.expect("train --model naive", true, "1 promoted")
	s.expect("models rollback shop/web", false, "no promoted version")
	s.expect("train --model linear", true, "no worse than the live model")
	s.expect("train --model seasonal", true, "1 kept")
	s.expect("models", true, "shop/web/forecast-load 2-")
	s.expect("models list shop/other -o json", true, `"models": []`)
	s.expect("models show shop/web", true, "not promoted seasonal")
	s.expect("models show shop/web/forecast-load 2", true, "State live")
	s.expect("models rollback shop/web", true, "pinned naive")
	s.expect("models pin shop/web 3", true, "pinned seasonal")
	s.expect("train --model linear", true, "is pinned")
	s.expect("models unpin shop/web", true, "live seasonal")
	s.expect("models pin shop/web 99", false, "not found")
	s.expect("models pin shop/wbe", false, "has no workload")
}
