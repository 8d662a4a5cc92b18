// Package promapi decodes the replies of Prometheus's query API, whether they
// come from a server or from a file.
package promapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Result is one labelled series. Its samples may be NaN or infinite.
type Result struct {
	Labels  map[string]string
	Samples []series.Sample
}

// Name returns the series as Prometheus prints it.
func (r Result) Name() string {
	var pairs []string
	for _, label := range slices.Sorted(maps.Keys(r.Labels)) {
		if label != "__name__" {
			pairs = append(pairs, label+"="+strconv.Quote(r.Labels[label]))
		}
	}
	if len(pairs) == 0 {
		return r.Labels["__name__"]
	}
	return r.Labels["__name__"] + "{" + strings.Join(pairs, ", ") + "}"
}

// ErrPartial marks a reply that may lack some of the data. A total taken from
// it would pass for a drop in load.
var ErrPartial = errors.New("the reply may be partial")

type reply struct {
	Status    string
	Error     string
	Warnings  []string
	IsPartial bool // VictoriaMetrics
	Data      struct {
		ResultType string
		Result     []struct {
			Metric map[string]string
			Value  *point
			Values []point
		}
	}
}

// Decode reads the reply to an instant or a range query.
func Decode(body []byte) ([]Result, error) {
	var r reply
	if err := json.Unmarshal(body, &r); err != nil {
		return nil, fmt.Errorf("not a Prometheus vector or matrix: %w", err)
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	results := make([]Result, len(r.Data.Result))
	for i, result := range r.Data.Result {
		if result.Value != nil {
			result.Values = append(result.Values, *result.Value)
		}
		results[i] = Result{result.Metric, make([]series.Sample, len(result.Values))}
		for j, p := range result.Values {
			results[i].Samples[j] = series.Sample(p)
		}
	}
	return results, nil
}

func (r reply) check() error {
	switch {
	case r.Status == "error":
		return fmt.Errorf("the query failed: %.300q", r.Error)
	case r.Data.ResultType != "matrix" && r.Data.ResultType != "vector":
		return errors.New(`not a Prometheus vector or matrix: it has no "data" with that "resultType"`)
	case r.IsPartial:
		return ErrPartial
	}
	for _, warning := range r.Warnings {
		// Remarks on the query's style start this way, and say nothing about the data.
		if !strings.HasPrefix(warning, "PromQL ") {
			return fmt.Errorf("%w: %.300q", ErrPartial, warning)
		}
	}
	return nil
}

// point is [seconds, "value"].
type point series.Sample

func (p *point) UnmarshalJSON(text []byte) error {
	const padding = "[]\" \t\r\n"
	when, what, _ := bytes.Cut(text, []byte(","))
	seconds, timeErr := strconv.ParseFloat(string(bytes.Trim(when, padding)), 64)
	value, valueErr := strconv.ParseFloat(string(bytes.Trim(what, padding)), 64)
	if timeErr != nil || valueErr != nil || !(math.Abs(seconds) < 1e15) {
		return fmt.Errorf("%.60q is not a time and a number", text)
	}
	*p = point{int64(math.Round(seconds * 1000)), value}
	return nil
}
