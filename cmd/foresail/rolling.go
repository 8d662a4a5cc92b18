package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/rolling"
	"github.com/foresail-dev/foresail/scorer/settings"
	"github.com/foresail-dev/foresail/trainer"
)

// rollingFlags say when backtest and replay train, and with which settings.
type rollingFlags struct {
	plan     rolling.Plan
	settings []string
}

func addRollingFlags(cmd *cobra.Command) *rollingFlags {
	f := &rollingFlags{plan: rolling.DefaultPlan()}
	set := cmd.Flags()
	set.Float64Var(&f.plan.TrainFraction, "train-fraction", f.plan.TrainFraction, "share of the samples that come before the first training")
	set.DurationVar(&f.plan.Every, "retrain", f.plan.Every, "time between trainings, or 0 to train once; left out, it doubles after every eight, and slow models train once")
	set.DurationVar(&f.plan.History, "retrain-history", f.plan.History, "how far back each retraining reads (default: as foresail train, about four weeks)")
	set.Uint64Var(&f.plan.Seed, "seed", 0, "seed of all that is random in training")
	set.StringArrayVar(&f.settings, "set", nil, "a setting of a model or a policy, as NAME.SETTING=VALUE; may be repeated")
	return f
}

// planFor gives all of models one schedule, so that they can be compared.
func (f *rollingFlags) planFor(cmd *cobra.Command, models ...string) rolling.Plan {
	plan := f.plan
	if cmd.Flags().Changed("retrain") {
		plan.Taper = false
	} else if slices.ContainsFunc(models, rolling.Costly) {
		plan.Every = 0
	}
	return plan
}

// settingsOf sorts --set by owner. A setting that names none is the first one's.
func (f *rollingFlags) settingsOf(owners ...string) (map[string]settings.Text, error) {
	all := map[string]settings.Text{}
	for _, text := range f.settings {
		name, value, found := strings.Cut(text, "=")
		if !found {
			return nil, fmt.Errorf("--set %q is not NAME.SETTING=VALUE", text)
		}
		owner, setting, found := strings.Cut(name, ".")
		if !found {
			owner, setting = owners[0], name
		}
		if !slices.Contains(owners, owner) {
			return nil, fmt.Errorf("--set %q: %q is not among those being run, which are %s", text, owner, strings.Join(slices.Compact(slices.Sorted(slices.Values(owners))), ", "))
		}
		if all[owner] == nil {
			all[owner] = settings.Text{}
		}
		all[owner][setting] = value
	}
	return all, nil
}

// expand returns names without repeats, with all of known in place of "all".
func expand(names, known []string) []string {
	var unique []string
	for _, name := range names {
		meant := []string{strings.TrimSpace(name)}
		if meant[0] == "all" {
			meant = known
		}
		for _, name := range meant {
			if name != "" && !slices.Contains(unique, name) {
				unique = append(unique, name)
			}
		}
	}
	return unique
}

// unqualified lets a command with one model take MODEL.SETTING, as the others do.
func unqualified(model workload.Choice) workload.Choice {
	plain := maps.Clone(model.Settings)
	clear(plain)
	for name, value := range model.Settings {
		plain[strings.TrimPrefix(name, cmp.Or(model.Name, trainer.DefaultModel)+".")] = value
	}
	return workload.Choice{Name: model.Name, Settings: plain}
}
