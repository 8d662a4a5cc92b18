package main

import (
	"context"

	"github.com/foresail-dev/foresail/scheduler-plugin/guide"
	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler"
	"github.com/foresail-dev/foresail/scheduler-plugin/webhook"
)

// addParts puts all that works on the cluster in config.Manager.
func (o *options) addParts(ctx context.Context, config scaler.Config) (err error) {
	if config.Guide, err = guide.New(config.Env, o.profiles); err != nil {
		return err
	}
	if config.Memory, err = resize.New(ctx, config.Env, o.webhookAddress != ""); err != nil {
		return err
	}
	if o.webhookAddress != "" {
		if err := webhook.Serve(config.Env, config.Guide, o.webhookAddress, o.webhookConfiguration); err != nil {
			return err
		}
	}
	if o.keda.address != "" {
		if err := o.keda.serve(config.Manager); err != nil {
			return err
		}
	}
	return scaler.Add(ctx, config)
}
