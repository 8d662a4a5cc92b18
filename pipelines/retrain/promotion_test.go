package retrain_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/test/fixture"
)

func TestOnlyAModelThatIsNoWorseGoesLive(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 0, 600)
	s.expect(retrain.Options{Model: naive}, retrain.Promoted)
	s.expect(retrain.Options{Model: linear}, retrain.Promoted)
	before := s.payload(webLoad)
	summary := s.expect(retrain.Options{Model: naive}, retrain.Kept)
	if detail := summary.Results[0].Detail; !strings.HasPrefix(detail, "worse") || !bytes.Equal(s.payload(webLoad), before) {
		t.Errorf("the live model changed, or the reason is not given: %q", detail)
	}

	// The winner goes on with the new history, or it would go stale.
	s.add(web, plain, 600, 700)
	s.expect(retrain.Options{Model: naive}, retrain.Kept)
	s.expectLive(webLoad, "linear", 700)
}

func TestModelsAreComparedOnWhatNeitherWasFittedTo(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 1000, 1200)
	s.expect(retrain.Options{}, retrain.Promoted)
	// A back-fill makes the new model hold out more than the 30 samples that the live one did.
	s.add(web, plain, 0, 1000)
	if detail := s.train(retrain.Options{}).Results[0].Detail; !strings.HasSuffix(detail, "on 30 held-out samples") {
		t.Error(detail)
	}
}

func TestAWorkloadsOwnChoiceHasNoRival(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 0, 600)
	s.expect(retrain.Options{}, retrain.Promoted)
	chosen := plain
	chosen.Model = naive
	s.add(web, chosen, 0, 0)
	s.expect(retrain.Options{}, retrain.Promoted)
	s.expectLive(webLoad, "naive", 600)
}

func TestARollbackSurvivesTheNextRun(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 0, 600)
	s.expect(retrain.Options{Model: naive}, retrain.Promoted)
	s.expect(retrain.Options{}, retrain.Promoted)
	fixture.Must(s.models.Rollback(t.Context(), webLoad))
	s.add(web, plain, 600, 700)
	s.expect(retrain.Options{KeepVersions: 1}, retrain.Kept)
	s.expectLive(webLoad, "naive", 600)

	fixture.Damage(s, fixture.Keys(s, "/00000001_", ".model")[0])
	s.expect(retrain.Options{}, retrain.Failed)
	fixture.Must(s.models.Unpin(t.Context(), webLoad))
	s.expect(retrain.Options{}, retrain.Promoted)
	s.expectLive(webLoad, "linear", 700)
}

func TestASlowRunDoesNotReplaceANewerModel(t *testing.T) {
	s := newSite(t)
	s.add(web, plain, 0, 600)
	s.Once(fixture.Put, ".model", func() {
		s.add(web, plain, 600, 700)
		s.train(retrain.Options{})
	})
	s.expect(retrain.Options{}, retrain.Kept)
	s.expectLive(webLoad, "linear", 700)
}

func TestARunKilledAtAnyPointIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	for changes, finished := 0, false; !finished; changes++ {
		b := fixture.NewBucket(t)
		s := site{t, b, registry.New(b.Dir)}
		s.add(web, plain, 0, 300)
		s.train(retrain.Options{})
		s.add(web, plain, 300, 400)
		s.DieAfter(changes)
		finished = s.train(retrain.Options{Model: naive, KeepVersions: 1}).Err() == nil
		s.Intercept(nil)
		s.payload(webLoad)
		for _, v := range fixture.Must(s.models.Versions(t.Context(), webLoad)) {
			fixture.Must(s.models.Load(t.Context(), v))
		}
		fixture.OK(s.train(retrain.Options{Model: naive}).Err())
		s.expectLive(webLoad, "linear", 400)
	}
}
