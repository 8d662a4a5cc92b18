package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/simulate"
	"github.com/foresail-dev/foresail/trainer"
)

// MaxReplicas is the highest bound that can be replayed, and the bound when none is given.
const MaxReplicas = 1_000_000

const longestDelay = 24 * time.Hour

// ReplicaOptions says how to replay replica counts. Start from DefaultReplicaOptions.
type ReplicaOptions struct {
	Choice
	HPA        replicas.HPA
	TargetLoad float64 // for each replica, of an HPA that states no utilisation; it replaces HPA.Target
	Capacity   float64 // zero picks one
	Startup    time.Duration
	MetricLag  time.Duration
	Min, Max   int
	// KeepMin and KeepMax hold those bounds against the ones in an HPA's manifest.
	KeepMin, KeepMax bool
	ServiceLevel     float64
	Queue            simulate.Queue
	// Train, if set, stands in for fitting the plan's models in this process.
	Train simulate.Train
}

// DefaultReplicaOptions sets the default policy beside the baselines.
func DefaultReplicaOptions() ReplicaOptions {
	return ReplicaOptions{
		Choice:       Choice{Policies: []string{replicas.DefaultPolicy, hpaPolicy, staticPolicy, oraclePolicy}, Baseline: hpaPolicy},
		HPA:          replicas.DefaultHPA(),
		Startup:      2 * time.Minute,
		Min:          1,
		Max:          MaxReplicas,
		ServiceLevel: replicas.DefaultServiceLevel,
		Queue:        simulate.DefaultQueue(),
	}
}

// adopt returns the options with a user's own HPA as the baseline, and their CPU request as the capacity for a load of CPU.
func (o ReplicaOptions) adopt(existing convert.Existing, load series.Signal) (ReplicaOptions, error) {
	if existing.Template != nil && load == series.CPU {
		o.Capacity = cmp.Or(o.Capacity, existing.Template.CPU)
	}
	hpa := existing.HPA
	if hpa == nil {
		return o, nil
	}
	o.HPA, o.TargetLoad = hpa.Rules, hpa.TargetLoad
	if hpa.OfCPU && hpa.TargetLoad > 0 && load == series.Requests {
		if o.TargetLoad = 0; o.Settings[hpaPolicy]["target"] == "" {
			return o, fmt.Errorf("the HPA aims at %g cores a pod, but the history is of requests: replay CPU, or give its share of a replica's capacity, as in --set hpa.target=0.7", hpa.TargetLoad)
		}
	}
	if !o.KeepMin {
		o.Min = hpa.Min
	}
	if !o.KeepMax {
		o.Max = hpa.Max
	}
	return o, nil
}

func (o ReplicaOptions) check() error {
	switch {
	case o.Capacity < 0 || !series.Present(o.Capacity):
		return fmt.Errorf("the replica capacity must be above 0, not %v", o.Capacity)
	case min(o.Startup, o.MetricLag) < 0 || max(o.Startup, o.MetricLag) > longestDelay:
		return errors.New("the start-up time and the metric lag must be from 0s to 24h")
	case o.Min < 0 || o.Max < max(1, o.Min) || o.Max > MaxReplicas:
		return fmt.Errorf("%d to %d replicas is not a range within 0 to %d", o.Min, o.Max, MaxReplicas)
	case !(o.ServiceLevel > 0 && o.ServiceLevel < 1):
		return fmt.Errorf("the service level must be above 0 and below 1, not %v", o.ServiceLevel)
	case o.Queue.ServiceTime <= 0:
		return errors.New("the service time must be above 0")
	}
	return o.Choice.check(ReplicaPolicies())
}

