package main

import (
	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/scheduler-plugin/guide"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/hook"
)

func placementPart(flags *pflag.FlagSet) func(hook.Env, *hook.Set) error {
	profiles := flags.StringSlice("scheduler-profiles", []string{"foresail-scheduler"},
		"`names` of foresail-scheduler's profiles: the only ones that pods are routed to")
	return func(env hook.Env, set *hook.Set) (err error) {
		set.Placement, err = guide.New(env, *profiles)
		return err
	}
}
