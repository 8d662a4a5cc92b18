// Package measure scores forecasts and scaling decisions after the fact.
package measure

import (
	"encoding/json"
	"strconv"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Figure is a measure that some inputs leave undefined, such as R² of a
// constant series. It is then NaN or infinite, and null in JSON.
type Figure float64

// Defined reports whether the figure is a number.
func (f Figure) Defined() bool { return series.Present(float64(f)) }

// Fixed returns the figure with so many decimals, or a dash if it is undefined.
func (f Figure) Fixed(decimals int) string {
	if !f.Defined() {
		return "-"
	}
	return strconv.FormatFloat(float64(f), 'f', decimals, 64)
}

// MarshalJSON implements json.Marshaler.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// Round returns v to so many significant digits.
func Round(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return rounded
}
