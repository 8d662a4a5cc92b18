package files

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// DateOrder says how to read 12/03/2026. It is a flag's value.
type DateOrder string

// The orders of a date.
const (
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
)

func (o *DateOrder) String() string { return string(*o) }

// Type names the value in a command's help.
func (o *DateOrder) Type() string { return "day-first|month-first" }

// Set implements flag.Value.
func (o *DateOrder) Set(text string) error {
	if *o = DateOrder(text); *o != DayFirst && *o != MonthFirst {
		return errors.New("want day-first or month-first")
	}
	return nil
}

// date is a date and time as written.
type date struct {
	year, month, day            int
	hour, minute, second, milli int
	offset                      int // seconds east of UTC
	hasOffset                   bool
	zoneName                    string    // an abbreviation other than UTC
	order                       DateOrder // the one that the text shows, if the year is last
	twoWays                     bool      // month and day may be the other way round
}

const clockPattern = `(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?(?: ?([ap])\.?m\.?)?`

var (
	clockForm   = regexp.MustCompile(`(?i)^\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?$`)
	compactForm = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T _]?(\d\d)(\d\d)(\d\d)?(Z|[-+]\d{4})?)?$`)
	dateForm    = regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?` +
		`(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ] ?(\d{1,4})` +
		`(?:(?:t|_|:|,? +(?:@ |at )?)` + clockPattern + `)?` +
		` ?(?:(?:utc|gmt)?([-+])(\d\d?):?(\d\d)?)? ?\(?([a-z]{1,5})?\)?$`)
)

func parseDate(cell string) (date, bool) {
	if d, ok := parseNumericDate(cell); ok {
		return d, true
	}
	if len(cell) > 80 {
		return date{}, false
	}
	if m := compactForm.FindStringSubmatch(cell); m != nil {
		if cell = m[1] + "-" + m[2] + "-" + m[3]; m[4] != "" {
			cell += " " + m[4] + ":" + m[5] + strings.TrimSuffix(":"+m[6], ":") + m[7]
		}
	}
	m := dateForm.FindStringSubmatch(strings.ToLower(typography.Replace(width.Narrow.String(cell))))
	if m == nil {
		return date{}, false
	}
	d := date{hour: atoi(m[5]), minute: atoi(m[6]), second: atoi(m[7]), milli: atoi((m[8] + "000")[:3])}
	if m[9] != "" {
		d.setHalf(m[9] == "p")
	}
	switch name := m[13]; {
	case m[10] != "":
		d.offset, d.hasOffset = atoi(m[10]+"1")*(atoi(m[11])*3600+atoi(m[12])*60), true
	case name == "z" || name == "utc" || name == "gmt":
		d.hasOffset = true
	default:
		d.zoneName = strings.ToUpper(name)
	}
	ok := d.setDay(m[1], m[3], m[4], m[2][0])
	return d, ok
}

// parseNumericDate is the fast path: three numbers, a clock, and perhaps Z or an offset.
func parseNumericDate(cell string) (d date, ok bool) {
	s := scanner{rest: cell}
	first, separator := s.digits(), s.take("-/.")
	second, again := s.digits(), s.take("-/.")
	third := s.digits()
	if separator == 0 || again != separator || s.take("T ") == 0 {
		return d, false
	}
	if d.hour = s.pair(); s.take(":") == 0 {
		return d, false
	}
	if d.minute = s.pair(); s.take(":") != 0 {
		if d.second = s.pair(); s.take(".") != 0 {
			d.milli = atoi((s.digits() + "000")[:3])
		}
	}
	if s.rest == " AM" || s.rest == " PM" {
		d.setHalf(s.rest == " PM")
		s.rest = ""
	}
	if sign := s.take("Z+-"); sign != 0 {
		if d.hasOffset = true; sign != 'Z' {
			d.offset = 3600 * s.pair()
			s.take(":")
			d.offset += 60 * s.pair()
		}
		if sign == '-' {
			d.offset = -d.offset
		}
	}
	ok = s.rest == "" && !s.failed && d.setDay(first, second, third, separator)
	return d, ok
}

func (d *date) setHalf(afternoon bool) {
	switch {
	case afternoon && d.hour < 12:
		d.hour += 12
	case !afternoon && d.hour == 12:
		d.hour = 0
	}
}

// setDay takes the three parts of a date, and reports whether the whole is valid.
func (d *date) setDay(first, second, third string, separator byte) bool {
	if first == "" || second == "" || third == "" || len(first) > 9 || len(second) > 9 || len(third) > 4 {
		return false
	}
	year := third
	switch {
	case first[0] > '9':
		d.month, d.day = monthNumber(first), atoi(second)
	case len(first) == 4:
		year, d.month, d.day = first, monthNumber(second), atoi(third)
	case second[0] > '9':
		d.month, d.day = monthNumber(second), atoi(first)
	default:
		d.day, d.month = atoi(first), atoi(second)
		switch {
		case d.month > 12:
			d.day, d.month, d.order = d.month, d.day, MonthFirst
		case d.day > 12:
			d.order = DayFirst
		default:
			d.twoWays = d.day != d.month && separator != '.' // with dots the day is always first
		}
	}
	if d.year = atoi(year); len(year) == 2 {
		d.year = 1969 + (d.year+31)%100
	} else if len(year) != 4 {
		return false
	}
	return d.month >= 1 && d.month <= 12 && d.day >= 1 && d.minute < 60 && d.second <= 60 &&
		(d.hour < 24 || d.hour == 24 && d.minute+d.second == 0) &&
		(d.day <= 28 || d.day <= time.Date(d.year, time.Month(d.month+1), 0, 0, 0, 0, 0, time.UTC).Day())
}

// wall returns the Unix milliseconds that the date would be in UTC.
func (d date) wall() int64 {
	return time.Date(d.year, time.Month(d.month), d.day, d.hour, d.minute, d.second, 0, time.UTC).UnixMilli() + int64(d.milli)
}

func monthNumber(text string) int {
	if text[0] <= '9' {
		return atoi(text)
	}
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); len(text) <= len(name) && strings.EqualFold(name[:len(text)], text) {
			return int(month)
		}
	}
	return 0
}

// atoi returns zero for a part that is absent.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) digits() (digits string) {
	n := 0
	for n < len(s.rest) && s.rest[n] >= '0' && s.rest[n] <= '9' {
		n++
	}
	digits, s.rest = s.rest[:n], s.rest[n:]
	return digits
}

func (s *scanner) pair() int {
	digits := s.digits()
	s.failed = s.failed || len(digits) == 0 || len(digits) > 2
	return atoi(digits)
}

// take returns the next byte if it is among the choices, and otherwise zero.
func (s *scanner) take(choices string) (c byte) {
	if s.rest != "" && strings.IndexByte(choices, s.rest[0]) >= 0 {
		c, s.rest = s.rest[0], s.rest[1:]
	}
	return c
}
