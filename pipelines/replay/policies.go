package replay

import (
	"slices"
	"strconv"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/settings"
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
func (j *replicaJob) policies(names []string) ([]replicas.Policy, error) {
	var all []replicas.Policy
	for _, name := range names {
		policy, err := j.policy(name)
		if err != nil {
			return nil, err
		}
		all = append(all, policy)
	}
	if !j.options.Compare || !slices.Contains(names, replicas.DefaultPolicy) {
		return all, nil
	}
	for _, level := range curveLevels {
		policy, err := j.policy(replicas.DefaultPolicy)
		if err != nil {
			return nil, err
		}
		all = append(all, atServiceLevel{policy, level})
	}
	return all, nil
}

func (j *replicaJob) policy(name string) (replicas.Policy, error) {
	config := replicas.Config{Settings: j.Settings[name]}
	switch name {
	case hpaPolicy:
		return replicas.Guard(j.HPA.Policy()), nil
	case oraclePolicy:
		return replicas.Oracle{Load: j.result.Load, Lag: j.workload.Lag()}, config.Settings.Apply(name, nil)
	case staticPolicy:
		if len(config.Settings) == 0 {
			count := j.workload.Needed(peak(j.history.Target().Slice(0, j.trained)))
			config.Settings = settings.Text{"replicas": strconv.Itoa(count)}
		}
	}
	return replicas.New(name, config)
}

type atServiceLevel struct {
	policy replicas.Policy
	level  float64
}

func (p atServiceLevel) Decide(now replicas.Situation) replicas.Decision {
	now.ServiceLevel = p.level
	return p.policy.Decide(now)
}
