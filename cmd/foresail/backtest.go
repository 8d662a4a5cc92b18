package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/pipelines/backtest"
	"github.com/foresail-dev/foresail/pipelines/report"
	"github.com/foresail-dev/foresail/scorer/forecast"
	"github.com/foresail-dev/foresail/trainer"
)

type backtestCommand struct {
	in                  *inputFlags
	rolling             *rollingFlags
	format              *outputFormat
	options             backtest.Options
	predictions, report string
}

func newBacktestCommand() *cobra.Command {
	var c backtestCommand
	cmd := &cobra.Command{
		Use:   "backtest FILE|WORKLOAD...",
		Short: "Measure how well models would have forecast a history",
		Long: `Trains on the first part of a history, then forecasts from every later sample, each
time from the past alone, and compares the forecasts with what came.`,
		Example: `  foresail backtest load.csv
  foresail backtest load.csv --model auto,arima,linear --report models.html
  foresail backtest load.csv --model bilstm --set units=64 --horizon 10 --predictions out.csv`,
		RunE: c.run,
	}
	c.in, c.rolling, c.format = addInputFlags(cmd), addRollingFlags(cmd), addOutputFlag(cmd)
	set := cmd.Flags()
	set.StringSliceVar(&c.options.Models, "model", []string{trainer.DefaultModel}, "models to compare, or all: "+strings.Join(trainer.Models(), ", "))
	set.IntVar(&c.rolling.plan.Horizon, "horizon", trainer.DefaultHorizon, "how many steps ahead to forecast")
	set.StringVar(&c.predictions, "predictions", "", "write every forecast to this CSV file")
	set.StringVar(&c.report, "report", "", "write the table and charts to this HTML file")
	completeWith(cmd, "model", append(trainer.Models(), "all"))
	return cmd
}

func (c *backtestCommand) settle(cmd *cobra.Command) (o backtest.Options, err error) {
	o = c.options
	if o.Models = expand(o.Models, trainer.Models()); len(o.Models) == 0 {
		return o, errors.New("--model names no model")
	}
	if o.Training = c.rolling.planFor(cmd, o.Models...); o.Training.Horizon < 1 {
		return o, fmt.Errorf("--horizon must be from 1 to %d steps", forecast.MaxHorizon)
	}
	if o.Settings, err = c.rolling.settingsOf(o.Models...); err != nil {
		return o, err
	}
	o.Training.Zone, o.Progress = c.in.zone(), statusLine(cmd)
	return o, o.Check()
}

func (c *backtestCommand) run(cmd *cobra.Command, args []string) error {
	o, err := c.settle(cmd)
	if err != nil {
		return err
	}
	files := outFiles{inputs: args}
	defer files.discard()
	sheet, sheetErr := files.create(c.predictions)
	page, pageErr := files.create(c.report)
	if err := cmp.Or(sheetErr, pageErr); err != nil {
		return err
	}
	workloads, err := c.in.load(cmd, args, o.Signals()...)
	if err != nil {
		return err
	}

	var predictions backtest.Predictions
	if sheet != nil {
		predictions = backtest.NewPredictions(sheet)
		o.Each = predictions.Add
	}
	comparisons, err := backtest.Compare(cmd.Context(), workloads, o)
	o.Progress("")
	if err == nil && sheet != nil {
		err = predictions.Flush()
	}
	if err != nil {
		return err
	}
	summary := report.NewBacktest(comparisons)
	if page != nil {
		if err := summary.WriteHTML(page); err != nil {
			return err
		}
	}
	if err := files.commit(); err != nil {
		return err
	}
	if *c.format == formatJSON {
		err = c.format.print(cmd.OutOrStdout(), summary, nil)
	} else {
		err = summary.WriteText(cmd.OutOrStdout())
	}
	if err == nil && slices.ContainsFunc(comparisons, func(c backtest.Comparison) bool { return c.Refusals != nil }) {
		err = errors.New("not every model could be fitted")
	}
	return err
}
