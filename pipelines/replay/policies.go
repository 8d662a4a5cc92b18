package replay

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/scorer/simulate"
	"github.com/foresail-dev/foresail/trainer/policies"
)

// The baselines for replicas.
const (
	hpaPolicy    = "hpa"
	staticPolicy = "static"
	oraclePolicy = "oracle"
)

// ReplicaPolicies returns every policy that can be replayed on load.
func ReplicaPolicies() []string { return append(replicas.Names(), oraclePolicy) }

func usesForecast(policy string) bool {
	return policy != hpaPolicy && policy != staticPolicy && policy != oraclePolicy
}

// policies makes the named policies, followed by those that trace the default policy's curve.
func (j *replicaJob) policies(ctx context.Context, names []string) ([]replicas.Policy, error) {
	var all []replicas.Policy
	for _, name := range names {
		policy, err := j.policy(ctx, name)
		if err != nil {
			return nil, err
		}
		recorder := &simulate.SizeRecorder{Policy: policy, CPU: j.workload.Queue.CPU}
		all, j.recorders = append(all, recorder), append(j.recorders, recorder)
	}
	if !j.options.Compare || !slices.Contains(names, replicas.DefaultPolicy) {
		return all, nil
	}
	for _, level := range curveLevels {
		policy, err := j.policy(ctx, replicas.DefaultPolicy)
		if err != nil {
			return nil, err
		}
		all = append(all, atServiceLevel{policy, level})
	}
	return all, nil
}

func (j *replicaJob) policy(ctx context.Context, name string) (replicas.Policy, error) {
	config := replicas.Config{Settings: j.Settings[name]}
	switch name {
	case hpaPolicy:
		return replicas.Guard(j.HPA.Policy()), nil
	case oraclePolicy:
		return replicas.Oracle{Load: j.result.Load, Lag: j.workload.Lag()}, config.Settings.Apply(name, nil)
	case staticPolicy:
		if len(config.Settings) == 0 {
			count := j.workload.Needed(j.history.Target().Slice(0, j.trained).Peak())
			config.Settings = settings.Text{"replicas": strconv.Itoa(count)}
		}
	}
	if replicas.Learns(name) {
		var err error
		if config.Learned, err = policies.Learn(ctx, name, j.history.Target().Slice(0, j.trained), j.workload, j.options.Training.Seed); err != nil {
			return nil, err
		}
	}
	policy, err := replicas.New(name, config)
	if err != nil {
		return nil, err
	}
	if err := replicas.CheckNeeds(policy, rules.CPU, rules.Latency, rules.Errors); err != nil {
		return nil, fmt.Errorf("%w, and a replay simulates only cpu, latency and errors", err)
	}
	return policy, nil
}

type atServiceLevel struct {
	policy replicas.Policy
	level  float64
}

func (p atServiceLevel) Decide(now replicas.Situation) replicas.Decision {
	now.ServiceLevel = p.level
	return p.policy.Decide(now)
}
