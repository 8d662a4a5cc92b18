package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/pipelines/convert"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/trainer"
)

// replayFlags say what to replay.
type replayFlags struct {
	in        *inputFlags
	rolling   *rollingFlags
	options   replay.Options
	policies  []string
	baseline  string
	manifests []string
}

func addReplayFlags(cmd *cobra.Command) *replayFlags {
	f := &replayFlags{in: addInputFlags(cmd), rolling: addRollingFlags(cmd), options: replay.DefaultOptions()}
	set, r, m := cmd.Flags(), &f.options.Replicas, &f.options.Memory
	set.StringSliceVar(&f.policies, "policy", nil, fmt.Sprintf("policies to replay, or all; the first is judged against the baseline. For load: %s. For memory: %s",
		strings.Join(replay.ReplicaPolicies(), ", "), strings.Join(memory.Policies(), ", ")))
	set.StringVar(&f.baseline, "baseline", "", "the policy that you have today (default hpa; for memory vpa, or static with --memory-limit)")
	set.StringArrayVarP(&f.manifests, "manifest", "f", nil, "a YAML or JSON file with your HPAs, VPAs and Deployments, to replay and convert; may be repeated")
	set.StringVar(&f.rolling.plan.Model, "model", trainer.DefaultModel, "the model of load: "+strings.Join(trainer.Models(), ", "))

	set.Var((*amount)(&r.Capacity), "replica-capacity", "the load that one replica serves when fully busy (default: picked from the history)")
	set.DurationVar(&r.Startup, "startup", r.Startup, "from asking for a replica until it serves")
	set.DurationVar(&r.MetricLag, "metric-lag", 0, "from a sample's time until a policy sees it")
	set.IntVar(&r.Min, "min-replicas", r.Min, "the fewest replicas; overrides the HPA's")
	set.IntVar(&r.Max, "max-replicas", r.Max, "the most replicas; overrides the HPA's")
	set.Float64Var(&r.ServiceLevel, "service-level", r.ServiceLevel, "share of steps that should have enough ready capacity")
	set.DurationVar(&r.Queue.ServiceTime, "service-time", r.Queue.ServiceTime, "of one request on an idle replica, for the estimate of latency")

	set.Var((*byteSize)(&m.Limit), "memory-limit", "the memory limit that a pod has today, such as 2Gi")
	set.Var((*byteSize)(&m.Min), "min-memory", "the lowest memory size; overrides the VPA's")
	set.Var((*byteSize)(&m.Max), "max-memory", "the highest memory size; overrides the VPA's")

	policies := slices.Compact(slices.Sorted(slices.Values(append(replay.ReplicaPolicies(), memory.Policies()...))))
	completeWith(cmd, "baseline", policies)
	completeWith(cmd, "policy", append(policies, "all"))
	completeWith(cmd, "model", trainer.Models())
	return f
}

// settle checks the flags, and reads the manifests.
func (f *replayFlags) settle(cmd *cobra.Command) (replay.Options, error) {
	o, given := f.options, cmd.Flags().Changed
	if given("replica-capacity") && o.Replicas.Capacity == 0 {
		return o, errors.New("the replica capacity must be above 0")
	}
	for _, path := range f.manifests {
		if err := readManifests(&o.Manifests, path); err != nil {
			return o, err
		}
	}
	o.Training = f.rolling.planFor(cmd, f.rolling.plan.Model)
	o.Training.Zone = f.in.zone()
	o.Replicas.KeepMin, o.Replicas.KeepMax = given("min-replicas"), given("max-replicas")
	if o.Memory.Limit > 0 && len(o.Manifests.VPAs) == 0 {
		o.Memory.Baseline = "static"
	}
	o.Memory.Container = f.in.signal.Container()
	o.AlsoMemory = f.policies == nil || o.Memory.Limit > 0 || len(o.Manifests.VPAs) > 0
	if err := f.choose(&o); err != nil {
		return o, err
	}
	return o, o.Check()
}

func (f *replayFlags) sizesMemory() bool { return f.in.signal.Kind() == series.Memory }

// choose gives --policy, --baseline and --set to the signal that is replayed. A
// setting of a policy that only the other signal has goes there.
func (f *replayFlags) choose(o *replay.Options) error {
	own, other, known := &o.Replicas.Choice, &o.Memory.Choice, replay.ReplicaPolicies()
	if f.sizesMemory() {
		own, other, known = other, own, memory.Policies()
	}
	if f.policies != nil {
		if own.Policies = expand(f.policies, known); len(own.Policies) == 0 {
			return errors.New("--policy names no policy")
		}
	}
	own.Baseline = cmp.Or(f.baseline, own.Baseline)

	owners := append(slices.Clip(own.Policies), own.Baseline)
	if !f.sizesMemory() {
		owners = slices.Concat(owners, other.Policies, []string{o.Training.Model})
	}
	all, err := f.rolling.settingsOf(owners...)
	if err != nil {
		return err
	}
	own.Settings, other.Settings, o.Training.Settings = all, maps.Clone(all), all[o.Training.Model]
	maps.DeleteFunc(other.Settings, func(owner string, _ settings.Text) bool { return slices.Contains(known, owner) })
	return nil
}

// measured returns what a metrics server is asked for, as a PredictiveScaler states it.
func (f *replayFlags) measured() (spec v1alpha1.PredictiveScalerSpec) {
	target := f.in.target
	if spec.TargetRef.Kind = target.Kind; target.Query != "" {
		spec.Load = &v1alpha1.Load{Query: target.Query}
	} else if target.Ingress.Preset != "" {
		spec.Load = &v1alpha1.Load{Preset: target.Ingress.Preset, Service: target.Ingress.Service}
	}
	return spec
}

func readManifests(manifests *convert.Manifests, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := manifests.Read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
