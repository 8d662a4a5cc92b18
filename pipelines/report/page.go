package report

import (
	_ "embed" // the page's own files
	"fmt"
	"html/template"
	"io"

	"github.com/foresail-dev/foresail/pipelines/backtest"
	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/pipelines/replay"
)

var (
	//go:embed web/report.html
	pageHTML string
	//go:embed web/report.css
	pageCSS template.CSS
	//go:embed web/report.js
	pageJS template.JS
	//go:embed web/uplot/uPlot.min.css
	libraryCSS template.CSS
	//go:embed web/uplot/uPlot.iife.min.js
	libraryJS template.JS
	//go:embed web/uplot/LICENSE
	libraryLicence string
)

// page is what web/report.html shows.
type page struct {
	Kind, Title, Source string
	Verdicts            []Verdict
	Summary             []group // of all workloads together
	Notes               []string
	Sections            []section

	Styles  []template.CSS
	Scripts []template.JS
	Licence string
}

// section is one workload.
type section struct {
	Title       string
	Verdicts    []Verdict // shown if there are several sections
	Groups      []group
	Proposal    *convert.Proposal
	Assumptions []string
}

// group is charts that zoom together, and the tables that follow them.
type group struct {
	Title  string
	Views  []view
	Charts []chart
	Tables []table
}

func (p page) write(w io.Writer) error {
	p.Styles, p.Scripts, p.Licence = []template.CSS{libraryCSS, pageCSS}, []template.JS{libraryJS, pageJS}, libraryLicence
	layout, err := template.New("page").Funcs(template.FuncMap{"capital": capital}).Parse(pageHTML)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

func (p *page) add(s section) {
	if p.Sections = append(p.Sections, s); len(p.Sections) == 1 {
		p.Title = s.Title
	} else {
		p.Title = plural(len(p.Sections), "workload")
	}
}

// WriteHTML writes the report as one page.
func (r *Replay) WriteHTML(w io.Writer) error {
	p := page{Kind: "replay", Source: r.Source, Verdicts: r.Verdicts}
	if len(r.Workloads) > 1 {
		total := group{Title: "All workloads", Tables: append(r.totalTables(), r.fleetTables()...)}
		if m := r.Total.Memory; m != nil && m.Curves != nil {
			total.Charts = []chart{memoryTradeoff(m, r.options.Memory.Subject())}
		}
		p.Summary, p.Notes = []group{total}, r.fleetNotes()
	} else {
		p.Notes = r.Workloads[0].caveats()
	}
	for _, workload := range r.Workloads {
		if workload.Skipped == "" {
			p.add(r.section(workload))
		}
	}
	return p.write(w)
}

// caveats are the assumptions that belong right under the verdict.
func (w Workload) caveats() []string {
	if w.Replicas != nil {
		return replicaCaveats(w.Replicas)
	}
	return memoryCaveats(w.Memory)
}

func (r *Replay) section(w Workload) section {
	s := section{Title: w.Title(), Verdicts: w.Verdicts, Proposal: w.Proposal, Assumptions: w.assumptions()}
	outcome := group{Title: "Every policy"}
	var more []table
	if scaled, subject := w.Replicas, r.options.Replicas.Subject(); scaled != nil {
		charts, views := replicaCharts(scaled, subject, len(r.Workloads))
		s.Groups = append(s.Groups, group{Title: "Replicas", Views: views, Charts: charts})
		if scaled.Curves != nil {
			outcome.Charts = append(outcome.Charts, replicaTradeoff(scaled, subject))
		}
		outcome.Tables = append(outcome.Tables, replicaTable(replay.TotalReplicas([]*replay.Replicas{scaled}), subject))
		more = []table{elasticityTable(scaled, subject), qualityTable(scaled, subject)}
	}
	if sized, subject := w.Memory, r.options.Memory.Subject(); sized != nil {
		charts, views := memoryCharts(sized, subject, len(r.Workloads))
		s.Groups = append(s.Groups, group{Title: "Memory", Views: views, Charts: charts})
		if sized.Curves != nil {
			outcome.Charts = append(outcome.Charts, memoryTradeoff(sized, subject))
		}
		outcome.Tables = append(outcome.Tables, memoryTable(sized, subject))
	}
	outcome.Tables = append(outcome.Tables, more...)
	s.Groups = append(s.Groups, outcome)
	return s
}

// WriteHTML writes the report as one page.
func (b *Backtest) WriteHTML(w io.Writer) error {
	p := page{Kind: "backtest"}
	for _, c := range b.Workloads {
		s := section{Title: c.Workload, Groups: []group{{Title: "Models", Tables: []table{accuracyTable(c)}}}, Assumptions: []string{describeBacktest(c)}}
		if len(c.Results) > 0 {
			s.Groups = append(s.Groups, forecastGroups(c, len(b.Workloads))...)
		}
		p.add(s)
	}
	return p.write(w)
}

// shownModels is how many models' forecasts are drawn before any name is clicked.
const shownModels = 3

func forecastGroups(c backtest.Comparison, workloads int) []group {
	actual := c.Results[0].Actual
	t := newTimeline(actual, workloads)
	next := t.chart("One step ahead", "Each forecast was made from the past alone. Click a name to show or hide it.", 320, axis{})
	next.Lines = []line{{Label: "actual", Colour: "muted", Style: area, Y: t.thin(actual.Values)}}
	byStep := chart{
		Title: "Error by steps ahead", Caption: fmt.Sprintf("Lower is better. A step is %s.", seconds(actual.Step.Seconds())), Height: 320,
		X: axis{Label: "steps ahead", Whole: true, Min: 0.8, Max: float64(c.Results[0].Horizon) + 0.2}, Y: axis{Label: "RMSE"},
	}
	for i, r := range c.Results {
		colour := "ours"
		if i > 0 {
			colour = spareColour(i - 1)
		}
		next.Lines = append(next.Lines, line{Label: r.Model, Colour: colour, Style: plain, Hidden: i >= shownModels, Y: t.thin(r.Next)})
		errors := line{Label: r.Model, Colour: colour, Style: curve}
		for h, accuracy := range r.ByStep {
			errors.X, errors.Y = append(errors.X, float64(h+1)), append(errors.Y, float64(accuracy.RMSE))
		}
		byStep.Lines = append(byStep.Lines, errors)
	}
	return []group{
		{Title: "Error", Charts: []chart{byStep}},
		{Title: "Forecasts", Views: t.aroundPeak("Highest value", actual.Values), Charts: []chart{next}},
	}
}
