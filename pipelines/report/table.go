package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// table is shown the same in a terminal and on a page.
type table struct {
	Title   string
	Columns []string
	Rows    [][]string // the first cell names the row
	Notes   []string
	Marked  string // the name of the row that is being judged
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t table) write(w io.Writer) {
	fmt.Fprintln(w)
	aligned := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(aligned, strings.Join(t.Columns, "\t"))
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	_ = aligned.Flush() // w keeps the error for its own Flush
	writeLines(w, t.Notes...)
}

func writeLines(w io.Writer, lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(w, printable(line))
	}
}

// printable keeps a name from moving a terminal's cursor.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
