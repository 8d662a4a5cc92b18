// Package sheet writes CSV for programs and spreadsheets alike.
package sheet

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
)

// Writer writes rows. An error is kept, and returned by Flush.
type Writer struct{ csv *csv.Writer }

// NewWriter starts a sheet with a header.
func NewWriter(w io.Writer, header ...string) Writer {
	sheet := Writer{csv.NewWriter(w)}
	sheet.Row(header...)
	return sheet
}

// Row writes one row.
func (w Writer) Row(cells ...string) { _ = w.csv.Write(cells) }

// Flush ends the sheet.
func (w Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Text returns a cell that no spreadsheet takes for a formula.
func Text(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

// Time returns a cell in RFC 3339, in UTC.
func Time(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// Number returns a cell that reads back exactly, with no exponent.
func Number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
