package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/foresail-dev/foresail/scorer/measure"
)

// significant rounds v to so many digits, and writes no exponent.
func significant(v float64, digits int) string {
	return strconv.FormatFloat(measure.Round(v, digits), 'f', -1, 64)
}

// number keeps four digits, or every whole one.
func number(v float64) string {
	switch size := math.Abs(v); {
	case !measure.Figure(v).Defined():
		return "-"
	case size >= 1e15 || size > 0 && size < 1e-6:
		return strconv.FormatFloat(v, 'g', 4, 64)
	case size >= 1000:
		return humanize.Commaf(math.Round(v))
	}
	return significant(v, 4)
}

func count(n int) string { return humanize.Comma(int64(n)) }

// percent never shows a share that is not zero as zero, nor one that is not whole as whole.
func percent(share float64) string {
	switch {
	case share > 0 && share < 1e-6:
		return "<0.0001%"
	case share > 0.9999 && share < 1:
		return ">99.99%"
	case share > 0.9 && share < 1:
		return significant(100*share, 4) + "%"
	}
	return significant(100*share, 3) + "%"
}

func times(ratio measure.Figure) string {
	if !ratio.Defined() {
		return "-"
	}
	return significant(float64(ratio), 3) + "×"
}

func size(bytes float64) string {
	if bytes >= 1<<40 {
		return number(bytes/(1<<30)) + " GiB"
	}
	return number(math.Round(bytes/(1<<20)*10)/10) + " MiB"
}

func seconds(s float64) string {
	switch {
	case s >= 2*86400:
		return significant(s/86400, 3) + " days"
	case s >= 3600:
		return significant(s/3600, 3) + " h"
	case s >= 60:
		return significant(s/60, 3) + " min"
	case s >= 1 || s == 0:
		return significant(s, 3) + " s"
	case s >= 1e-3:
		return significant(s*1e3, 3) + " ms"
	}
	return significant(s*1e6, 3) + " µs"
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%s %ss", count(n), noun)
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
