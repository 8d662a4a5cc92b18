package model

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestHorizonBandsLeaveNoneOut(t *testing.T) {
	for h := 1; h < 2000; h++ {
		if grown := HorizonBand(h+1) - HorizonBand(h); grown < 0 || grown > 1 || h <= 8 && HorizonBand(h) != h-1 {
			t.Fatalf("steps %d and %d are in bands %d and %d", h, h+1, HorizonBand(h), HorizonBand(h+1))
		}
	}
}

func TestSpreadBendsAtTheCeiling(t *testing.T) {
	if got := (Spread{Width: 10, Ceiling: 120}).Load(100, 7); got != 130 {
		t.Errorf("got %v, want 120 and a fifth of the other 50", got)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		s := Spread{Width: 1 + random.Float64(), Ceiling: float64(random.IntN(20))}
		mean, z := 10*random.Float64(), 5*random.NormFloat64()
		if got := s.Widths(mean, s.Load(mean, z)); math.Abs(got-z) > 1e-9 {
			t.Fatalf("%+v around %v: %v widths came back as %v", s, mean, z, got)
		}
	}
}
