package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/pipelines/report"
	"github.com/foresail-dev/foresail/scorer/explain"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

type explainCommand struct {
	in         *inputFlags
	format     *outputFormat
	options    trainer.Options
	settings   []string
	at         time.Time
	ahead, top int
	version    string
}

func newExplainCommand() *cobra.Command {
	var c explainCommand
	cmd := &cobra.Command{
		Use:   "explain FILE|WORKLOAD",
		Short: "Say why a forecast is what it is",
		Long: `Fits a model to a history, or takes a published one, and accounts for its forecast
from the last sample: what each input adds, which inputs matter in general, the
way through a tree, and an ensemble's members.`,
		Example: `  foresail explain load.csv
  foresail explain load.csv --model forest --at 2026-03-02T09:00:00Z --ahead 5
  foresail explain shop/web --version live`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	c.in, c.format = addInputFlags(cmd), addOutputFlag(cmd)
	set := cmd.Flags()
	set.StringVar(&c.options.Model, "model", trainer.DefaultModel, "model to fit: "+strings.Join(trainer.Models(), ", "))
	set.StringArrayVar(&c.settings, "set", nil, "a setting of the model, as SETTING=VALUE; may be repeated")
	set.Uint64Var(&c.options.Seed, "seed", 0, "seed of all that is random in training")
	set.StringVar(&c.version, "version", "", "explain the workload's published model instead: live, or a `version` that foresail models shows")
	set.TimeVar(&c.at, "at", time.Time{}, timeLayouts, "see nothing later than this (default: the whole history)")
	set.IntVar(&c.ahead, "ahead", 1, "which step ahead to explain")
	set.IntVar(&c.top, "top", 10, "most rows in a table, or 0 for all")
	for _, fitting := range []string{"model", "set", "seed", "step"} {
		cmd.MarkFlagsMutuallyExclusive("version", fitting)
	}
	completeWith(cmd, "model", trainer.Models())
	return cmd
}

func (c *explainCommand) run(cmd *cobra.Command, args []string) error {
	if c.ahead < 1 || c.ahead > forecast.MaxHorizon {
		return fmt.Errorf("--ahead must be from 1 to %d steps", forecast.MaxHorizon)
	}
	find := c.fitted
	if c.version != "" {
		find = c.published
	}
	trained, history, err := find(cmd, args)
	if err != nil {
		return err
	}
	r, err := explain.Forecast(trained, history, c.ahead)
	if err != nil {
		return err
	}
	return c.format.print(cmd.OutOrStdout(), r, func(w io.Writer) { report.WriteExplanation(w, r, c.top) })
}

// history ends at the last sample that --at allows.
func (c *explainCommand) history(cmd *cobra.Command, args []string, extra []series.Signal) (series.Frame, error) {
	w, err := c.in.loadOne(cmd, args, extra...)
	if err != nil || c.at.IsZero() {
		return w.Frame, err
	}
	if c.at.Before(w.Start) {
		return w.Frame, fmt.Errorf("--at is before the history, which starts at %s", w.Start.UTC().Format(time.RFC3339))
	}
	seen := w.Slice(0, min(w.Len(), int(c.at.Sub(w.Start)/w.Step)+1))
	return seen.Slice(0, seen.Target().Split(1)), nil
}

func (c *explainCommand) fitted(cmd *cobra.Command, args []string) (_ *forecast.Trained, history series.Frame, _ error) {
	o := c.options
	settings, err := (&rollingFlags{settings: c.settings}).settingsOf(o.Model)
	if err != nil {
		return nil, history, err
	}
	o.Settings, o.Horizon, o.Zone, o.Workers = settings[o.Model], max(c.ahead, trainer.DefaultHorizon), c.in.zone(), runtime.GOMAXPROCS(0)
	if err := o.Check(); err != nil {
		return nil, history, err
	}
	if history, err = c.history(cmd, args, o.Signals()); err != nil {
		return nil, history, err
	}
	status := statusLine(cmd)
	status("fitting " + o.Model)
	defer status("")
	trained, err := trainer.Fit(cmd.Context(), history, o)
	if err != nil {
		return nil, history, fmt.Errorf("%s: %w", args[0], err)
	}
	return trained, history, cmd.Context().Err()
}

func (c *explainCommand) published(cmd *cobra.Command, args []string) (_ *forecast.Trained, history series.Frame, _ error) {
	payload, err := c.payload(cmd, args[0])
	if err != nil {
		return nil, history, err
	}
	trained, err := forecast.Decode(payload)
	if err != nil {
		return nil, history, err
	}
	if !c.at.IsZero() && c.at.Before(trained.Through()) {
		return nil, history, fmt.Errorf("that version has seen the history up to %s: choose a later --at or an earlier --version", trained.Through().UTC().Format(time.RFC3339))
	}
	c.in.step, c.in.signal = trained.Tail.Step, trained.Tail.Signals[0]
	history, err = c.history(cmd, args, trained.Tail.Signals[1:])
	return trained, history, err
}

func (c *explainCommand) payload(cmd *cobra.Command, name string) ([]byte, error) {
	ctx := cmd.Context()
	b, err := c.in.store.OpenBucket()
	if err != nil {
		return nil, err
	}
	ref, err := (&modelsCommand{store: c.in.store, bucket: b}).resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	if c.in.signal != series.Load {
		ref = registry.Forecast(ref.Key, c.in.signal)
	}
	var chosen registry.Pointer
	models := registry.New(b)
	if c.version == "live" {
		chosen, err = models.Live(ctx, ref)
	} else {
		chosen.Version, err = models.Find(ctx, ref, c.version)
	}
	if c.version == "live" && errors.Is(err, bucket.ErrNotFound) {
		return nil, fmt.Errorf("%s has no live model yet: run foresail train", ref)
	}
	if err != nil {
		return nil, err
	}
	return models.Load(ctx, chosen.Version)
}
