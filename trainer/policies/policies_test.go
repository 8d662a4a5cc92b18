package policies

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/simulate"
	"github.com/foresail-dev/foresail/trainer"
)

// thoth is a pod of 2,500 requests a second.
var thoth = simulate.Workload{Queue: simulate.DefaultQueue(), Limits: replicas.Limits{Step: time.Minute, Capacity: 2500, Min: 1, Max: 30}}

func generated(steps int, load func(i int) float64) series.Series {
	s := series.Series{Grid: series.Grid{Start: time.Unix(0, 0), Step: time.Minute}}
	for i := range steps {
		s.Values = append(s.Values, load(i))
	}
	return s
}

func TestPoliciesLearnTheFewestReplicasThatMeetTheObjective(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	past := generated(3000, func(i int) float64 { return (11_000 + 9000*math.Sin(float64(i)/60)) * (1 + 0.03*random.NormFloat64()) })
	for _, name := range []string{replicas.QLearning, replicas.Neural} {
		lesson, err := Learn(t.Context(), name, past, thoth, 1)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := Learn(t.Context(), name, past, thoth, 1); !bytes.Equal(lesson, again) {
			t.Errorf("%s learned something else the second time", name)
		}
		// The queue passes 500 ms at 88% of capacity, so 5.6 capacities need 7 replicas.
		for _, initial := range []int{1, 12} {
			policy, _ := replicas.New(name, replicas.Config{Learned: lesson})
			w := thoth
			w.Initial = initial
			asked, _ := w.Play(generated(40, func(int) float64 { return 14_000 }), nil, policy)
			if settled := asked[0][20:]; slices.Min(settled) < 7 || slices.Max(settled) > 8 {
				t.Errorf("%s went %v", name, asked[0])
			}
		}
		learned, _ := Cost(name, lesson, past, thoth)
		if untaught, _ := Cost(name, nil, past, thoth); !(learned < untaught) {
			t.Errorf("%s costs %v a step, and %v without training", name, learned, untaught)
		}
	}
}

func TestTooShortAHistoryIsRefused(t *testing.T) {
	if _, err := Learn(t.Context(), replicas.QLearning, generated(50, func(int) float64 { return 1 }), thoth, 1); !errors.Is(err, trainer.ErrTooShort) {
		t.Error(err)
	}
}