// Replicas is the result for one workload.
type Replicas struct {
	Period
	Signal           series.Signal `json:"signal"`
	Capacity         float64       `json:"replicaCapacity"`
	CapacityNote     string        `json:"replicaCapacityNote,omitempty"` // how it was picked, if it was not given
	StartupSeconds   float64       `json:"startupSeconds"`                // as simulated, in whole steps
	MetricLagSeconds float64       `json:"metricLagSeconds"`
	Min              int           `json:"minReplicas"`
	Max              int           `json:"maxReplicas"`
	ServiceLevel     float64       `json:"serviceLevel"`
	HPATarget        float64       `json:"hpaTarget"`
	HPAWindowSeconds float64       `json:"hpaScaleDownWindowSeconds"`
	ServiceSeconds   float64       `json:"serviceTimeSeconds"`
	Model            string        `json:"model,omitempty"`
	Trainings        int           `json:"trainings"`
	Baseline         string        `json:"baseline"`

	// Runs are in the order asked for, or best first once they have been compared.
	Runs      []ReplicaRun       `json:"policies"`
	NoScaling measure.Elasticity `json:"noScalingElasticity"` // of a fixed count at the mean need
	Curves    *Curves            `json:"curves,omitempty"`

	AskedStartup time.Duration     `json:"-"` // before it was rounded to steps
	Workload     simulate.Workload `json:"-"`
	Load         series.Series     `json:"-"` // the test part
	Band         *Band             `json:"-"` // nil if no policy used a forecast
}

// ReplicaRun is what one policy did.
type ReplicaRun struct {
	Policy string `json:"policy"`
	simulate.Outcome
	Quality          simulate.Quality   `json:"estimated"`
	Elasticity       measure.Elasticity `json:"elasticity"`
	SpeedupNoScaling measure.Figure     `json:"speedupOverNoScaling"`
	SpeedupBaseline  measure.Figure     `json:"speedupOverBaseline"`
	AgainstHPA       *Gain              `json:"againstHPA,omitempty"`      // its target tuned with hindsight
	AgainstTunedHPA  *Gain              `json:"againstTunedHPA,omitempty"` // its window and minimum too
	Asked            []int              `json:"-"`                         // after each step of Load
	Sizes            []float64          `json:"-"`                         // likewise, of a policy that resizes: a replica's CPU over the usual
}

// Run returns what the named policy did, or nil.
func (r *Replicas) Run(policy string) *ReplicaRun {
	if i := slices.IndexFunc(r.Runs, func(run ReplicaRun) bool { return run.Policy == policy }); i >= 0 {
		return &r.Runs[i]
	}
	return nil
}

// replicaJob is one workload's replay.
type replicaJob struct {
	ReplicaOptions
	options       Options
	name          string
	history       series.Frame
	trained, test int // the step after the training part, and that of the first test sample
	workload      simulate.Workload
	result        *Replicas
	recorders     []*simulate.SizeRecorder // of the named policies
}

// runReplicas replays the test part of history, whose first column is the load.
func runReplicas(ctx context.Context, name string, history series.Frame, o Options) (*Replicas, error) {
	job, err := newReplicaJob(name, history, o)
	if err != nil {
		return nil, err
	}
	names := job.names()
	policies, err := job.policies(ctx, names)
	if err != nil {
		return nil, err
	}
	asked, err := job.play(ctx, policies, slices.ContainsFunc(names, usesForecast))
	if err != nil {
		return nil, err
	}
	job.account(names, asked)
	if o.Compare {
		if err := job.compare(ctx, asked[len(names):]); err != nil {
			return nil, err
		}
	}
	return job.result, nil
}

