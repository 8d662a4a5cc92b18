package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/series"
)

const mebibyte = 1 << 20

// replicaCharts returns the load, the replicas and what went unserved, which zoom together.
func replicaCharts(r *replay.Replicas, subject string, workloads int) ([]chart, []view) {
	t := newTimeline(r.Load, workloads)
	needed := series.Gaps(t.length)
	for i, load := range r.Load.Values {
		if series.Present(load) {
			needed[i] = load / r.Capacity
		}
	}
	ready := t.chart("Ready replicas", "Where the grey need rises above a policy's line, load goes unserved. Click a name to show or hide it.", 260, axis{Whole: true})
	ready.Lines = []line{{Label: "needed", Colour: "muted", Style: area, Y: t.thin(needed)}}
	lost := t.chart("Unserved load", "Load above the capacity of the ready replicas.", 150, axis{})
	views := t.aroundPeak("Highest load", r.Load.Values)

	for i, run := range drawOrder(r.Runs, func(run replay.ReplicaRun) string { return run.Policy }, subject, r.Baseline) {
		counts, unserved := series.Gaps(t.length), series.Gaps(t.length)
		w := r.Workload
		w.Sizes = run.Sizes
		for step, count := range w.Served(r.Load.Values, run.Asked) {
			counts[step] = float64(count) * w.Size(step)
			unserved[step] = max(0, r.Load.Values[step]-counts[step]*r.Capacity)
		}
		judged, colour := run.Policy == subject || run.Policy == r.Baseline, colourOf(run.Policy, subject, r.Baseline, i)
		ready.Lines = append(ready.Lines, line{Label: run.Policy, Colour: colour, Style: steps, Hidden: !judged, Y: t.thin(counts)})
		if judged {
			lost.Lines = append(lost.Lines, line{Label: run.Policy, Colour: colour, Style: area, Y: t.thin(unserved)})
			views = append(views, t.aroundPeak("Worst moment of "+run.Policy, unserved)...)
		}
	}
	return []chart{loadChart(r, t), ready, lost}, views
}

// drawOrder puts the baseline and then the subject last, so that they are drawn on top.
func drawOrder[Run any](runs []Run, policy func(Run) string, subject, baseline string) []Run {
	layer := func(run Run) int { return slices.Index([]string{baseline, subject}, policy(run)) }
	return slices.SortedStableFunc(slices.Values(runs), func(a, b Run) int { return layer(a) - layer(b) })
}

func loadChart(r *replay.Replicas, t timeline) chart {
	load := line{Label: "load", Colour: "ink", Style: plain, Y: t.thin(r.Load.Values)}
	band := r.Band
	if band == nil {
		c := t.chart("Load", "", 240, axis{})
		c.Lines = []line{load}
		return c
	}
	ahead := seconds(float64(band.Lead) * r.StepSeconds)
	c := t.chart("Load and forecast", fmt.Sprintf("Each forecast was made %s earlier, from the past alone.", ahead), 240, axis{})
	c.Lines = []line{
		{Label: "forecast " + percent(band.Level) + " quantile", Colour: "ours", Style: bandHigh, Y: t.thin(band.High)},
		{Label: percent(1-band.Level) + " quantile", Colour: "ours", Style: bandLow, Y: t.thin(band.Low)},
		{Label: "mean", Colour: "ours", Style: plain, Y: t.thin(band.Mean)},
		load,
	}
	return c
}

func memoryCharts(m *replay.Memory, subject string, workloads int) ([]chart, []view) {
	t := newTimeline(m.Used, workloads)
	inMebibytes := func(bytes []float64) values {
		thinned := t.thin(bytes)
		for i := range thinned {
			thinned[i] /= mebibyte
		}
		return thinned
	}
	c := t.chart("Memory and limits", "A dot is a kill: the pod needed more than the limit in force. Click a name to show or hide it.", 300, axis{Unit: " MiB"})
	c.Lines = []line{{Label: "used", Colour: "muted", Style: area, Y: inMebibytes(m.Used.Values)}}
	views := t.aroundPeak("Highest use", m.Used.Values)

	for i, run := range drawOrder(m.Runs, func(run replay.MemoryRun) string { return run.Policy }, subject, m.Baseline) {
		judged, colour := run.Policy == subject || run.Policy == m.Baseline, colourOf(run.Policy, subject, m.Baseline, i)
		limits := inForce(run.Limit)
		c.Lines = append(c.Lines, line{Label: run.Policy, Colour: colour, Style: steps, Hidden: !judged, Y: inMebibytes(limits)})
		if run.Policy == subject && run.MeanRequest != run.MeanLimit {
			c.Lines = append(c.Lines, line{Label: run.Policy + " request", Colour: colour, Style: faint, Y: inMebibytes(inForce(run.Request))})
		}
		if judged && run.Kills > 0 {
			kills := series.Gaps(t.length)
			for _, step := range run.KilledAt {
				kills[step] = limits[step]
			}
			c.Lines = append(c.Lines, line{Label: run.Policy + " kills", Colour: colour, Style: dots, Y: inMebibytes(kills)})
			views = append(views, t.aroundPeak("A kill under "+run.Policy, kills)...)
		}
	}
	return []chart{c}, views
}

