package files

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/arrowguard"
	"github.com/foresail-dev/foresail/scorer/series"
)

// kind is what a column of Arrow or Parquet holds.
type kind int

const (
	otherKind kind = iota
	numberKind
	textKind
	instantKind
	wallKind // a time or a date without a zone
)

// typedColumn is a column of Arrow or Parquet. Only the field for its kind is filled.
type typedColumn struct {
	name    string
	kind    kind
	times   []int64
	numbers []float64
	text    *textColumn
	strings []string // of a text column whose name says that it holds times
}

func newTypedColumn(name string, k kind) *typedColumn {
	return &typedColumn{name: name, kind: k, text: newTextColumn(name)}
}

func (c *typedColumn) addText(text string, timeColumn string) {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(c.strings) > 0 || len(c.text.rows) == 0 && c.rank(timeColumn) > 0 {
		c.strings = append(c.strings, strings.Clone(text))
	}
	c.text.add(text)
}

func (c *typedColumn) addNull() {
	switch c.kind {
	case numberKind:
		c.numbers = append(c.numbers, series.Missing())
	case instantKind, wallKind:
		c.times = append(c.times, noTime)
	}
}

// rank says how likely the column is that of the times. Zero rules it out.
func (c *typedColumn) rank(timeColumn string) int {
	switch {
	case c.kind == otherKind || timeColumn != "" && !strings.EqualFold(c.name, timeColumn):
		return 0
	case c.kind == instantKind || c.kind == wallKind:
		return 3 + timeRank(c.name)
	case timeColumn != "":
		return 1
	case c.kind == numberKind && timeRank(c.name) == 1 && !slices.ContainsFunc(c.numbers, isEpoch):
		return 0 // such as response_time
	}
	return timeRank(c.name)
}

// arrowLimits leave room for the data both packed and unpacked.
var arrowLimits = arrowguard.Limits{Bytes: 2 * MaxBytes, Columns: MaxSeries, TooLarge: errTooManyBytes, TooManyColumns: errTooManySeries}

type typedReader func(data []byte, timeColumn string) ([]*typedColumn, error)

func decodeTyped(format string, read typedReader, data []byte, options Options) (*File, error) {
	columns, err := readGuarded(read, data, options.TimeColumn)
	switch {
	case errors.Is(err, errTooManyCells) || errors.Is(err, errTooManySeries):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("cannot be read as %s: %.200s", format, strings.Join(strings.Fields(err.Error()), " "))
	}
	var timeColumn *typedColumn
	best := 0
	for _, c := range columns {
		if rank := c.rank(options.TimeColumn); rank > best {
			timeColumn, best = c, rank
		}
	}
	if timeColumn == nil {
		return nil, fmt.Errorf("has no column of times among %s: name it with --time-column", listNames(columns))
	}
	file, t := &File{Format: format}, table{}
	for _, c := range columns {
		switch {
		case c == timeColumn:
		case c.kind == textKind:
			t.texts = append(t.texts, c.text)
		case c.kind == numberKind && len(columns) > 2 && (codeHeader.MatchString(c.name) || nameHeader.MatchString(c.name)):
			for _, v := range c.numbers {
				c.text.add(strconv.FormatFloat(v, 'f', -1, 64))
			}
			t.texts = append(t.texts, c.text)
		case c.kind == numberKind:
			s := headerScale(c.name)
			for i := range c.numbers {
				c.numbers[i] *= s.factor
			}
			t.numbers = append(t.numbers, &numberColumn{c.name, s.unit, c.numbers})
		default:
			file.notef("column %.80q is left out: it holds neither numbers nor text", c.name)
		}
	}
	if len(t.numbers) == 0 {
		return nil, fmt.Errorf("has no column of numbers among %s", listNames(columns))
	}
	if t.times, err = timeColumn.instants(options); err != nil {
		return nil, fmt.Errorf("column %.80q: %w", timeColumn.name, err)
	}
	return file, t.fill(file)
}

// readGuarded turns the panics by which Arrow reports a malformed file into errors.
func readGuarded(read typedReader, data []byte, timeColumn string) (columns []*typedColumn, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	if columns, err = read(data, timeColumn); err != nil {
		return nil, err
	}
	rows := -1
	for _, c := range columns {
		if n := len(c.times) + len(c.numbers) + len(c.text.rows); c.kind != otherKind {
			if rows >= 0 && n != rows {
				return nil, errors.New("its columns differ in length")
			}
			rows = n
		}
	}
	return columns, nil
}

func (c *typedColumn) instants(options Options) (times []int64, err error) {
	reader := timeReader{zone: options.Zone, order: options.DateOrder, findOrder: func() (DateOrder, bool) {
		for _, text := range c.strings {
			if d, ok := parseDate(text); ok && d.order != "" {
				return d.order, true
			}
		}
		return "", false
	}}
	times = append(c.times, slices.Repeat([]int64{noTime}, len(c.numbers)+len(c.strings))...)
	for i := 0; i < len(times) && err == nil; i++ {
		switch {
		case c.kind == wallKind && times[i] != noTime:
			times[i] = reader.fromWall(times[i])
		case c.kind == numberKind && series.Present(c.numbers[i]):
			times[i], err = reader.readNumber(c.numbers[i])
		case c.kind == textKind && !isMissing(c.strings[i]):
			times[i], err = reader.read(c.strings[i])
		}
	}
	return times, err
}

func listNames(columns []*typedColumn) string {
	const shown = 6
	var names []string
	for _, c := range columns[:min(len(columns), shown)] {
		names = append(names, fmt.Sprintf("%.40q", c.name))
	}
	if len(columns) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(columns)-shown))
	}
	return "[" + strings.Join(names, ", ") + "]"
}
