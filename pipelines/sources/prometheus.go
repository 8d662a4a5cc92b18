package sources

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metricsql"

	"github.com/foresail-dev/foresail/pipelines/sources/promapi"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Prometheus reads from Prometheus, or anything with its query API.
type Prometheus struct {
	client   *client
	matchers []metricsql.LabelFilter

	mu      sync.Mutex
	scrapes map[string]scrapeInterval // by counter
}

type scrapeInterval struct {
	length     time.Duration
	measuredAt time.Time
}

// NewPrometheus returns the source at config.Prometheus. It makes no request.
func NewPrometheus(config Config) (*Prometheus, error) {
	client, err := newClient("Prometheus", config.Prometheus, "Bearer", config)
	if err != nil {
		return nil, err
	}
	matchers, err := parseMatchers(config.Selector)
	if err != nil {
		return nil, err
	}
	return &Prometheus{client: client, matchers: matchers, scrapes: map[string]scrapeInterval{}}, nil
}

// Instant evaluates trusted PromQL at one time. Each result has one sample.
func (p *Prometheus) Instant(ctx context.Context, query string, at time.Time) ([]promapi.Result, error) {
	return p.query(ctx, p.client.post, "api/v1/query", query, url.Values{"time": {promSeconds(at.UnixMilli())}})
}

type poster func(ctx context.Context, path string, form url.Values) ([]byte, error)

func (p *Prometheus) query(ctx context.Context, post poster, path, query string, form url.Values) (results []promapi.Result, err error) {
	if len(p.matchers) > 0 {
		query, err = rewriteSelectors(query, func(filters []metricsql.LabelFilter) []metricsql.LabelFilter {
			return append(filters, p.matchers...)
		})
		if err != nil {
			return nil, err
		}
	}
	form.Set("query", query)
	form.Set("partial_response", "false")  // Thanos
	form.Set("deny_partial_response", "1") // VictoriaMetrics
	body, err := post(ctx, path, form)
	if err == nil {
		results, err = promapi.Decode(body)
	}
	return results, p.client.describe(err)
}

func promSeconds(millis int64) string { return strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64) }

// History implements Source.
func (p *Prometheus) History(ctx context.Context, w Workload, span Span) (series.Frame, error) {
	return readHistory(ctx, w, span, p.readChunk)
}

func (p *Prometheus) readChunk(ctx context.Context, w Workload, signal series.Signal, span Span, into *columns) error {
	window := func(counter string) time.Duration { return p.window(ctx, counter, span.To, span.Step) }
	query, err := workloadQuery(w, signal, span.Step, window)
	if err != nil {
		return err
	}
	results, err := p.query(ctx, p.client.postPatiently, "api/v1/query_range", query, url.Values{
		"start": {promSeconds(span.From.UnixMilli())},
		"end":   {promSeconds(span.To.UnixMilli())},
		"step":  {promSeconds(span.Step.Milliseconds())},
	})
	for _, result := range results {
		column := signal.Of(result.Labels["container"])
		for _, sample := range result.Samples {
			into.set(column, sample.Time(), sample.Value)
		}
	}
	return err
}

// workloadQuery returns the query for a signal of one workload as a whole.
func workloadQuery(w Workload, signal series.Signal, step time.Duration, window func(counter string) time.Duration) (string, error) {
	if signal == series.Load {
		query, err := Confine(w.Query, w.Namespace)
		return "sum(" + query + ")", err
	}
	if usage, ok := podMetrics[signal]; ok {
		if len(w.Uncounted) > 0 {
			usage = strings.ReplaceAll(usage, "$pods", "$pods,container!~"+strconv.Quote(anyOf(w.Uncounted)))
		}
		return overPods(signal, ownedUsage(timing(usage, window(cpuCounter), step), w)), nil
	}
	template, counter, err := ingressQuery(w, signal)
	if err != nil {
		return "", err
	}
	return timing(template, window(counter), step), nil
}

// window returns the range for rates: the step, or three scrapes of the counter
// if that is longer. A shorter one would often be empty, a longer one lag.
func (p *Prometheus) window(ctx context.Context, counter string, at time.Time, step time.Duration) time.Duration {
	p.mu.Lock()
	known := p.scrapes[counter]
	p.mu.Unlock()
	if time.Since(known.measuredAt) > 10*time.Minute {
		// A counter's last increase over its last rate is the time between its last two samples.
		results, err := p.Instant(ctx, "quantile(0.9, idelta("+counter+"[5m]) / irate("+counter+"[5m]) > 0)", at)
		if seconds := onlyValue(results); err == nil && usable(seconds) {
			known = scrapeInterval{time.Duration(seconds * float64(time.Second)).Round(100 * time.Millisecond), time.Now()}
			p.mu.Lock()
			p.scrapes[counter] = known
			p.mu.Unlock()
		}
	}
	if known.length == 0 {
		return guessWindow(step)
	}
	return max(step, 3*known.length)
}

func onlyValue(results []promapi.Result) float64 {
	if len(results) != 1 || len(results[0].Samples) != 1 {
		return series.Missing()
	}
	return results[0].Samples[0].Value
}
