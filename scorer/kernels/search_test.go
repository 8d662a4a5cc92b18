package kernels

import (
	"slices"
	"testing"
)

func TestSearchesFindTheFirstLargestScore(t *testing.T) {
	eachSet(t, func(t *testing.T, set instructions) {
		for seed := range uint64(50) {
			m, scores := randomMatrix(seed, 3, Block*int(1+seed%5)), make([]float32, Block*(1+seed%5))
			for i, v := range m.Data {
				m.Data[i] = float32(int(v)) // whole numbers tie
			}
			a, b, kernel := m.Row(0), m.Row(1), m.Row(2)
			expect := func(got int, score func(i int) float32) {
				for i := range scores {
					expectNear(t, "a score", float64(scores[i]), float64(score(i)), 0)
				}
				if want := slices.Index(scores, slices.Max(scores)); got != want {
					t.Fatalf("index %d, want %d", got, want)
				}
			}
			expect(set.maxSum(search{scores, a, b, b, -1}), func(i int) float32 { return -a[i] - b[i] })
			expect(set.maxGain(search{scores, a, b, kernel, 2}), func(i int) float32 {
				gap := max(0, 2-a[i]-b[i])
				return gap * gap / max(1-kernel[i], LeastDistance)
			})
		}
	})
}
