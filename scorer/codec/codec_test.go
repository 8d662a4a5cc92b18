package codec

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestNumbersSurviveExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := []float64{0, 0.1, 1 << 53, math.SmallestNonzeroFloat64, math.MaxFloat64}
	for range 1000 {
		want = append(want, random.NormFloat64(), float64(random.Float32()), float64(random.IntN(5000)))
	}
	data, err := MarshalVersion(1, want)
	if err != nil {
		t.Fatal(err)
	}
	var got []float64
	if err := UnmarshalVersion(data, 1, &got); err != nil || !slices.Equal(got, want) {
		t.Fatalf("the numbers changed: %v", err)
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	data, err := MarshalVersion(2, struct{ Known, Unknown int }{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	var older struct{ Known int }
	if err := UnmarshalVersion(data, 1, &older); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("a later version: %v", err)
	}
	if err := UnmarshalVersion(data, 2, &older); err == nil {
		t.Error("an unknown field was dropped silently")
	}
}
