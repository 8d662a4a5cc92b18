package portable

import (
	"cmp"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/foresail-dev/foresail/scorer/codec"
)

// The record in testdata was trained on arm64 and must never be rewritten: it
// stands for the models in users' buckets. make test-arm64 names a fresh one.
func TestModelsFromElsewhereForecastTheSame(t *testing.T) {
	data, err := os.ReadFile(cmp.Or(os.Getenv("FORESAIL_RECORD"), "testdata/arm64.cbor"))
	var r Record
	if err == nil {
		err = codec.Unmarshal(data, &r)
	}
	if err != nil || len(r.Models) == 0 {
		t.Fatalf("no models: %v", err)
	}
	for _, e := range r.Models {
		if err := e.Model.Validate(r.Shape()); err != nil {
			t.Fatal(err)
		}
		share := floats.Distance(r.Forecasts(e.Model), e.Forecasts, math.Inf(1)) / floats.Max(e.Forecasts)
		if t.Logf("%s differs by %.2g of its largest forecast", e.Name, share); !(share < 1e-4) {
			t.Fail()
		}
	}
}
