package features

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/series"
)

var grid = series.Grid{Start: time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC), Step: 10 * time.Minute}

func track(steps int, load func(i int) float64) *Tracker {
	t := NewTracker(grid.Step, time.UTC, 3, time.Hour)
	for i := range steps {
		t.Observe(grid.Time(i), load(i))
	}
	return t
}

func TestUsualChangeIsThatOfDaysLikeToday(t *testing.T) {
	const day = 144
	usualChange := func(today float64) float64 {
		var m Moves
		ahead := track(3*day+54, func(i int) float64 {
			switch {
			case i >= 3*day:
				return today
			case i%day == 55:
				return 150
			}
			return 100
		}).Ahead(2)
		ahead.Moves(&m)
		return m[slices.Index(MoveNames[:], "usual change")]
	}
	if got := usualChange(100); math.Abs(got-50) > 0.1 {
		t.Errorf("on a usual day the change is %v, want 50", got)
	}
	if got := usualChange(5); got > 2 {
		t.Errorf("on a far quieter day the change is %v, want next to none", got)
	}
}

func TestFeaturesAreFiniteAndFollowTheUnit(t *testing.T) {
	for seed := range uint64(30) {
		rows := func(unit float64) (m Moves, r Risks) {
			random := rand.New(rand.NewPCG(seed, 0))
			ahead := track(20+random.IntN(1500), func(i int) float64 {
				if i > 1 && random.IntN(5) == 0 {
					return series.Missing()
				}
				return unit * (1 + random.ExpFloat64())
			}).Ahead(3)
			ahead.Moves(&m)
			ahead.Risks(&r, unit, unit)
			floats.Scale(1/unit, m[:])
			floats.Scale(1/unit, r[:])
			return m, r
		}
		m, r := rows(1)
		bigM, bigR := rows(1 << 30)
		if !floats.EqualApprox(m[:], bigM[:], 1e-6) || !floats.EqualApprox(r[:], bigR[:], 1e-6) || floats.Min(r[:]) < 0 {
			t.Fatalf("seed %d:\n%v\n%v\n%v\n%v", seed, m, bigM, r, bigR)
		}
	}
}
