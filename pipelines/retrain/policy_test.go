package retrain_test

import (
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/scorer/replicas"
)

func TestALearnedPolicyIsPublishedAndContestedLikeAModel(t *testing.T) {
	s, manifest := newSite(t), plain
	manifest.Policy = workload.Policy{Choice: workload.Choice{Name: replicas.QLearning}, Capacity: 20}
	s.add(web, manifest, 0, 600)
	s.train(retrain.Options{Model: naive})
	if _, err := replicas.New(replicas.QLearning, replicas.Config{Learned: s.payload(registry.Policy(web))}); err != nil {
		t.Fatal(err)
	}
	s.add(web, manifest, 600, 700)
	s.train(retrain.Options{Model: naive})
	versions, err := s.models.Versions(t.Context(), registry.Policy(web))
	if err != nil || len(versions) != 2 || !strings.Contains(versions[0].Reason+versions[1].Reason, "than the live model") {
		t.Errorf("%+v, %v", versions, err)
	}
}
