package sources

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/VictoriaMetrics/metricsql"
)

const (
	maxQueryBytes = 4096
	maxQueryDepth = 16
)

var (
	quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|#.*`)
	// The parser expands these templates, which can double a query's size with each use.
	templateWord = regexp.MustCompile(`(?i)\bwith\b|\\`)
)

// Confine returns a user's PromQL rewritten to see only one namespace. Every
// selector gets that namespace, unless it already asks for it as
// exported_namespace, as the metrics of an ingress controller need.
func Confine(query, namespace string) (string, error) {
	if err := checkSize(query); err != nil {
		return "", fmt.Errorf("the load query %w", err)
	}
	own := metricsql.LabelFilter{Label: "namespace", Value: namespace}
	exported := metricsql.LabelFilter{Label: "exported_namespace", Value: namespace}
	var foreign error
	confined, err := rewriteSelectors(query, func(filters []metricsql.LabelFilter) []metricsql.LabelFilter {
		if slices.Contains(filters, own) || slices.Contains(filters, exported) {
			return filters
		}
		for _, f := range filters {
			if f.Label == own.Label && !f.IsNegative && !f.IsRegexp {
				foreign = fmt.Errorf("the load query asks for namespace %q, but may read only its own, %q", f.Value, namespace)
			}
		}
		return append(filters, own)
	})
	if err != nil {
		return "", fmt.Errorf("the load query is not valid PromQL: %w", err)
	}
	return confined, foreign
}

func checkSize(query string) error {
	if len(query) > maxQueryBytes {
		return fmt.Errorf("is longer than the limit of %d bytes", maxQueryBytes)
	}
	bare := quotedText.ReplaceAllString(query, " ")
	if templateWord.MatchString(bare) {
		return errors.New("may use neither WITH nor escaped names")
	}
	depth := 0
	for _, c := range bare {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth > maxQueryDepth {
			return fmt.Errorf("is nested deeper than the limit of %d", maxQueryDepth)
		}
	}
	return nil
}

// rewriteSelectors prints the query anew from its syntax tree, so no text of it reaches a server unparsed.
func rewriteSelectors(query string, rewrite func([]metricsql.LabelFilter) []metricsql.LabelFilter) (string, error) {
	tree, err := metricsql.Parse(query)
	if err != nil {
		return "", err
	}
	metricsql.VisitAll(tree, func(node metricsql.Expr) {
		selector, ok := node.(*metricsql.MetricExpr)
		if !ok {
			return
		}
		if len(selector.LabelFilterss) == 0 {
			selector.LabelFilterss = make([][]metricsql.LabelFilter, 1)
		}
		for i, filters := range selector.LabelFilterss {
			selector.LabelFilterss[i] = rewrite(slices.Clip(filters))
		}
	})
	return string(tree.AppendString(nil)), nil
}

// parseMatchers reads label matchers, such as cluster="edge".
func parseMatchers(text string) ([]metricsql.LabelFilter, error) {
	if text == "" {
		return nil, nil
	}
	tree, err := metricsql.Parse("{" + text + "}")
	if selector, ok := tree.(*metricsql.MetricExpr); err == nil && ok && len(selector.LabelFilterss) == 1 {
		return selector.LabelFilterss[0], nil
	}
	return nil, fmt.Errorf(`--prometheus-selector: %q is not a list of matchers, such as cluster="edge"`, text)
}
