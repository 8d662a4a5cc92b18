package lstm

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/foresail-dev/foresail/scorer/recurrent"
)

var small = recurrent.Layout{Steps: 6, Units: 8, Layers: 1, Directions: 2, Outputs: 1}

// ends asks for a row's last value less its first, which takes memory.
func ends(l recurrent.Layout, seed uint64, rows int) Examples {
	e := Examples{Inputs: randomValues(seed, rows*l.Width())}
	for row := range slices.Chunk(e.Inputs, l.Width()) {
		e.Targets = append(e.Targets, row[len(row)-1]-row[0])
	}
	return e
}

func errorOf(l recurrent.Layout, weights []float32, e Examples) (squares float64) {
	network, got := recurrent.NewNetwork(l, weights), make([]float32, 1)
	for i, target := range e.Targets {
		network.Predict(e.Inputs[i*l.Width():], got)
		squares += math.Pow(float64(got[0]-target), 2)
	}
	return math.Sqrt(squares / float64(len(e.Targets)))
}

func TestTrainingLearnsTheSameOnAnyCores(t *testing.T) {
	for directions := 1; directions <= 2; directions++ {
		l := small
		l.Directions = directions
		var results [3][]float32
		var running sync.WaitGroup
		for i := range results {
			running.Go(func() {
				var err error
				plan := Plan{Batch: 32, Epochs: 8, Rate: 0.03, Workers: 1 + i}
				if results[i], err = Train(t.Context(), l, ends(l, 1, 600), ends(l, 2, 50), plan); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		if !slices.Equal(results[0], results[1]) || !slices.Equal(results[0], results[2]) {
			t.Errorf("%d directions: the weights depend on the cores", directions)
		}
		if got := errorOf(l, results[0], ends(l, 3, 200)); !(got < 0.2) {
			t.Errorf("%d directions: RMSE %.3f, where knowing nothing gives 0.71", directions, got)
		}
	}
}

func TestPatienceKeepsTheBestEpoch(t *testing.T) {
	train, opposite := ends(small, 1, 200), ends(small, 2, 50)
	for i := range opposite.Targets {
		opposite.Targets[i] *= -1
	}
	plan := Plan{Batch: 32, Epochs: 1, Rate: 0.03}
	first, _ := Train(t.Context(), small, train, opposite, plan)
	plan.Epochs, plan.Patience = math.MaxInt, 2
	if got, err := Train(t.Context(), small, train, opposite, plan); err != nil || !slices.Equal(got, first) {
		t.Errorf("every epoch does worse on the check, but the first was not kept (error %v)", err)
	}
}

func TestAnEndedBudgetGivesASilentNetwork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := ends(small, 1, 100)
	weights, err := Train(ctx, small, e, Examples{}, Plan{Batch: 32, Epochs: math.MaxInt, Rate: 0.03})
	clear(e.Targets)
	if err != nil || errorOf(small, weights, e) != 0 {
		t.Errorf("an untrained network says something, or failed: %v", err)
	}
}

func BenchmarkBatch(b *testing.B) {
	for _, c := range []struct {
		name                         string
		steps, units, batch, workers int
	}{{"narrow-1", 10, 30, 64, 1}, {"narrow-2", 10, 30, 64, 2}, {"wide-2", 16, 128, 128, 2}} {
		b.Run(c.name, func(b *testing.B) {
			l := recurrent.Layout{Steps: c.steps, Units: c.units, Layers: 1, Directions: 2, Outputs: 1}
			e := ends(l, 1, b.N*c.batch)
			b.ResetTimer()
			if _, err := Train(b.Context(), l, e, Examples{}, Plan{Batch: c.batch, Epochs: 1, Rate: 0.001, Workers: c.workers}); err != nil {
				b.Fatal(err)
			}
		})
	}
}
