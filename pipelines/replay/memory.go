package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/foresail-dev/foresail/pipelines/rolling"
	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	pooled "github.com/foresail-dev/foresail/trainer/memory"
)

const vpaPolicy = "vpa"

// LeastKills is added to every count of kills on a curve, so that none is zero.
const LeastKills = 0.5

// The settings that trace the curves.
var (
	curveMargins  = []float64{0.85, 1, 1.15, 1.3, 1.5, 1.8, 2.2, 3, 4, 6}
	curveCautions = []float64{0.25, 4}
)

// MemoryOptions says how to replay memory limits. Start from DefaultMemoryOptions.
type MemoryOptions struct {
	Choice
	Container string  // which to replay; empty takes the one that used most in the training part
	Limit     float64 // bytes, in force today; zero if unknown
	Min, Max  float64 // bytes; zero for no bound
	// Fit, if set, stands in for fitting the pooled model in this process.
	Fit func(context.Context, iter.Seq[memory.History]) (*memory.Model, error)
}

// DefaultMemoryOptions sets the default policy beside the baselines.
func DefaultMemoryOptions() MemoryOptions {
	return MemoryOptions{Choice: Choice{
		Policies: []string{memory.DefaultPolicy, vpaPolicy, "krr", "showar", staticPolicy, oraclePolicy},
		Baseline: vpaPolicy,
	}}
}

func (o MemoryOptions) check() error {
	if o.Limit < 0 || o.Min < 0 || o.Max < 0 || o.Max > 0 && o.Max < o.Min {
		return errors.New("memory sizes cannot be negative, nor the most below the least")
	}
	return o.Choice.check(memory.Policies())
}

// column returns where the memory to replay is in history, or -1.
func (o MemoryOptions) column(history series.Frame, trainFraction float64) int {
	found, most := -1, math.Inf(-1)
	for c, signal := range history.Signals {
		if signal.Kind() != series.Memory || o.Container != "" && signal.Container() != o.Container {
			continue
		}
		level := -1.0 // limits are set on containers, so the whole pod comes last
		if used := history.Column(c); signal.Container() != "" {
			level = used.Slice(0, used.Split(trainFraction)).Peak()
		}
		if level > most {
			found, most = c, level
		}
	}
	return found
}

// Memory is the result for one workload's fullest pod, or the sum of several.
type Memory struct {
	*Period           // nil in a sum
	Container string  `json:"container,omitempty"`
	Baseline  string  `json:"baseline"`
	Min       float64 `json:"minBytes,omitempty"`
	Max       float64 `json:"maxBytes,omitempty"`
	MeanUsed  float64 `json:"meanUsedBytes"`
	// Runs are in the order asked for, or best first once they have been compared.
	Runs   []MemoryRun   `json:"policies"`
	Curves *MemoryCurves `json:"curves,omitempty"`
	Used   series.Series `json:"-"` // the test part

	// The points of the curves, in the order of curveMargins and curveCautions.
	atMargins, atCautions []measure.Point
}

// MemoryRun is what one policy did.
type MemoryRun struct {
	Policy      string  `json:"policy"`
	MeanLimit   float64 `json:"meanLimitBytes"`
	MeanRequest float64 `json:"meanRequestBytes"`
	MeanSlack   float64 `json:"meanSlackBytes"`
	Kills       int     `json:"kills"`
	Resizes     int     `json:"resizes"`
	AgainstVPA  *Gain   `json:"againstVPA,omitempty"` // its margin tuned with hindsight

	Limit, Request []float64 `json:"-"` // decided after each step of Used
	KilledAt       []int     `json:"-"`
}

// MemoryCurves set the mean limit against kills.
type MemoryCurves struct {
	VPA      measure.Frontier `json:"vpa"`      // over every margin
	Foresail []measure.Point  `json:"foresail"` // from less caution to more
}

// Run returns what the named policy did, or nil.
func (m *Memory) Run(policy string) *MemoryRun {
	if i := slices.IndexFunc(m.Runs, func(run MemoryRun) bool { return run.Policy == policy }); i >= 0 {
		return &m.Runs[i]
	}
	return nil
}

// Point returns where the run lies among the curves.
func (r MemoryRun) Point() measure.Point {
	return measure.Point{Cost: r.MeanLimit, Shortfall: float64(r.Kills) + LeastKills}
}

