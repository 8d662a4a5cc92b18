package files

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// plainMeasure names a measure that has no name.
	plainMeasure = "value"
	// noTime marks a row without a time, which is left out.
	noTime = math.MinInt64
)

var (
	exactTimeHeader = regexp.MustCompile(`(?i)^[\W_]*(time[ _]?stamp|time|date[ _/]?time|ts|ds|t)\s*([\[(].*)?$`)
	looseTimeHeader = regexp.MustCompile(`(?i)(^|[\W_])(time|date|epoch|unix|minute|hour|day|zeit|datum|fecha|heure)|_at$`)
	// nameHeader is a text column that says what is measured, even if no time repeats.
	nameHeader = regexp.MustCompile(`(?i)^_*(series|metric|signal|field|name|workload|deployment|service|app|job|namespace|pod|container|host|instance|node|vm)(_+|[ _]name)?$`)
	// codeHeader is a column whose numbers are names.
	codeHeader = regexp.MustCompile(`(?i)(^|[\W_])(id|code|status|index|table)$|^(#|row|no\.?|unnamed: 0|__index_level_0__)$`)
	// plainHeader says nothing about what is measured.
	plainHeader = regexp.MustCompile(`(?i)^_?(value|values|y)$`)
)

// timeRank says how much a header sounds like that of the time column.
func timeRank(header string) int {
	switch {
	case exactTimeHeader.MatchString(header):
		return 2
	case looseTimeHeader.MatchString(header):
		return 1
	}
	return 0
}

// table is what every format with rows and columns is read into.
type table struct {
	times   []int64 // Unix milliseconds, or noTime
	numbers []*numberColumn
	texts   []*textColumn
}

type numberColumn struct {
	name   string
	unit   Unit
	values []float64
}

// textColumn stores each distinct text once.
type textColumn struct {
	name  string
	rows  []int32 // indexes of texts
	texts []string
	index map[string]int32
}

func newTextColumn(name string) *textColumn {
	return &textColumn{name: name, index: map[string]int32{}}
}

func (c *textColumn) add(text string) {
	i, known := c.index[text]
	if !known && len(c.texts) <= MaxSeries { // with more it is free text, whose content is of no use
		text, i = strings.Clone(text), int32(len(c.texts))
		c.index[text], c.texts = i, append(c.texts, text)
	}
	c.rows = append(c.rows, i)
}

// separates reports whether the column tells apart rows of the same time, as a remark would not.
func (c *textColumn) separates(times []int64) bool {
	first, told := map[int64]int32{}, 0
	for row, t := range times {
		if text, seen := first[t]; !seen {
			first[t] = c.rows[row]
		} else if text != c.rows[row] {
			told++
		}
	}
	return told > len(times)/10 && len(c.texts) <= len(times)/2
}

// group is the rows that share their labels.
type group struct {
	labels []Label
	rows   int
}

// groups returns the groups in order of appearance, and the group of each row.
func (t *table) groups(file *File) ([]group, []int32, error) {
	groups, of := []group{{}}, make([]int32, len(t.times))
	for _, c := range t.texts {
		if !nameHeader.MatchString(c.name) && (len(c.texts) == 1 || !c.separates(t.times)) {
			file.notef("column %.80q is left out: it is not a measure, and tells no series apart", c.name)
			continue
		}
		var split []group
		index := map[[2]int32]int32{}
		for row, text := range c.rows {
			key := [2]int32{of[row], text}
			g, known := index[key]
			if !known {
				g, index[key] = int32(len(split)), int32(len(split))
				split = append(split, group{labels: append(slices.Clip(groups[key[0]].labels), Label{c.name, c.texts[text]})})
			}
			if of[row] = g; len(split) > MaxSeries {
				return nil, nil, errTooManySeries
			}
		}
		groups = split
	}
	for _, g := range of {
		groups[g].rows++
	}
	return groups, of, nil
}

// fill adds to file a series for each number column in each group.
func (t *table) fill(file *File) error {
	groups, of, err := t.groups(file)
	if err != nil {
		return err
	}
	if len(groups)*len(t.numbers) > MaxSeries {
		return errTooManySeries
	}
	for _, c := range t.numbers {
		all := make([]Series, len(groups))
		for g, group := range groups {
			all[g] = Series{seriesName(group.labels, c.name), c.name, group.labels, c.unit, make([]series.Sample, 0, group.rows)}
		}
		for row, v := range c.values {
			if s := &all[of[row]]; series.Present(v) && t.times[row] != noTime {
				s.Samples = append(s.Samples, series.Sample{UnixMilli: t.times[row], Value: v})
			}
		}
		file.Series = append(file.Series, all...)
	}
	return nil
}

func seriesName(labels []Label, measure string) string {
	var parts []string
	for _, label := range labels {
		if label.Value != "" {
			parts = append(parts, label.Value)
		}
	}
	if len(parts) == 0 || !plainHeader.MatchString(measure) {
		parts = append(parts, measure)
	}
	return strings.Join(parts, " ")
}
