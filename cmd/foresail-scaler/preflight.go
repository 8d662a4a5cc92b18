package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"

	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/scheduler-plugin/preflight"
)

const checkTimeout = 20 * time.Second

type check struct {
	name string
	run  func(context.Context) (found string, err error)
}

func newPreflightCommand(kube *kubeFlags) *cobra.Command {
	o := options{kube: kube}
	cmd := &cobra.Command{
		Use:   "preflight",
		Short: "Check the cluster's version, resize support, metrics and credentials",
		Long:  "Preflight takes the scaler's flags for metrics, bucket and NATS. It changes nothing, but writes and removes one small object in the bucket.",
		Example: `  # Before a default install
  foresail-scaler preflight

  # With services of your own
  foresail-scaler preflight --prometheus http://localhost:9090 --bucket s3://foresail --s3-endpoint https://s3.example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks, err := o.checks()
			if err != nil {
				return err
			}
			return runChecks(cmd, checks)
		},
	}
	o.services.AddBucket(cmd.Flags())
	o.services.AddNATS(cmd.Flags())
	o.source.AddFlags(cmd.Flags())
	return cmd
}

func (o *options) checks() ([]check, error) {
	cluster, _, err := o.kube.load()
	if err != nil {
		return nil, err
	}
	cluster.Timeout = checkTimeout
	kube, err := kubernetes.NewForConfig(cluster)
	if err != nil {
		return nil, err
	}
	source, err := o.openSource(cluster)
	if err != nil {
		return nil, err
	}
	checks := []check{
		{"version", func(context.Context) (string, error) { return preflight.Version(cluster) }},
		{"resize", func(ctx context.Context) (string, error) { return preflight.Resize(ctx, kube) }},
		{"metrics", func(ctx context.Context) (string, error) { return preflight.Metrics(ctx, kube, source) }},
	}
	if o.services.HasBucket() && o.services.Bucket != connect.DefaultBucket {
		store, err := o.services.OpenBucket()
		if err != nil {
			return nil, err
		}
		checks = append(checks, check{"bucket", func(ctx context.Context) (string, error) { return preflight.Bucket(ctx, store, o.services.Site) }})
	}
	if o.services.HasNATS() {
		nats, err := o.services.BusConfig(nil)
		if err != nil {
			return nil, err
		}
		checks = append(checks, check{"nats", func(ctx context.Context) (string, error) { return preflight.NATS(ctx, nats) }})
	}
	return checks, nil
}

func runChecks(cmd *cobra.Command, checks []check) error {
	failed := 0
	for _, c := range checks {
		ctx, cancel := context.WithTimeout(cmd.Context(), checkTimeout)
		found, err := c.run(ctx)
		cancel()
		verdict := "ok"
		if err != nil {
			verdict, found = "FAILED", err.Error()
			failed++
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%-8s %-7s %s\n", c.name, verdict, found)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d checks failed", failed, len(checks))
	}
	return nil
}