func newMemoryRun(policy string, o memory.Outcome) MemoryRun {
	return MemoryRun{
		Policy: policy, MeanLimit: o.MeanLimit, MeanRequest: o.MeanRequest, MeanSlack: o.MeanSlack,
		Kills: len(o.Kills), Resizes: o.Changes, Limit: o.Limit.Values, Request: o.Request.Values, KilledAt: o.Kills,
	}
}

// memoryJob replays the workloads of one namespace together, as they share a model.
type memoryJob struct {
	MemoryOptions
	training  rolling.Plan
	workloads []memory.Workload
	results   []*Memory
}

// add returns the result that run fills in.
func (j *memoryJob) add(name, container string, used series.Series, least, most float64) (*Memory, error) {
	_, test, err := j.training.Split(used)
	if err != nil {
		return nil, err
	}
	part := used.Slice(test, len(used.Values))
	result := &Memory{Period: new(newPeriod(used.Start, part)), Container: container, Baseline: j.Baseline, Min: least, Max: most, Used: part}
	j.workloads = append(j.workloads, memory.Workload{Name: name, Used: used, Split: test, Limit: j.Limit, Min: least, Max: most})
	j.results = append(j.results, result)
	return result, nil
}

func (j *memoryJob) run(ctx context.Context, compare bool) error {
	for _, policy := range j.names() {
		err := j.simulate(ctx, policy, j.Settings[policy], func(m *Memory, o memory.Outcome) {
			m.MeanUsed, m.Runs = o.MeanUsed, append(m.Runs, newMemoryRun(policy, o))
		})
		if err != nil {
			return err
		}
	}
	if !compare {
		return nil
	}
	err := j.sweep(ctx, vpaPolicy, "margin", curveMargins, func(m *Memory) *[]measure.Point { return &m.atMargins })
	if err == nil && slices.Contains(j.names(), memory.DefaultPolicy) {
		err = j.sweep(ctx, memory.DefaultPolicy, "caution", curveCautions, func(m *Memory) *[]measure.Point { return &m.atCautions })
	}
	if err != nil {
		return err
	}
	for _, m := range j.results {
		m.compare()
	}
	return nil
}

func (j *memoryJob) sweep(ctx context.Context, policy, setting string, values []float64, points func(*Memory) *[]measure.Point) error {
	for _, value := range values {
		text := settings.Text{setting: strconv.FormatFloat(value, 'g', -1, 64)}
		err := j.simulate(ctx, policy, text, func(m *Memory, o memory.Outcome) {
			*points(m) = append(*points(m), newMemoryRun(policy, o).Point())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *memoryJob) simulate(ctx context.Context, policy string, text settings.Text, each func(*Memory, memory.Outcome)) error {
	simulation := memory.Simulation{Policy: policy, Settings: text, Zone: j.training.Zone, Retrain: j.training.Every, Oldest: j.training.Oldest, Fit: j.fit}
	outcomes, err := simulation.Run(ctx, j.workloads)
	if err != nil {
		return fmt.Errorf("replaying memory: %w", err)
	}
	for i, outcome := range outcomes {
		each(j.results[i], outcome)
	}
	return nil
}

func (j *memoryJob) fit(ctx context.Context, histories iter.Seq[memory.History]) (*memory.Model, error) {
	if j.Fit != nil {
		return j.Fit(ctx, histories)
	}
	return pooled.Fit(ctx, histories, pooled.Options{Zone: j.training.Zone, Seed: j.training.Seed})
}

// compare draws the curves through the points, and ranks the runs by them.
func (m *Memory) compare() {
	m.Curves = &MemoryCurves{VPA: measure.NewFrontier(m.atMargins)}
	if own := m.Run(memory.DefaultPolicy); own != nil {
		m.Curves.Foresail = append(slices.Clone(m.atCautions), own.Point())
		slices.SortFunc(m.Curves.Foresail, func(a, b measure.Point) int { return cmp.Compare(a.Cost, b.Cost) })
	}
	for i := range m.Runs {
		m.Runs[i].AgainstVPA = gain(m.Curves.VPA, m.Runs[i].Point())
	}
	slices.SortStableFunc(m.Runs, func(a, b MemoryRun) int { return bestFirst(a.AgainstVPA, b.AgainstVPA) })
}
