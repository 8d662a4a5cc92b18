package sizing

const (
	// CalmSteps is how long a lower size must have sufficed before each descent.
	CalmSteps = 30
	// A size changes by at least leastShare and leastChange, and falls by at most mostFall at a time.
	leastShare  = 0.1
	leastChange = 8 * mebibyte
	mostFall    = 0.25
)

// glide is a size that rises at once and falls slowly, and never by a trifle.
// It counts steps, so that no jump of the clock can hurry it.
type glide struct {
	Value float64
	Calm  int     // steps for which the wish has been well below Value
	Peak  float64 // the highest wish in them
}

func leastMove(size float64) float64 { return max(leastShare*size, leastChange) }

func (g *glide) raise(wish float64) {
	if wish > g.Value {
		*g = glide{Value: RoundUp(max(wish, g.Value+leastMove(g.Value)))}
	}
}

// lower is called once a step.
func (g *glide) lower(wish float64) {
	if wish > g.Value-leastMove(g.Value) {
		g.hold()
		return
	}
	g.Calm, g.Peak = g.Calm+1, max(g.Peak, wish)
	if g.Calm >= CalmSteps {
		*g = glide{Value: min(g.Value, RoundUp(max(g.Peak, g.Value-max(mostFall*g.Value, leastChange))))}
	}
}

func (g *glide) hold() { g.Calm, g.Peak = 0, 0 }