// inForce moves each decision to the next sample, which is the one that it holds for.
func inForce(decided []float64) []float64 {
	limits, last := series.Gaps(len(decided)), series.Missing()
	for i, limit := range decided {
		if series.Present(limit) {
			limits[i], last = last, limit
		}
	}
	return limits
}

// tradeoff is a chart of cost against shortfall.
type tradeoff struct {
	chart
	subject, baseline   string
	costUnit, shortUnit float64 // what 1 on each axis stands for
}

func (t *tradeoff) add(label, colour string, style style, points ...measure.Point) {
	l := line{Label: label, Colour: colour, Style: style}
	for _, p := range points {
		l.X, l.Y = append(l.X, p.Cost/t.costUnit), append(l.Y, p.Shortfall/t.shortUnit)
	}
	t.Lines = append(t.Lines, l)
}

// place adds the runs, and ends the chart where the judged ones would otherwise be squeezed into a corner.
func (t *tradeoff) place(policies []string, points []measure.Point) chart {
	cost := func(policy string) float64 { return points[slices.Index(policies, policy)].Cost / t.costUnit }
	t.X.Max = 2 * max(cost(t.subject), cost(t.baseline))
	t.X.Min = min(cost(t.subject), cost(t.baseline))
	var beyond []string
	spare := 0
	for i, policy := range policies {
		if cost(policy) > t.X.Max {
			beyond = append(beyond, policy)
		} else {
			t.X.Min = min(t.X.Min, cost(policy))
			t.add(policy, colourOf(policy, t.subject, t.baseline, spare), named, points[i])
		}
		if policy != t.subject && policy != t.baseline {
			spare++
		}
	}
	t.X.Min *= 0.85
	if beyond != nil {
		t.Caption += " Too costly for the chart: " + strings.Join(beyond, ", ") + "."
	}
	t.Height, t.Y.Log = 340, true
	return t.chart
}

func (t *tradeoff) ownColour() string {
	if t.subject == ownPolicy {
		return "ours"
	}
	return "muted"
}

func replicaTradeoff(r *replay.Replicas, subject string) chart {
	t := tradeoff{subject: subject, baseline: r.Baseline, costUnit: 1, shortUnit: 0.01, chart: chart{
		Title: "Cost against shortfall", X: axis{Label: "replica-hours"}, Y: axis{Label: "unserved load", Unit: "%"},
		Caption: "Lower left is better. The HPA's curves are the best that any of its settings did on this very period, which no one could have known in advance. " +
			"So that zero can be drawn, " + percent(replay.LeastUnserved) + " is added to each point.",
	}}
	t.add("HPA, any target", "theirs", curve, r.Curves.HPA...)
	t.add("HPA, any target, window and minimum", "theirs", dashed, r.Curves.TunedHPA...)
	if levels := r.Curves.Foresail; levels != nil {
		points := make([]measure.Point, len(levels))
		for i, level := range levels {
			points[i] = level.Point
		}
		span := percent(levels[0].ServiceLevel) + " to " + percent(levels[len(levels)-1].ServiceLevel)
		t.add("Foresail, service level "+span, t.ownColour(), curve, points...)
	}
	var policies []string
	var points []measure.Point
	for _, run := range r.Runs {
		policies, points = append(policies, run.Policy), append(points, run.Point())
	}
	return t.place(policies, points)
}

func memoryTradeoff(m *replay.Memory, subject string) chart {
	t := tradeoff{subject: subject, baseline: m.Baseline, costUnit: mebibyte, shortUnit: 1, chart: chart{
		Title: "Memory against kills", X: axis{Label: "mean limit", Unit: " MiB"}, Y: axis{Label: "kills"},
		Caption: "Lower left is better. The VPA's curve is the best that any margin did on this very period. " +
			"So that zero can be drawn, " + number(replay.LeastKills) + " is added to each point.",
	}}
	t.add("VPA, any margin", "theirs", curve, m.Curves.VPA...)
	if m.Curves.Foresail != nil {
		t.add("Foresail, less to more caution", t.ownColour(), curve, m.Curves.Foresail...)
	}
	var policies []string
	var points []measure.Point
	for _, run := range m.Runs {
		policies, points = append(policies, run.Policy), append(points, run.Point())
	}
	return t.place(policies, points)
}
