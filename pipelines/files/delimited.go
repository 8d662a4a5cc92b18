package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	summaryCell = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|summe|gesamt|average|avg|mean|min|max|count)\b`)
	errTwoWays  = errors.New("could hold a fraction or thousands: say which with --decimal point or --decimal comma")
)

// delimited reads CSV and its kin.
type delimited struct {
	layout
	text    []byte
	width   int
	times   timeReader
	numbers []*numberReader // by column; nil for a column of another kind
	texts   []*textColumn   // likewise
	table   table
	skipped []int // lines
}

func decodeDelimited(text []byte, options Options) (*File, error) {
	text, err := tidyLines(text)
	if err != nil {
		return nil, err
	}
	d := &delimited{text: text}
	if d.layout, err = findLayout(text, options.TimeColumn); err != nil {
		return nil, err
	}
	d.times = timeReader{zone: options.Zone, order: options.DateOrder, findOrder: d.findDateOrder}
	if err := d.chooseColumns(options.Decimal); err != nil {
		return nil, err
	}
	for r, err := range rows(text, d.separator) {
		if err != nil {
			return nil, err
		}
		if r.line >= d.firstLine {
			if err := d.add(r); err != nil {
				return nil, lineError{r.line, err}
			}
		}
	}
	file := &File{Format: "text separated by " + separatorNames[d.separator]}
	if len(d.skipped) > 0 {
		file.notef("rows without a time are left out: %d, the first at line %d", len(d.skipped), d.skipped[0])
	}
	if d.times.relative {
		file.notef("times are taken as seconds since the start of 1970")
	}
	return file, d.table.fill(file)
}

func (d *delimited) chooseColumns(given DecimalMark) error {
	if d.width = len(d.header.cells); d.width == 0 {
		d.width = len(slices.MaxFunc(d.sample, func(a, b row) int { return len(a.cells) - len(b.cells) }).cells)
	}
	d.width = max(d.width, d.time+1, d.clock+1)
	lines := bytes.Count(d.text, []byte("\n"))
	if lines > MaxCells/d.width {
		return errTooManyCells
	}
	mark := sync.OnceValues(func() (DecimalMark, error) {
		if given != "" {
			return given, nil
		}
		return d.findDecimalMark()
	})
	d.numbers, d.texts = make([]*numberReader, d.width), make([]*textColumn, d.width)
	d.table.times = make([]int64, 0, lines)
	numeric := d.findNumberColumns()
	for c := range d.width {
		name := d.name(c, d.width)
		isIndex := c < d.time && len(d.header.cells) > 0 && d.header.cell(c) == ""
		switch {
		case c == d.time || c == d.clock || isIndex:
		case numeric[c] && (d.width == 2 || !codeHeader.MatchString(name) && !nameHeader.MatchString(name)):
			d.numbers[c] = newNumberReader(name, mark)
			d.numbers[c].values = make([]float64, 0, lines)
			d.table.numbers = append(d.table.numbers, &d.numbers[c].numberColumn)
		default:
			d.texts[c] = newTextColumn(name)
			d.table.texts = append(d.table.texts, d.texts[c])
		}
	}
	if len(d.table.numbers) == 0 {
		return lineError{d.firstLine, errors.New("no column under the header holds numbers")}
	}
	return nil
}

// findNumberColumns lets the first rows vote. A column that is empty there, as
// a series that starts late is, goes by its first cell.
func (d *delimited) findNumberColumns() []bool {
	balance := make([]int, d.width)
	seen, unseen := make([]bool, d.width), d.width
	for r := range rows(d.text, d.separator) {
		sampled := r.line <= d.sample[len(d.sample)-1].line
		if !sampled && unseen == 0 {
			break
		}
		if r.line < d.firstLine || slices.Equal(r.cells, d.header.cells) {
			continue
		}
		for c, cell := range r.cells[:min(len(r.cells), d.width)] {
			if seen[c] && !sampled || isMissing(cell) {
				continue
			}
			if !seen[c] {
				seen[c], unseen = true, unseen-1
			}
			if balance[c]--; isNumber(cell) {
				balance[c] += 2
			}
		}
	}
	numeric := make([]bool, d.width)
	for c := range numeric {
		numeric[c] = balance[c] >= 0
	}
	return numeric
}

func (d *delimited) add(r row) error {
	cell := d.timeCell(r)
	t, err := d.times.read(cell)
	switch {
	case strings.HasPrefix(r.cells[0], "#") && (err != nil || d.time > 0):
		return nil
	case err == nil:
	case isRule(r) || slices.Equal(r.cells, d.header.cells):
		return nil
	case errors.Is(err, errNotTime) && (isMissing(cell) || summaryCell.MatchString(cell) || len(r.cells) == 1 && (cell[0] < '0' || cell[0] > '9')):
		d.skipped = append(d.skipped, r.line)
		return nil
	default:
		return err
	}
	if len(r.cells) > d.width {
		return fmt.Errorf("the row has %d cells, but the table has %d columns: quote a cell that holds %s", len(r.cells), d.width, separatorNames[d.separator])
	}
	d.table.times = append(d.table.times, t)
	for c := range d.width {
		if d.texts[c] != nil {
			d.texts[c].add(r.cell(c))
		} else if d.numbers[c] != nil {
			if err := d.numbers[c].add(r.cell(c)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *delimited) findDateOrder() (DateOrder, bool) {
	for r := range rows(d.text, d.separator) {
		if date, ok := parseDate(d.timeCell(r)); ok && r.line >= d.firstLine && date.order != "" {
			return date.order, true
		}
	}
	return "", false
}

// findDecimalMark looks for a number that reads only one way. Without one, it
// takes a point for the mark only where all that is known speaks for it.
func (d *delimited) findDecimalMark() (DecimalMark, error) {
	var points, commas bool
	whole, marked := make([]bool, d.width), make([]bool, d.width)
	for r := range rows(d.text, d.separator) {
		for c, cell := range r.cells[:min(len(r.cells), d.width)] {
			if d.numbers[c] == nil || r.line < d.firstLine {
				continue
			}
			switch n, ok := splitNumeral(cell); {
			case !ok:
			case n.mark != "":
				return n.mark, nil
			case n.twoWays:
				marked[c] = true
				points, commas = points || strings.Contains(n.digits, "."), commas || strings.Contains(n.digits, ",")
			case n.digits != "0":
				whole[c] = true
			}
		}
	}
	mixed := false // 987 beside 1.234
	for c := range whole {
		mixed = mixed || whole[c] && marked[c]
	}
	if points && !commas && !mixed && d.separator != ';' || commas && !points && mixed && d.separator == ',' {
		return Point, nil
	}
	return "", errTwoWays
}
