package files

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/foresail-dev/foresail/scorer/series"
)

// DecimalMark is what stands before a number's fraction. It is a flag's value.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

func (m *DecimalMark) String() string { return string(*m) }

// Type names the value in a command's help.
func (m *DecimalMark) Type() string { return "point|comma" }

// Set implements flag.Value.
func (m *DecimalMark) Set(text string) error {
	if *m = DecimalMark(text); *m != Point && *m != Comma {
		return errors.New("want point or comma")
	}
	return nil
}

var (
	numberForm = regexp.MustCompile(`^([-+]?)((?:\d|[.,]\d)(?:[\d.,]|[ ']\d)*)([eE][-+]?\d+)?(-?)\s*(.*)$`)
	// Groups of two are Indian lakhs.
	digitForms = map[DecimalMark]*regexp.Regexp{
		Point: regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([, ']\d{2,3})*[, ']\d{3})(\.\d*)?$`),
		Comma: regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?$`),
	}
	plainDigits = map[DecimalMark]*strings.Replacer{
		Point: strings.NewReplacer(",", "", " ", "", "'", ""),
		Comma: strings.NewReplacer(",", ".", ".", "", " ", "", "'", ""),
	}
	typography = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")
)

// isMissing reports whether a cell is one of the ways to write that there is no value.
func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "n.a.", "nan", "null", "nil", "none", "undefined", "no data", `\n`, "<na>",
		"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞",
		"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!":
		return true
	}
	return false
}

// numeral is a cell taken apart.
type numeral struct {
	negative                 bool
	digits, exponent, suffix string
	mark                     DecimalMark // the one that the digits show, if they do
	twoWays                  bool        // as in 1,234
}

func splitNumeral(cell string) (n numeral, ok bool) {
	if n, ok = splitPlainNumeral(cell); ok {
		return n, true
	}
	cell = typography.Replace(width.Narrow.String(cell))
	if inner, opened := strings.CutPrefix(cell, "("); opened && strings.HasSuffix(inner, ")") {
		cell = "-" + strings.TrimSuffix(inner, ")")
	}
	match := numberForm.FindStringSubmatch(cell)
	if match == nil {
		return n, false
	}
	n = numeral{negative: match[1] == "-" || match[4] == "-", digits: match[2], exponent: match[3], suffix: match[5]}
	point, comma := digitForms[Point].MatchString(n.digits), digitForms[Comma].MatchString(n.digits)
	switch {
	case point && comma && n.exponent == "":
		n.twoWays = strings.ContainsAny(n.digits, ".,")
	case point && comma && strings.Contains(n.digits, ","):
		n.mark = Comma
	case point:
		n.mark = Point
	case comma:
		n.mark = Comma
	}
	return n, point || comma
}

// splitPlainNumeral is the fast path, for digits with at most one mark, and perhaps a unit after a space.
func splitPlainNumeral(cell string) (n numeral, ok bool) {
	n.digits = cell
	mark := -1
	for i := 0; i < len(n.digits); i++ {
		switch c := cell[i]; {
		case c >= '0' && c <= '9':
		case (c == '.' || c == ',') && mark < 0 && i > 0 && i+1 < len(cell):
			mark = i
		case c == ' ' && i > 0 && i+1 < len(cell) && cell[i+1] >= 'A' && cell[i+1] <= 'z':
			n.digits, n.suffix = cell[:i], cell[i+1:]
		default:
			return n, false
		}
	}
	switch {
	case mark < 0:
	case mark <= 3 && len(n.digits)-mark == 4 && cell[0] != '0':
		n.twoWays = true
	case cell[mark] == '.':
		n.mark = Point
	default:
		n.mark = Comma
	}
	return n, cell != ""
}

func (n numeral) value(mark DecimalMark) (float64, error) {
	digits := n.digits
	if mark == Comma || mark == "" && strings.ContainsAny(digits, " '") {
		digits = plainDigits[Comma].Replace(digits)
	} else if mark == Point && strings.ContainsAny(digits, ", '") {
		digits = plainDigits[Point].Replace(digits)
	}
	v, err := strconv.ParseFloat(digits+n.exponent, 64)
	if n.negative {
		v = -v
	}
	return v, err
}

// isNumber reports whether a cell is a number, with or without a unit.
func isNumber(cell string) bool {
	n, ok := splitNumeral(cell)
	if ok {
		_, ok = cellScale(n.suffix)
	}
	return ok
}

// numberReader reads the cells of one column.
type numberReader struct {
	numberColumn
	bare    scale                       // of a cell without a unit
	mark    func() (DecimalMark, error) // of a number that reads two ways
	suffix  string                      // the last one seen
	scale   scale                       // of that suffix
	started bool
}

func newNumberReader(name string, mark func() (DecimalMark, error)) *numberReader {
	bare := headerScale(name)
	return &numberReader{numberColumn: numberColumn{name: name, unit: bare.unit}, bare: bare, scale: bare, mark: mark}
}

func (r *numberReader) add(cell string) error {
	v, err := r.read(cell)
	r.values = append(r.values, v)
	return err
}

func (r *numberReader) read(cell string) (float64, error) {
	n, ok := splitNumeral(cell)
	if !ok && isMissing(cell) {
		return series.Missing(), nil
	}
	if !ok || n.suffix != r.suffix && !r.changeSuffix(n.suffix) {
		return 0, fmt.Errorf("%.60q is not a number like the others in column %.60q", cell, r.name)
	}
	if r.started = true; n.twoWays {
		var err error
		if n.mark, err = r.mark(); err != nil {
			return 0, fmt.Errorf("%.60q %w", cell, err)
		}
	}
	v, err := n.value(n.mark)
	if err != nil {
		return 0, fmt.Errorf("%.60q is too large a number", cell)
	}
	return v * r.scale.factor, nil
}

// changeSuffix reports whether the column can hold a value with that suffix.
func (r *numberReader) changeSuffix(suffix string) bool {
	s, ok := cellScale(suffix)
	_, standard := scales[suffix]
	switch {
	case suffix == "":
		s = r.bare
	case !ok:
		return false
	case r.unit == "" && (standard || !r.started):
		r.unit = s.unit
	case s.unit != r.unit && s.unit != "":
		return false
	}
	r.suffix, r.scale = strings.Clone(suffix), s
	return true
}
