// Command foresail-scheduler is kube-scheduler with the Foresail plugin.
package main

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-base/cli"
	_ "k8s.io/component-base/logs/json/register"
	_ "k8s.io/component-base/metrics/prometheus/clientgo"
	_ "k8s.io/component-base/metrics/prometheus/version"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/cmd/kube-scheduler/app"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/cmd/internal/version"
	"github.com/foresail-dev/foresail/scheduler-plugin/nodes"
	"github.com/foresail-dev/foresail/scheduler-plugin/plugin"
)

func main() { os.Exit(cli.Run(newCommand())) }

func newCommand() *cobra.Command {
	var s subscription
	cmd := app.NewSchedulerCommand(app.WithPlugin(plugin.Name, s.newPlugin))
	own := pflag.NewFlagSet("foresail", pflag.ContinueOnError)
	s.flags.AddNATS(own)
	cmd.Flags().AddFlagSet(own)
	cmd.Use = "foresail-scheduler"
	// kube-scheduler's help lists only its own flags.
	cmd.Long = "kube-scheduler with the Foresail plugin, which scores nodes by the risk that forecast use\n" +
		"exceeds them. Enable the plugin in a profile of --config.\n\nForesail flags:\n\n" + own.FlagUsages()

	cmd.AddCommand(version.NewCommand())

	applyFeatures, run := cmd.PersistentPreRunE, cmd.RunE
	cmd.PersistentPreRunE = nil
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("version") {
			return version.Print(cmd, args)
		}
		if err := emulateCluster(cmd.Flags()); err != nil {
			return err
		}
		if err := applyFeatures(cmd, args); err != nil {
			return err
		}
		return run(cmd, args)
	}
	return cmd
}

// subscription is the one connection to NATS that all profiles share.
type subscription struct {
	flags connect.Flags
	board nodes.Board
	once  sync.Once
}

func (s *subscription) newPlugin(ctx context.Context, args runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	var err error
	s.once.Do(func() { err = s.start(ctx) })
	if err != nil {
		return nil, err
	}
	return plugin.New(args, handle, &s.board, time.Now)
}

func (s *subscription) start(ctx context.Context) error {
	registerMetrics(&s.board)
	log := slog.New(logr.ToSlogHandler(klog.Background()))
	if !s.flags.HasNATS() {
		log.Warn("no --nats-url is given, so there are no forecasts: pods count by their requests")
		return nil
	}
	config, err := s.flags.BusConfig(log)
	if err != nil {
		return err
	}
	config.Patient = true
	connection, err := bus.Dial(config)
	if err != nil {
		return err
	}
	go func() {
		defer connection.Close()
		s.board.Follow(ctx, connection, log)
	}()
	return nil
}
