package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/retrain"
	"github.com/foresail-dev/foresail/trainer"
)

// shardVariable is where an Indexed Job tells each pod its number.
const shardVariable = "JOB_COMPLETION_INDEX"

type trainCommand struct {
	retrain.Options
	store      connect.Flags
	allowEmpty bool
	output     *outputFormat
}

func newTrainCommand() *cobra.Command {
	var c trainCommand
	cmd := &cobra.Command{
		Use:   "train [[NAMESPACE/]NAME...]",
		Short: "Train and publish models for the workloads in the bucket",
		Long: `Train reads each workload's history, fits its models, and makes each one live if it
is no worse than the live one on held-out recent history. It skips workloads with nothing new.

It exits with 1 if a workload or NATS failed, and with 2 if the budget ran out first.`,
		Example: `  foresail train
  foresail train shop/web --model bilstm
  foresail train --bucket s3://foresail --s3-endpoint https://s3.example.com --nats-url nats://nats:4222 --shards 4 --shard 0`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	c.store.AddBucket(flags)
	c.store.AddNATS(flags)
	flags.StringVar(&c.Model.Name, "model", "", "model for workloads that name none: "+strings.Join(trainer.Models(), ", ")+" (default "+trainer.DefaultModel+")")
	flags.StringToStringVar((*map[string]string)(&c.Model.Settings), "set", nil, "settings of that model, as name=value")
	flags.IntVar(&c.Horizon, "horizon", trainer.DefaultHorizon, "steps ahead, for workloads that state none")
	flags.IntVar(&c.Days, "days", 0, "newest days of history to train on (default four weeks, within 2,000 to 120,000 steps)")
	flags.Uint64Var(&c.Seed, "seed", 0, "seed of the models that draw random numbers")
	flags.BoolVar(&c.Again, "again", false, "also train workloads with nothing new")
	flags.IntVar(&c.Workers, "workers", 0, "fits at once; memory grows with it (default the number of cores, at most 4)")
	flags.DurationVar(&c.Budget, "budget", 50*time.Minute, "time after which workloads are left for the next run; 0 for none")
	flags.DurationVar(&c.FitTimeout, "fit-timeout", 10*time.Minute, "time after which one fit gives its best so far; 0 for none")
	flags.IntVar(&c.Shards, "shards", 1, "how many runs share the workloads out")
	flags.IntVar(&c.Shard, "shard", 0, "which of them this is, from 0 [$"+shardVariable+"]")
	flags.IntVar(&c.KeepDays, "keep-days", 90, "days of history to keep; 0 for all")
	flags.IntVar(&c.KeepVersions, "keep-versions", 10, "trainings to keep the models of; 0 for all")
	flags.BoolVar(&c.allowEmpty, "allow-empty", false, "succeed even if no workload has enough history yet, as in a new cluster")
	c.output = addOutputFlag(cmd)
	return cmd
}

func (c *trainCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.complete(cmd, args); err != nil {
		return err
	}
	var unreached error
	if c.Bus, unreached = dialNATS(&c.store, c.Log); c.Bus != nil {
		defer c.Bus.Close()
	}
	status := statusLine(cmd)
	c.Progress = func(result retrain.Result, done, total int) {
		status(fmt.Sprintf("%d of %d: %s %s", done, total, result.Workload, result.Outcome))
	}
	status("Training")
	summary, err := retrain.Run(cmd.Context(), c.Options)
	status("")
	if cmd.Context().Err() != nil {
		return fmt.Errorf("interrupted with %d promoted; the next run does the rest", summary.Count(retrain.Promoted))
	} else if err != nil {
		return err
	}
	if unreached != nil {
		summary.Undelivered = unreached.Error()
	}
	if summary.Workloads == 0 && !c.allowEmpty {
		return fmt.Errorf("%s has no workloads at site %s: add one with foresail import", c.Bucket, c.Site)
	}
	if err := c.output.print(cmd.OutOrStdout(), summary, func(w io.Writer) { printTraining(w, summary) }); err != nil {
		return err
	}
	if !c.store.HasNATS() && summary.Count(retrain.Promoted, retrain.Kept) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Published to %s only, as no --nats-url is given.\n", c.Bucket)
	}
	return c.verdict(summary)
}

// complete fills in the options that are not plain flags.
func (c *trainCommand) complete(cmd *cobra.Command, args []string) (err error) {
	if index := os.Getenv(shardVariable); index != "" && !cmd.Flags().Changed("shard") {
		if c.Shard, err = strconv.Atoi(index); err != nil {
			return fmt.Errorf("$%s: %w", shardVariable, err)
		}
	} else if c.Shards > 1 && !cmd.Flags().Changed("shard") {
		return fmt.Errorf("--shards needs --shard or $%s", shardVariable)
	}
	c.Site, c.Log = c.store.Site, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	for _, arg := range args {
		key, err := workload.ParseKey(c.Site, arg)
		if err != nil {
			return err
		}
		c.Workloads = append(c.Workloads, key)
	}
	c.Model = unqualified(c.Model)
	c.Bucket, err = c.store.OpenBucket()
	return cmp.Or(err, c.Check())
}

func (c *trainCommand) verdict(summary retrain.Summary) error {
	err := summary.Err()
	if errors.Is(err, retrain.ErrOutOfTime) {
		return exitError{err, 2}
	}
	first, waiting := summary.First(retrain.Waiting)
	idle := summary.Count(retrain.Promoted, retrain.Kept, retrain.Unchanged) == 0
	if err == nil && waiting && !c.allowEmpty && (idle || len(c.Workloads) > 0) {
		return fmt.Errorf("%s: %s", first.Workload, first.Detail)
	}
	return err
}

// dialNATS returns nil if no server is named.
func dialNATS(store *connect.Flags, log *slog.Logger) (*bus.Bus, error) {
	if !store.HasNATS() {
		return nil, nil
	}
	config, err := store.BusConfig(log)
	if err != nil {
		return nil, err
	}
	return bus.Dial(config)
}

func printTraining(w io.Writer, summary retrain.Summary) {
	if summary.Count(retrain.Unchanged) < len(summary.Results) {
		fmt.Fprintln(w, "WORKLOAD\tOUTCOME\tLIVE\tMODEL\tSECONDS\tDETAIL")
	}
	for _, result := range summary.Results {
		if result.Outcome == retrain.Unchanged {
			continue
		}
		var main retrain.SlotResult
		if len(result.Slots) > 0 {
			main = result.Slots[0]
		}
		detail := strings.Join(append([]string{result.Detail}, result.Warnings...), "; left out ")
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%.2f\t%s\n", result.Workload, result.Outcome, cmp.Or(main.Live, "-"), cmp.Or(main.Model, "-"), result.Seconds, detail)
	}
	var counts []string
	for _, outcome := range retrain.Outcomes {
		if n := summary.Count(outcome); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", outcome))
		}
	}
	fmt.Fprintf(w, "%s in %.1f s\n", cmp.Or(strings.Join(counts, ", "), "Nothing to train"), summary.Seconds)
}
