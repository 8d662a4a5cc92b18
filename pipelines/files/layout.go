package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The layout is judged from the start of a file.
const (
	sampleRows  = 100
	sampleCells = 4 * MaxSeries
)

var separatorNames = map[rune]string{',': "commas", ';': "semicolons", '\t': "tabs", '|': "bars", ' ': "spaces"}

var (
	separatorLine = regexp.MustCompile(`^"?sep=([,;|\t])`)
	unitCell      = regexp.MustCompile(`^([\[(].*[\])]|\pL+/\pL+)$`)
)

// layout says where the data are in delimited text.
type layout struct {
	separator   rune
	header      row // without cells if there is none
	time, clock int // columns; clock is -1 unless the time of day has its own
	firstLine   int
	sample      []row // the first rows of data
}

// findLayout takes the separator under which most rows have a time and a number.
func findLayout(text []byte, timeColumn string) (layout, error) {
	separators := []rune{'\t', ';', ',', '|', ' '}
	if match := separatorLine.FindSubmatch(text[:min(len(text), 8)]); match != nil {
		separators = []rune{rune(match[1][0])}
	}
	var best layout
	for _, separator := range separators {
		if separator == ' ' && len(best.sample) > 0 || !bytes.ContainsRune(text[:min(len(text), MaxLine)], separator) {
			continue
		}
		head, err := firstRows(text, separator)
		if err != nil {
			return layout{}, err
		}
		if l := layoutOf(head, timeColumn); len(l.sample) > len(best.sample) {
			best, best.separator = l, separator
		}
	}
	switch {
	case len(best.sample) > 0:
		return best, nil
	case timeColumn != "":
		return best, fmt.Errorf("has no column %q of times beside a column of numbers", timeColumn)
	case bytes.Count(bytes.TrimSpace(text), []byte("\n")) == 0:
		return best, errNoSamples
	}
	return best, errors.New("has no column of times beside a column of numbers; rows should read like 2026-03-12T23:00:00Z,420.5")
}

func firstRows(text []byte, separator rune) (head []row, _ error) {
	cells := 0
	for r, err := range rows(text, separator) {
		if err != nil && len(head) < 2 {
			return nil, err
		}
		if err != nil || len(head) == sampleRows || cells > sampleCells {
			break // an error comes up again if this separator is chosen
		}
		if len(r.cells) > MaxSeries && separator != ' ' {
			return nil, lineError{r.line, errTooManySeries}
		}
		head, cells = append(head, row{r.line, slices.Clone(r.cells)}), cells+len(r.cells)
	}
	return head, nil
}

// layoutOf tries each column as that of the times. A header that says so counts most, then dates, then being first.
func layoutOf(head []row, timeColumn string) layout {
	var best layout
	bestScore, columns := 0, 0
	for _, r := range head {
		columns = max(columns, len(r.cells))
	}
	for c := range columns {
		named := slices.IndexFunc(head, func(r row) bool {
			if timeColumn != "" {
				return strings.EqualFold(r.cell(c), timeColumn)
			}
			return len(r.cells) > 1 && timeRank(r.cell(c)) > 0
		})
		// Only the first columns are searched for times that no header names.
		if named < 0 && (timeColumn != "" || c > 16) {
			continue
		}
		l := withTimesIn(head, c, isTime)
		score := 2
		if len(l.sample) == 0 && named >= 0 {
			l, score = withTimesIn(head[named:], c, func(cell string) bool { _, ok := plainNumber(cell); return ok }), 0
		}
		if len(l.sample) == 0 {
			continue
		}
		if _, isDate := parseDate(l.sample[0].cell(c)); isDate {
			score += 2
		}
		score += 1 + timeRank(l.header.cell(c))
		if l.varies() {
			score += 8
		}
		if score > bestScore && 2*len(l.sample) > len(best.sample) || len(l.sample) > 2*len(best.sample) {
			best, bestScore = l, score
		}
	}
	return best
}

func (l layout) varies() bool {
	return slices.ContainsFunc(l.sample, func(r row) bool { return l.timeCell(r) != l.timeCell(l.sample[0]) })
}

func (l layout) timeCell(r row) string {
	if l.clock >= 0 && r.cell(l.clock) != "" {
		return r.cell(l.time) + " " + r.cell(l.clock)
	}
	return r.cell(l.time)
}

func withTimesIn(head []row, column int, isTime func(string) bool) layout {
	l := layout{time: column, clock: -1}
	first, numbers := 0, false
	for i, r := range head {
		if !isTime(r.cell(column)) {
			continue
		}
		// A line such as "Exported,2026-03-14" above the header is not the first row.
		if !numbers && len(l.sample) > 0 && i > first+len(l.sample) {
			l.sample = nil
		}
		if len(l.sample) == 0 {
			first = i
		}
		l.sample, numbers = append(l.sample, r), numbers || hasNumber(r, column)
	}
	if !numbers {
		return layout{}
	}
	if clockForm.MatchString(l.sample[0].cell(column + 1)) {
		l.clock = column + 1
	}
	// Rows whose time is mistyped or absent are data, not headers.
	for first > 1 && hasNumber(head[first-1], column) && timeRank(head[first-1].cell(column)) == 0 && len(head[first-2].cells) > 1 {
		first--
	}
	l.firstLine, l.header = head[first].line, headerAbove(head[:first], column)
	return l
}

func hasNumber(r row, except int) bool {
	for c, cell := range r.cells {
		if c != except && isNumber(cell) {
			return true
		}
	}
	return false
}

// headerAbove returns the last row with several cells, or the one before if that holds only units.
func headerAbove(above []row, timeColumn int) row {
	above = slices.DeleteFunc(slices.Clone(above), func(r row) bool { return len(r.cells) < 2 || isRule(r) })
	if len(above) == 0 {
		return row{}
	}
	last := above[len(above)-1]
	if len(above) == 1 || timeRank(last.cell(timeColumn)) == 2 {
		return last
	}
	names := above[len(above)-2]
	isUnit := func(cell string) bool {
		_, known := scales[cell]
		return cell != "" && known || unitCell.MatchString(cell)
	}
	if len(names.cells) < len(last.cells) || timeRank(names.cell(timeColumn)) == 0 && !slices.ContainsFunc(last.cells, isUnit) {
		return last
	}
	joined := row{names.line, slices.Clone(names.cells)}
	for c, unit := range last.cells {
		if unit != "" && c != timeColumn {
			joined.cells[c] = strings.TrimSpace(names.cells[c] + " [" + strings.Trim(unit, "[]()") + "]")
		}
	}
	return joined
}

// isRule reports whether a row is a line drawn across the table.
func isRule(r row) bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool { return strings.Trim(cell, "-=_*+: ") != "" })
}

// name returns a column's header, or makes one up.
func (l layout) name(column, columns int) string {
	if columns == 2 || columns == 3 && l.clock >= 0 {
		return cmp.Or(l.header.cell(column), plainMeasure)
	}
	return cmp.Or(l.header.cell(column), fmt.Sprintf("column %d", column+1))
}
