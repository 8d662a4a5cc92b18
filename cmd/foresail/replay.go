package main

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/pipelines/report"
	"github.com/foresail-dev/foresail/scorer/series"
)

type replayCommand struct {
	*replayFlags
	format            *outputFormat
	decisions, report string
	details, compare  bool
}

func newReplayCommand() *cobra.Command {
	var c replayCommand
	cmd := &cobra.Command{
		Use:   "replay FILE|WORKLOAD...",
		Short: "Show what Foresail would have done with a history, beside your HPA or VPA",
		Long: `Trains on the first part of a history, then plays the rest through the scaler's own
deciding code and through the baselines, each seeing only the past. It changes nothing.`,
		Example: `  foresail replay load.csv --report report.html
  foresail replay load.csv -f hpa.yaml --replica-capacity 250 --startup 90s
  foresail replay shop/web --prometheus http://localhost:9090 --report report.html
  foresail replay memory/*.csv --signal memory --memory-limit 2Gi
  foresail replay load.csv --policy all`,
		RunE: c.run,
	}
	c.replayFlags, c.format = addReplayFlags(cmd), addOutputFlag(cmd)
	set := cmd.Flags()
	set.StringVar(&c.report, "report", "", "write the report to this HTML file")
	set.StringVar(&c.decisions, "decisions", "", "write every decision to this CSV file")
	set.BoolVar(&c.details, "details", false, "also print elasticity, estimated latency and the PredictiveScaler")
	set.BoolVar(&c.compare, "compare", true, "rank against an HPA or VPA tuned with hindsight; off if --decisions is given without --report")
	return cmd
}

func (c *replayCommand) run(cmd *cobra.Command, args []string) error {
	o, err := c.settle(cmd)
	if err != nil {
		return err
	}
	files := outFiles{inputs: slices.Concat(args, c.manifests)}
	defer files.discard()
	sheet, sheetErr := files.create(c.decisions)
	page, pageErr := files.create(c.report)
	if err := cmp.Or(sheetErr, pageErr); err != nil {
		return err
	}
	var extra []series.Signal
	if !c.sizesMemory() {
		extra = append([]series.Signal{series.Replicas, series.Memory}, o.Training.Signals()...)
	}
	workloads, err := c.in.load(cmd, args, extra...)
	if err != nil {
		return err
	}
	if !c.sizesMemory() && !slices.ContainsFunc(workloads, func(w ingest.Workload) bool { return w.Signals[0].Kind() != series.Memory }) {
		c.in.signal = series.Memory // the input holds no load
		if o, err = c.settle(cmd); err != nil {
			return err
		}
	}

	o.Progress = statusLine(cmd)
	o.Compare = c.compare && (c.decisions == "" || c.report != "" || cmd.Flags().Changed("compare"))
	results, err := replay.Run(cmd.Context(), workloads, o)
	o.Progress("")
	if err != nil {
		return err
	}
	summary, err := report.NewReplay(results, o, c.measured())
	if err == nil && page != nil {
		err = summary.WriteHTML(page)
	}
	if err == nil && sheet != nil {
		err = c.writeDecisions(sheet, results, o)
	}
	if err == nil {
		err = files.commit()
	}
	if err != nil {
		return err
	}
	if *c.format == formatJSON {
		return c.format.print(cmd.OutOrStdout(), summary, nil)
	}
	return summary.WriteText(cmd.OutOrStdout(), c.details)
}

func (c *replayCommand) writeDecisions(w io.Writer, results []replay.Result, o replay.Options) error {
	if c.sizesMemory() {
		return replay.WriteMemory(w, results, o.Memory.Policies)
	}
	return replay.WriteReplicas(w, results, o.Replicas.Policies)
}
