package files

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	firstMilli  = -62135596800000 // the year 1
	endMilli    = 253402300800000 // the year 10000
	milliPerDay = 86_400_000

	// Spreadsheets count days from 1899. These are the years 1954 to 2119.
	firstSerial, endSerial, unixSerial = 20_000, 80_000, 25_569
	// firstEpoch is 1973 in seconds. Each finer unit starts a thousand times higher.
	firstEpoch = 1e8
)

var errNotTime = errors.New("is not a date and time; write it as in 2026-03-12T23:00:00Z")

// timeReader reads the cells of the time column, in the order of the file.
type timeReader struct {
	zone      *time.Location
	order     DateOrder                // given, or shown by an earlier cell
	findOrder func() (DateOrder, bool) // looks through the whole column
	relative  bool                     // numbers are seconds from the start of the recording

	started      bool
	last, stride int64
}

func (r *timeReader) read(cell string) (int64, error) {
	if r.relative || !isCompactDate(cell) {
		if v, ok := plainNumber(cell); ok {
			// A spreadsheet shows 1773356400000 as 1.77336E+12, and saves what it shows.
			if mantissa := strings.IndexAny(cell, "eE"); mantissa >= 0 && mantissa < 9 && strings.Contains(cell, "E+") {
				return 0, fmt.Errorf("%.60q is a time that has lost its last digits: format the column as a whole number and save it again", cell)
			}
			return r.readNumber(v)
		}
	}
	d, ok := parseDate(cell)
	if !ok {
		return 0, fmt.Errorf("%.60q %w", cell, errNotTime)
	}
	if err := r.settleOrder(&d); err != nil {
		return 0, fmt.Errorf("%.60q %w", cell, err)
	}
	if d.hasOffset {
		return r.follow(d.wall() - int64(d.offset)*1000), nil
	}
	t := r.fromWall(d.wall())
	if d.zoneName != "" && (r.zone == nil || time.UnixMilli(t).In(r.zone).Format("MST") != d.zoneName) {
		return 0, fmt.Errorf("%.60q is in the zone %s: give its full name, as in --time-zone Europe/Berlin", cell, d.zoneName)
	}
	return t, nil
}

// isCompactDate tells 202603122300 from an epoch, which at that length would be in the 1970s.
func isCompactDate(cell string) bool {
	return (len(cell) == 8 || len(cell) == 12 || len(cell) == 14) && compactForm.MatchString(cell)
}

func plainNumber(cell string) (float64, bool) {
	if len(cell) > 4 && cell[4] == '-' || strings.IndexByte(cell, '/') >= 0 || strings.IndexByte(cell, ':') >= 0 {
		return 0, false // spares dates the cost of an error
	}
	if v, err := strconv.ParseFloat(cell, 64); err == nil {
		return v, v >= 0 && !math.IsInf(v, 0)
	}
	n, ok := splitNumeral(cell)
	if !ok || n.suffix != "" || n.negative {
		return 0, false
	}
	v, err := n.value(n.mark)
	return v, err == nil
}

// readNumber tells the unit by the size, whatever the header says: Bitbrains' "ms" holds seconds.
func (r *timeReader) readNumber(v float64) (int64, error) {
	r.relative = r.relative || !r.started && v >= 0 && v < firstSerial
	switch {
	case r.relative && v >= firstEpoch:
	case r.relative:
		return r.follow(int64(math.Round(v * 1000))), nil
	case v >= firstSerial && v < endSerial:
		return r.fromWall(int64(math.Round((v-unixSerial)*86400)) * 1000), nil
	case v >= firstEpoch:
		for _, perMilli := range [...]float64{1e-3, 1, 1e3, 1e6} {
			if milli := v / perMilli; milli < firstEpoch*1e6 {
				return r.follow(int64(math.Round(milli))), nil
			}
		}
	}
	return 0, fmt.Errorf("%s is not a time like the others: use Unix time or a date", strconv.FormatFloat(v, 'g', 19, 64))
}

func (r *timeReader) settleOrder(d *date) error {
	if r.order == "" && d.twoWays {
		var found bool
		if r.order, found = r.findOrder(); !found {
			return fmt.Errorf("could be in %s or %s: say which with --date-order %s or --date-order %s",
				time.Month(d.month), time.Month(d.day), DayFirst, MonthFirst)
		}
	}
	switch {
	case d.twoWays && r.order == MonthFirst:
		d.day, d.month = d.month, d.day
	case d.order == "":
	case r.order == "":
		r.order = d.order
	case r.order != d.order:
		return fmt.Errorf("is %s, but the file's dates are read %s (--date-order)", d.order, r.order)
	}
	return nil
}

// fromWall places a time without a zone. One that happens twice, as clocks go
// back, is the one that continues the rows before it.
func (r *timeReader) fromWall(wall int64) int64 {
	if r.zone == nil || r.zone == time.UTC {
		return r.follow(wall)
	}
	offset := func(t int64) int64 {
		_, seconds := time.UnixMilli(t).In(r.zone).Zone()
		return int64(seconds) * 1000
	}
	t, other := wall-offset(wall-milliPerDay), wall-offset(wall+milliPerDay)
	distance := func(t int64) int64 { return max(t-r.last-r.stride, r.last+r.stride-t) }
	if t != other && other+offset(other) == wall && (t+offset(t) != wall || r.started && distance(other) < distance(t)) {
		t = other
	}
	return r.follow(t)
}

func (r *timeReader) follow(t int64) int64 {
	if r.started {
		r.stride = t - r.last
	}
	r.started, r.last = true, t
	return t
}

// isTime reports whether a cell could be a time even under a header that does not say so.
func isTime(cell string) bool {
	if _, ok := parseDate(cell); ok {
		return true
	}
	v, ok := plainNumber(cell)
	return ok && isEpoch(v)
}

// isEpoch reports whether v is Unix time, in any unit, of the years 1989 to 2099.
func isEpoch(v float64) bool {
	for v >= firstEpoch*1000 && v < 1e19 {
		v /= 1000
	}
	return v >= 6e8 && v < 4.1e9
}
