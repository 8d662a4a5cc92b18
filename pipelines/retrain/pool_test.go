package retrain

import (
	"testing"

	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/test/fixture"
)

func TestAWorsePoolKeepsTheLiveWeightsWithTheNewPasts(t *testing.T) {
	current := &memory.Model{Weights: memory.BuiltIn()}
	worse := &memory.Model{Weights: memory.BuiltIn(), Through: fixture.Start, Validation: memory.Validation{Loss: 2, Current: 1}}
	worse.Weights[0][0]++
	candidates := fixture.Must(poolContest(worse, current, 100))
	if len(candidates) != 2 || candidates[0].Promoted || !candidates[1].Promoted {
		t.Fatalf("got %d candidates, the first of them %+v", len(candidates), candidates[0].Version)
	}
	if live := fixture.Must(memory.Decode(candidates[1].payload)); live.Weights != current.Weights || !live.Through.Equal(worse.Through) {
		t.Errorf("promoted %+v", live)
	}
}
