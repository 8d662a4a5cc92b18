package sources

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// batchSize is how many workloads' own queries share a request.
	batchSize  = 50
	batchLabel = "foresail_query"
)

// question is one signal of one workload.
type question struct {
	workload int
	signal   series.Signal
	query    string
}

// Latest implements Source. A signal of pods takes one request for all
// workloads; load queries and ingress signals go in batches.
func (p *Prometheus) Latest(ctx context.Context, workloads []Workload, at time.Time, step time.Duration) []Reading {
	windows := map[string]time.Duration{}
	window := func(counter string) time.Duration {
		if windows[counter] == 0 {
			windows[counter] = p.window(ctx, counter, at, step)
		}
		return windows[counter]
	}
	tally := NewTally(workloads)
	var requests errgroup.Group
	requests.SetLimit(parallelQueries)
	for signal, wanting := range tally.Wanted() {
		if usage, ok := podMetrics[signal]; ok {
			query := strings.ReplaceAll(timing(usage, window(cpuCounter), step), "$pods", matches("namespace", anyOf(tally.Namespaces(wanting))))
			requests.Go(func() error {
				tally.Fail(p.tallyPods(ctx, tally, signal, query, at), wanting...)
				return nil
			})
			continue
		}
		var questions []question
		for _, i := range wanting {
			if query, err := workloadQuery(workloads[i], signal, step, window); err != nil {
				tally.Fail(err, i)
			} else {
				questions = append(questions, question{i, signal, query})
			}
		}
		for batch := range slices.Chunk(questions, batchSize) {
			requests.Go(func() error {
				p.tallyBatch(ctx, tally, batch, at)
				return nil
			})
		}
	}
	_ = requests.Wait() // failures are in the tally
	return tally.Readings()
}

func (p *Prometheus) tallyPods(ctx context.Context, tally *Tally, signal series.Signal, query string, at time.Time) error {
	results, err := p.Instant(ctx, query, at)
	for _, r := range results {
		for _, sample := range r.Samples {
			tally.Add(signal, Usage{r.Labels["namespace"], r.Labels["pod"], r.Labels["container"], sample.Value})
		}
	}
	return err
}

// tallyBatch asks several questions in one query. If the server rejects that, it
// halves the batch, so that one workload's bad query costs the others nothing.
func (p *Prometheus) tallyBatch(ctx context.Context, tally *Tally, batch []question, at time.Time) {
	parts := make([]string, len(batch))
	for n, q := range batch {
		parts[n] = fmt.Sprintf(`label_replace(%s, %q, "%d", "", "")`, q.query, batchLabel, n)
	}
	results, err := p.Instant(ctx, strings.Join(parts, " or "), at)
	if len(batch) > 1 && refusedWith(err, http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge) {
		p.tallyBatch(ctx, tally, batch[:len(batch)/2], at)
		p.tallyBatch(ctx, tally, batch[len(batch)/2:], at)
		return
	}
	for _, q := range batch {
		tally.Fail(err, q.workload)
	}
	for i, r := range results {
		if n, err := strconv.Atoi(r.Labels[batchLabel]); err == nil && n >= 0 && n < len(batch) {
			tally.set(batch[n].workload, batch[n].signal, onlyValue(results[i:i+1]))
		}
	}
}
