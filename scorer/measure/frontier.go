package measure

import (
	"cmp"
	"math"
	"slices"
)

// Point is one setting of a policy: what it costs, and the harm that is left.
// Shortfall must be above zero.
type Point struct {
	Cost      float64 `json:"cost"`
	Shortfall float64 `json:"shortfall"`
}

// Frontier is the best that a family of settings can do, cheapest first.
type Frontier []Point

// NewFrontier returns the lower convex hull of points, with shortfall on a
// logarithmic scale. There must be at least one.
func NewFrontier(points []Point) Frontier {
	sorted := slices.SortedFunc(slices.Values(points), func(a, b Point) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Shortfall, b.Shortfall))
	})
	var hull Frontier
	for _, p := range sorted {
		if len(hull) > 0 && p.Shortfall >= hull[len(hull)-1].Shortfall {
			continue
		}
		for n := len(hull); n > 1 && slope(hull[n-2], hull[n-1]) >= slope(hull[n-2], p); n-- {
			hull = hull[:n-1]
		}
		hull = append(hull, p)
	}
	return hull
}

// ShortfallAt returns the shortfall at a cost, or that of the nearer end if the cost is outside the frontier.
func (f Frontier) ShortfallAt(cost float64) float64 {
	next := slices.IndexFunc(f, func(p Point) bool { return p.Cost > cost })
	switch next {
	case 0:
		return f[0].Shortfall
	case -1:
		return f[len(f)-1].Shortfall
	}
	from := f[next-1]
	return from.Shortfall * math.Exp(slope(from, f[next])*(cost-from.Cost))
}

// CostAt returns the least cost of a shortfall, or that of the nearer end if the shortfall is outside the frontier.
func (f Frontier) CostAt(shortfall float64) float64 {
	next := slices.IndexFunc(f, func(p Point) bool { return p.Shortfall < shortfall })
	switch next {
	case 0:
		return f[0].Cost
	case -1:
		return f[len(f)-1].Cost
	}
	from := f[next-1]
	return from.Cost + math.Log(shortfall/from.Shortfall)/slope(from, f[next])
}

func slope(a, b Point) float64 { return math.Log(b.Shortfall/a.Shortfall) / (b.Cost - a.Cost) }
