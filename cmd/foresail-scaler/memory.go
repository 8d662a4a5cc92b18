package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/hook"
	"github.com/foresail-dev/foresail/scheduler-plugin/webhook"
)

func memoryPart(flags *pflag.FlagSet) func(hook.Env, *hook.Set) error {
	address := flags.String("webhook-address", "", "`host:port` of the webhook that sizes and routes new pods; empty turns it off")
	configuration := flags.String("webhook-configuration", "foresail", "`name` of the MutatingWebhookConfiguration that calls it")
	return func(env hook.Env, set *hook.Set) (err error) {
		if set.Memory, err = resize.New(context.Background(), env, *address != ""); err != nil || *address == "" {
			return err
		}
		return webhook.Serve(env, set, *address, *configuration)
	}
}
