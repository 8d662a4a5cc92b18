package report

import (
	"math"
	"strconv"

	"github.com/foresail-dev/foresail/scorer/series"
)

// A page holds at most pagePoints on each line, over all workloads together: 90
// days of minutes fit whole. No workload gets fewer than leastPoints.
const (
	pagePoints  = 140_000
	leastPoints = 200
)

// chart is drawn by web/report.js from its JSON form.
type chart struct {
	Title   string `json:"-"`
	Caption string `json:"-"`

	// A time chart has Start and Step, in seconds. In any other, each line has its own X.
	Start  float64 `json:"start"`
	Step   float64 `json:"step"`
	X      axis    `json:"x"`
	Y      axis    `json:"y"`
	Height int     `json:"height"`
	Lines  []line  `json:"lines"`
}

type axis struct {
	Label string  `json:"label"`
	Unit  string  `json:"unit"` // follows each value
	Log   bool    `json:"log"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"` // zero fits the data
	Whole bool    `json:"whole"`
}

type line struct {
	Label  string `json:"label"`
	Colour string `json:"colour"` // a variable of web/report.css
	Style  style  `json:"style"`
	Hidden bool   `json:"hidden"` // until its label is clicked
	X      values `json:"x"`
	Y      values `json:"y"`
}

type style string

const (
	plain    style = "plain"
	dashed   style = "dashed"
	steps    style = "steps"
	faint    style = "faint"
	area     style = "area"
	bandLow  style = "bandLow" // comes just after its bandHigh
	bandHigh style = "bandHigh"
	dots     style = "dots"
	curve    style = "curve"
	named    style = "named" // one point, with its label beside it
)

// values are written with six digits, and as null where they are missing.
type values []float64

func (v values) MarshalJSON() ([]byte, error) {
	text := append(make([]byte, 0, 6*len(v)+2), '[')
	for i, value := range v {
		if i > 0 {
			text = append(text, ',')
		}
		if series.Present(value) {
			text = strconv.AppendFloat(text, value, 'g', 6, 64)
		} else {
			text = append(text, "null"...)
		}
	}
	return append(text, ']'), nil
}

// timeline puts a workload's steps on time charts, several to a point if there are too many.
type timeline struct {
	grid           series.Grid
	length, stride int
}

func newTimeline(s series.Series, workloads int) timeline {
	points := max(leastPoints, pagePoints/workloads)
	return timeline{s.Grid, len(s.Values), (len(s.Values) + points - 1) / points}
}

func (t timeline) chart(title, caption string, height int, y axis) chart {
	if t.stride > 1 {
		caption += " Each point is the highest of " + plural(t.stride, "step") + "."
	}
	return chart{Title: title, Caption: caption, Height: height, Y: y, Start: t.at(0), Step: float64(t.stride) * t.grid.Step.Seconds()}
}

func (t timeline) at(step int) float64 { return float64(t.grid.Time(step).UnixMilli()) / 1000 }

// thin keeps the highest value of each stride, so that no peak is lost.
func (t timeline) thin(all []float64) values {
	thinned := make(values, (len(all)+t.stride-1)/t.stride)
	for i, v := range all {
		if kept := &thinned[i/t.stride]; i%t.stride == 0 || math.IsNaN(*kept) || v > *kept {
			*kept = v
		}
	}
	return thinned
}

// view is a stretch of time that a button zooms to.
type view struct {
	Label    string
	From, To float64
}

// viewPoints is how many points a view shows on each side of its moment.
const viewPoints = 120

// aroundPeak returns a view of where all is highest, or none if nothing is above zero.
func (t timeline) aroundPeak(label string, all []float64) []view {
	at, highest := 0, 0.0
	for i, v := range all {
		if v > highest {
			at, highest = i, v
		}
	}
	if highest == 0 {
		return nil
	}
	reach := min(viewPoints*t.stride, max(2, t.length/4))
	return []view{{label, t.at(max(0, at-reach)), t.at(min(t.length-1, at+reach))}}
}

const spareColours = 8

// colourOf gives the judged policy and the baseline the same colours on every chart.
func colourOf(policy, subject, baseline string, position int) string {
	switch policy {
	case subject:
		return "ours"
	case baseline:
		return "theirs"
	}
	return spareColour(position)
}

func spareColour(position int) string { return "spare" + strconv.Itoa(position%spareColours) }
