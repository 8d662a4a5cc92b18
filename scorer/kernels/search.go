package kernels

// LeastDistance is the least divisor in MaxGain.
const LeastDistance = 1e-7

// search is the argument of the routines that score a vector and find its largest score.
type search struct {
	scores, a, b, kernel []float32
	factor               float32
}

// MaxSum sets scores to sign·(a + b), and returns the first index of the largest.
// All must be the same whole blocks, and finite.
func MaxSum(scores, a, b []float32, sign float32) int {
	return active.maxSum(search{scores, a, b, b, sign}.checked())
}

// MaxGain is MaxSum for max(0, top - a - b)² / max(1 - kernel, LeastDistance):
// what a step of sequential minimal optimisation would gain with each partner.
func MaxGain(scores, a, b, kernel []float32, top float32) int {
	return active.maxGain(search{scores, a, b, kernel, top}.checked())
}

func (s search) checked() search {
	if n := len(s.scores); n == 0 || n%Block != 0 || len(s.a) != n || len(s.b) != n || len(s.kernel) != n {
		panic("kernels: a search needs the same whole blocks")
	}
	return s
}

func maxSumGo(s search) (best int) {
	for i := range s.scores {
		if s.scores[i] = s.factor * (s.a[i] + s.b[i]); s.scores[i] > s.scores[best] {
			best = i
		}
	}
	return best
}

func maxGainGo(s search) (best int) {
	for i := range s.scores {
		gap := max(0, s.factor-s.a[i]-s.b[i])
		if s.scores[i] = gap * gap / max(1-s.kernel[i], LeastDistance); s.scores[i] > s.scores[best] {
			best = i
		}
	}
	return best
}
