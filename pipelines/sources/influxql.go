package sources

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// selection is one field of one measurement, reduced to a value a step for each series.
type selection struct {
	function           string // mean, sum, max, count, or rate for a counter
	field, measurement string
	conditions         []string
	scale              float64
}

// telegrafMetrics is what Telegraf's kubernetes input writes.
var telegrafMetrics = map[series.Signal]selection{
	series.CPU:        {function: "mean", field: "cpu_usage_nanocores", measurement: "kubernetes_pod_container", scale: 1e-9},
	series.Memory:     {function: "max", field: "memory_working_set_bytes", measurement: "kubernetes_pod_container", scale: 1},
	series.NetworkIn:  {function: "rate", field: "rx_bytes", measurement: "kubernetes_pod_network", scale: 1},
	series.NetworkOut: {function: "rate", field: "tx_bytes", measurement: "kubernetes_pod_network", scale: 1},
}

const (
	influxName      = `(\w+|"[^"\\\n]+")`
	influxCondition = influxName + `\s*(=|!=)\s*'([^'\\\n]*)'`
)

var (
	influxQueryForm = regexp.MustCompile(`(?is)^\s*SELECT\s+(mean|sum|max|count|rate)\(\s*` + influxName + `\s*\)\s+FROM\s+` + influxName +
		`(\s+WHERE\s+` + influxCondition + `(?:\s+AND\s+` + influxCondition + `)*)?\s*;?\s*$`)
	influxConditionForm = regexp.MustCompile(influxCondition)
	influxEscapes       = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`)
)

// parseSelection reads a user's load query. Only this one form is taken, and
// it is printed anew, so that it cannot reach past its namespace.
func parseSelection(query string) (selection, error) {
	match := influxQueryForm.FindStringSubmatch(query)
	if match == nil || len(query) > maxQueryBytes {
		return selection{}, errors.New("a load query for InfluxDB must read SELECT mean|sum|max|count|rate(field) FROM measurement [WHERE tag = 'value' AND ...]")
	}
	s := selection{function: strings.ToLower(match[1]), field: strings.Trim(match[2], `"`), measurement: strings.Trim(match[3], `"`), scale: 1}
	for _, c := range influxConditionForm.FindAllStringSubmatch(match[4], -1) {
		s = s.where(tagIs(strings.Trim(c[1], `"`), c[2], c[3]))
	}
	return s, nil
}

// influxSelection returns what to select for a signal, in all namespaces.
func influxSelection(w Workload, signal series.Signal) (selection, error) {
	if signal == series.Load {
		return parseSelection(w.Query)
	}
	s, ok := telegrafMetrics[signal]
	if !ok {
		return s, unsupported(signal, "InfluxDB gives CPU, memory, network, and load from a query")
	}
	return s, nil
}

func tagIs(tag, operator, value string) string {
	return fmt.Sprintf(`"%s" %s '%s'`, tag, operator, influxEscapes.Replace(value))
}

func tagMatches(tag, pattern string) string {
	return fmt.Sprintf(`"%s" =~ /^(?:%s)$/`, tag, strings.ReplaceAll(pattern, "/", `\/`))
}

func (s selection) where(condition string) selection {
	s.conditions = append(s.conditions[:len(s.conditions):len(s.conditions)], condition)
	return s
}

// statement selects the steps of span. InfluxDB stamps each with its start, a step earlier than Foresail does.
func (s selection) statement(span Span) string {
	value, from := fmt.Sprintf(`%s("%s")`, s.function, s.field), span.From.Add(-span.Step)
	if s.function == "rate" {
		value, from = fmt.Sprintf(`non_negative_derivative(mean("%s"), 1s)`, s.field), from.Add(-span.Step)
	}
	width := span.Step.Milliseconds()
	return fmt.Sprintf(`SELECT %s FROM "%s" WHERE %s AND time >= %dms AND time < %dms GROUP BY time(%dms, %dms), * fill(none)`,
		value, s.measurement, strings.Join(s.conditions, " AND "), from.UnixMilli(), span.To.UnixMilli(), width, span.To.UnixMilli()%width)
}

// latest selects one value for the step that ends at the given time. Telegraf
// writes late and in bursts, so a short step looks further back, unless that would change a count.
func (s selection) latest(at time.Time, step time.Duration) Span {
	if s.function != "sum" && s.function != "count" {
		step = max(step, min(4*step, time.Minute))
	}
	return Span{at, at, step}
}
