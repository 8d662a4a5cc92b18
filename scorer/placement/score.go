package placement

import "math"

// Strategy is what a profile aims at.
type Strategy string

// The strategies.
const (
	Spread Strategy = "Spread" // the least risk
	Pack   Strategy = "Pack"   // the fewest nodes within a bound on risk
)

// DefaultMaxRisk is the bound that Pack keeps to when given none.
const DefaultMaxRisk = 0.01

// Profile turns assessments into scores.
type Profile struct {
	Strategy Strategy
	MaxRisk  float64 // for Pack
}

// Merit orders nodes for one pod, highest first: by tier, then by points.
type Merit int64

// The tiers, far enough apart that no points bridge them.
const (
	tierOverflowing Merit = iota * tierWidth
	tierFitting
	tierWithinBound

	tierWidth = 10_000
)

const (
	// pointsPerDoubling is what a node loses when the pod costs twice as much there. It is
	// low enough for a user's preferred affinity to prevail, unless that is many times riskier.
	pointsPerDoubling = 5
	// negligibleCost keeps risks too small to matter from outvoting the scheduler's other preferences.
	negligibleCost = 1e-4

	topScore       = 100
	leastInTopTier = 60
	lowerTierScore = 10
)

// Merit returns a node's merit, which depends on no other node.
func (p Profile) Merit(a Assessment) Merit {
	tier, points := tierFitting, -pointsPerDoubling*math.Log2(max(a.Cost, 0)+negligibleCost)
	switch {
	case a.Overflows():
		tier = tierOverflowing
	case p.Strategy == Pack && a.Risk() <= p.MaxRisk && a.Growth <= 1:
		// The root sets a node with little on it well apart from an empty one. Of two alike, the larger is filled.
		tier, points = tierWithinBound, (topScore-leastInTopTier)*math.Sqrt(a.fullness)+2*math.Log2(a.power)
	}
	return tier + tierWidth/2 + Merit(math.Round(points))
}

// Score returns the score, from 0 to 100, of a node beside the best on offer.
func (m Merit) Score(best Merit) int64 {
	switch {
	case m/tierWidth == best/tierWidth:
		return max(leastInTopTier, topScore-int64(best-m))
	case m.Overflows():
		return 0
	}
	return lowerTierScore
}

// Overflows reports whether the merit is that of a node forecast to overflow.
func (m Merit) Overflows() bool { return m < tierFitting }