func newReplicaJob(name string, history series.Frame, options Options) (*replicaJob, error) {
	o := options.Replicas
	if err := o.check(); err != nil {
		return nil, err
	}
	job := &replicaJob{ReplicaOptions: o, options: options, name: name, history: history}
	var err error
	if job.trained, job.test, err = options.Training.Split(history.Target()); err != nil {
		return nil, err
	}
	past, load := history.Slice(0, job.trained), history.Target().Slice(job.test, history.Len())
	capacity, note := o.Capacity, ""
	if capacity == 0 {
		capacity, note = o.pickCapacity(past)
	}
	if o.TargetLoad > 0 {
		job.HPA.Target = o.TargetLoad / capacity
	}
	if job.HPA, err = job.HPA.With(o.Settings[hpaPolicy]); err != nil {
		return nil, err
	}

	w := simulate.Workload{
		Limits: replicas.Limits{
			Step: history.Step, Startup: o.Startup.Round(history.Step), Capacity: capacity, Min: o.Min, Max: o.Max, ServiceLevel: o.ServiceLevel,
		},
		MetricLag: o.MetricLag.Round(history.Step),
		Queue:     o.Queue,
	}
	// Every policy takes over from the HPA's count.
	w.Initial = w.Needed(past.Columns[0][job.trained-1] / job.HPA.Target)
	if lead := w.Seen().Lead(); lead >= len(load.Values) || load.Slice(lead, len(load.Values)).Count() == 0 {
		return nil, fmt.Errorf("%w: the test part's %d steps of %s end before a new replica would serve", trainer.ErrTooShort, len(load.Values), w.Step)
	}
	job.workload = w
	job.result = &Replicas{
		Workload: w, AskedStartup: o.Startup, Signal: history.Signals[0],
		Period: newPeriod(history.Start, load), Load: load, Capacity: capacity, CapacityNote: note,
		StartupSeconds: float64(w.Delay()) * w.Step.Seconds(), MetricLagSeconds: float64(w.Lag()) * w.Step.Seconds(),
		Min: o.Min, Max: o.Max, ServiceLevel: o.ServiceLevel, Baseline: o.Baseline,
		HPATarget: job.HPA.Target, HPAWindowSeconds: job.HPA.Down.Window.Seconds(), ServiceSeconds: o.Queue.ServiceTime.Seconds(),
	}
	return job, nil
}

// play runs the policies over the test part, retraining on the way if they need a model.
func (j *replicaJob) play(ctx context.Context, policies []replicas.Policy, withModel bool) ([][]int, error) {
	load := j.result.Load
	if !withModel {
		return j.workload.Play(load, nil, policies...)
	}
	lead := j.workload.Seen().Lead()
	plan, train := j.options.Training, j.Train
	plan.Horizon = max(cmp.Or(plan.Horizon, trainer.DefaultHorizon), lead)
	schedule := plan.Schedule(j.history, j.trained)
	if train == nil {
		trainings := plan.Start(ctx, j.history, schedule)
		defer trainings.Close()
		train = trainings.Next
	}
	feed := simulate.NewFeed(j.history, schedule, j.counted(train, len(schedule)))
	j.result.Model, j.result.Band = cmp.Or(plan.Model, trainer.DefaultModel), newBand(len(load.Values), lead, j.ServiceLevel)

	return j.workload.Play(load, func(i int) (*forecast.Forecast, error) {
		forecaster, err := feed.Through(j.test + i)
		if err != nil || forecaster == nil {
			return nil, err
		}
		j.result.Band.record(i, forecaster.Forecast())
		if !forecaster.Trusted() {
			return nil, ctx.Err()
		}
		return forecaster.Forecast(), ctx.Err()
	}, policies...)
}

func (j *replicaJob) counted(train simulate.Train, total int) simulate.Train {
	return func(steps int) (*forecast.Trained, error) {
		j.options.progress("%s: training %d of %d", j.name, j.result.Trainings+1, total)
		trained, err := train(steps)
		if trained != nil {
			j.result.Trainings++
		}
		return trained, err
	}
}

func (j *replicaJob) account(names []string, asked [][]int) {
	w, r, load := j.workload, j.result, j.result.Load.Values
	meanNeed := w.Needed(r.Load.Mean())
	r.NoScaling = w.Elasticity(load, slices.Repeat([]int{meanNeed}, len(load)))
	for i, name := range names {
		w.Sizes = j.recorders[i].Sizes
		r.Runs = append(r.Runs, ReplicaRun{
			Policy: name, Asked: asked[i], Sizes: w.Sizes,
			Outcome: w.Outcome(load, asked[i]), Quality: w.Quality(load, asked[i]), Elasticity: w.Elasticity(load, asked[i]),
		})
	}
	for i := range r.Runs {
		run := &r.Runs[i]
		run.SpeedupNoScaling = run.Elasticity.Speedup(r.NoScaling)
		run.SpeedupBaseline = run.Elasticity.Speedup(r.Run(r.Baseline).Elasticity)
	}
}
