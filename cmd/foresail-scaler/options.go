package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/pipelines/record"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/forecast"
)

const defaultPeriod = 15 * time.Second

type options struct {
	kube     *kubeFlags
	services connect.Flags
	source   sources.Config
	keda     kedaFlags

	namespace, dataDir                        string
	step, period, maxModelAge, recordEvery    time.Duration
	natsListen, metricsAddress, healthAddress string
	profileAddress                            string
	natsTokenSecret                           string
	webhookAddress, webhookConfiguration      string
	profiles                                  []string
	leaderElect                               bool
	logLevel, logFormat                       string
}

func (o *options) add(flags *pflag.FlagSet) {
	flags.StringVar(&o.namespace, "namespace", "", "Foresail's own namespace, for its lease and the pause switch; by default the pod's")
	flags.StringVar(&o.dataDir, "data-dir", "foresail-data", "`directory` for models, recent samples and unsent history")
	flags.DurationVar(&o.step, "step", time.Minute, "time between the samples that are recorded and forecast")
	flags.DurationVar(&o.period, "period", 0, "time between looks at the load; it divides the step (default 15s, or the step if 15s does not divide it)")
	flags.DurationVar(&o.maxModelAge, "max-model-age", 72*time.Hour, "age of its last sample at which a model is no longer used")
	flags.DurationVar(&o.recordEvery, "record-every", record.DefaultEvery, "time between deliveries of history")
	flags.StringVar(&o.natsListen, "nats-listen", "", "`host:port` at which the embedded NATS serves the trainer and the scheduler")
	flags.StringVar(&o.natsTokenSecret, "nats-token-secret", "", "`name` of a Secret with the token that the embedded NATS asks for; made if it is missing")
	flags.StringVar(&o.metricsAddress, "metrics-address", ":8080", "`host:port` of /metrics; 0 turns it off")
	flags.StringVar(&o.healthAddress, "health-address", ":8081", "`host:port` of /healthz and /readyz; 0 turns them off")
	flags.StringVar(&o.profileAddress, "pprof-address", "", "`host:port` of Go's profiles; off if empty")
	flags.StringVar(&o.webhookAddress, "webhook-address", "", "`host:port` of the webhook that sizes and routes new pods; empty turns it off")
	flags.StringVar(&o.webhookConfiguration, "webhook-configuration", "foresail", "`name` of the MutatingWebhookConfiguration that calls it")
	flags.StringSliceVar(&o.profiles, "scheduler-profiles", []string{"foresail-scheduler"}, "`names` of foresail-scheduler's profiles: the only ones that pods are routed to")
	flags.BoolVar(&o.leaderElect, "leader-elect", true, "decide only while holding the lease")
	flags.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&o.logFormat, "log-format", "json", "json or text")
	o.services.AddBucket(flags)
	o.services.AddNATS(flags)
	o.source.AddFlags(flags)
	o.keda.add(flags)
}

// complete fills in the defaults that depend on other flags, and checks them all.
func (o *options) complete() error {
	if o.step%defaultPeriod == 0 {
		o.period = cmp.Or(o.period, defaultPeriod)
	}
	o.period = cmp.Or(o.period, o.step)
	switch {
	case o.step < forecast.MinStep || 24*time.Hour%o.step != 0:
		return fmt.Errorf("--step must be at least %s and divide a day, which %s does not", forecast.MinStep, o.step)
	case o.period < forecast.MinStep || o.step%o.period != 0:
		return fmt.Errorf("--period must be at least %s and divide the step of %s, which %s does not", forecast.MinStep, o.step, o.period)
	case o.maxModelAge <= 0 || o.recordEvery <= 0:
		return errors.New("--max-model-age and --record-every must be above zero")
	case o.natsListen != "" && o.services.HasNATS():
		return errors.New("set --nats-url for a server elsewhere or --nats-listen for the embedded one, not both")
	}
	if err := os.MkdirAll(o.dataDir, 0o777); err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	return nil
}

func (o *options) logHandler() (slog.Handler, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(o.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", o.logLevel)
	}
	switch settings := (&slog.HandlerOptions{Level: level}); o.logFormat {
	case "json":
		return slog.NewJSONHandler(os.Stderr, settings), nil
	case "text":
		return slog.NewTextHandler(os.Stderr, settings), nil
	}
	return nil, fmt.Errorf("--log-format must be json or text, not %q", o.logFormat)
}
