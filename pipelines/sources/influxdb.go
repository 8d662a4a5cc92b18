package sources

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// InfluxDB reads what Telegraf wrote, through the InfluxQL API that versions 1, 2 and 3 share.
type InfluxDB struct {
	client   *client
	database string
}

// NewInfluxDB returns the source at config.InfluxDB. It makes no request.
func NewInfluxDB(config Config) (*InfluxDB, error) {
	client, err := newClient("InfluxDB", config.InfluxDB, "Token", config)
	if err != nil {
		return nil, err
	}
	return &InfluxDB{client, config.Database}, nil
}

var errStatement = errors.New("the query failed")

// influxResult answers one statement. An error may come with a status of 200.
type influxResult struct {
	Error  string
	Series []struct {
		Tags    map[string]string
		Values  [][2]*float64
		Partial bool
	}
	Partial bool
}

// influxRequest is a selection over a span, and where its values go.
type influxRequest struct {
	selection
	span Span
	take func(at time.Time, u Usage)
}

// run sends the requests together. If it fails, none of them has taken anything.
func (db *InfluxDB) run(ctx context.Context, post poster, requests ...influxRequest) error {
	statements := make([]string, len(requests))
	for i, r := range requests {
		statements[i] = r.statement(r.span)
	}
	body, err := post(ctx, "query", url.Values{"db": {db.database}, "epoch": {"ms"}, "q": {strings.Join(statements, "; ")}})
	if err != nil {
		return db.client.describe(err)
	}
	results, err := decodeInflux(body, len(requests))
	for i, result := range results {
		requests[i].deliver(result)
	}
	return db.client.describe(err)
}

func decodeInflux(body []byte, statements int) ([]influxResult, error) {
	var reply struct {
		Error   string
		Results []influxResult
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("not a table of times and numbers: %w", err)
	}
	failure, partial := reply.Error, len(reply.Results) != statements
	for _, result := range reply.Results {
		failure, partial = cmp.Or(failure, result.Error), partial || result.Partial
		for _, s := range result.Series {
			partial = partial || s.Partial
		}
	}
	switch {
	case failure != "":
		return nil, fmt.Errorf("%w: %.300q", errStatement, failure)
	case partial:
		return nil, errors.New("the reply is partial: raise max-row-limit")
	}
	return reply.Results, nil
}

func (r influxRequest) deliver(result influxResult) {
	for _, s := range result.Series {
		for _, row := range s.Values {
			if row[0] == nil || row[1] == nil || !usable(*row[1]) {
				continue
			}
			if at := time.UnixMilli(int64(*row[0])).Add(r.span.Step); at.UnixMilli() >= r.span.From.UnixMilli() {
				r.take(at, Usage{s.Tags["namespace"], s.Tags["pod_name"], s.Tags["container_name"], *row[1] * r.scale})
			}
		}
	}
}

// History implements Source.
func (db *InfluxDB) History(ctx context.Context, w Workload, span Span) (series.Frame, error) {
	return readHistory(ctx, w, span, db.readChunk)
}

func (db *InfluxDB) readChunk(ctx context.Context, w Workload, signal series.Signal, span Span, into *columns) error {
	s, err := influxSelection(w, signal)
	if err != nil {
		return err
	}
	s = s.where(tagIs("namespace", "=", w.Namespace))
	if signal != series.Load {
		s = s.where(tagMatches("pod_name", w.podPattern()))
	}
	for _, container := range w.Uncounted {
		s = s.where(tagIs("container_name", "!=", container))
	}
	steps := map[time.Time]totals{}
	err = db.run(ctx, db.client.postPatiently, influxRequest{s, span, func(at time.Time, u Usage) {
		if _, ok := steps[at]; !ok {
			steps[at] = newTotals()
		}
		steps[at].add(signal, u)
	}})
	for at, step := range steps {
		for column, v := range step.values {
			into.set(column, at, v)
		}
	}
	return err
}

// Latest implements Source. A signal of pods takes one request for all
// workloads; load queries go in batches.
func (db *InfluxDB) Latest(ctx context.Context, workloads []Workload, at time.Time, step time.Duration) []Reading {
	tally := NewTally(workloads)
	for signal, wanting := range tally.Wanted() {
		if signal == series.Load {
			for batch := range slices.Chunk(wanting, batchSize) {
				db.tallyLoads(ctx, tally, batch, at, step)
			}
			continue
		}
		s, err := influxSelection(Workload{}, signal)
		if err == nil {
			s = s.where(tagMatches("namespace", anyOf(tally.Namespaces(wanting))))
			err = db.run(ctx, db.client.post, influxRequest{s, s.latest(at, step), func(_ time.Time, u Usage) { tally.Add(signal, u) }})
		}
		tally.Fail(err, wanting...)
	}
	return tally.Readings()
}

// tallyLoads halves a batch that the server answers with an error, so that one
// workload's bad query costs the others nothing.
func (db *InfluxDB) tallyLoads(ctx context.Context, tally *Tally, batch []int, at time.Time, step time.Duration) {
	var requests []influxRequest
	for _, i := range batch {
		w, total := tally.workloads[i], 0.0
		s, err := parseSelection(w.Query)
		if err != nil {
			tally.Fail(err, i)
			continue
		}
		requests = append(requests, influxRequest{s.where(tagIs("namespace", "=", w.Namespace)), s.latest(at, step), func(_ time.Time, u Usage) {
			total += u.Value
			tally.set(i, series.Load, total)
		}})
	}
	if len(requests) == 0 {
		return
	}
	err := db.run(ctx, db.client.post, requests...)
	if errors.Is(err, errStatement) && len(batch) > 1 {
		db.tallyLoads(ctx, tally, batch[:len(batch)/2], at, step)
		db.tallyLoads(ctx, tally, batch[len(batch)/2:], at, step)
		return
	}
	tally.Fail(err, batch...)
}
