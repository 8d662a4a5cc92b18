package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/pipelines/demo"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/replay"
)

// generatedDays leaves two of each weekday to train on.
const generatedDays = 21

type demoCommand struct {
	fileFlags
	demo.Options
	trace  string
	format *outputFormat
}

func newDemoCommand() *cobra.Command {
	c := demoCommand{Options: demo.Options{Replay: replay.DefaultOptions()}}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Import, train, publish, subscribe and decide, with no services or cluster",
		Long: `Runs the whole chain in one process, on a generated trace or on yours. It prints
Foresail beside the HPA, and leaves report.html and the bucket in a folder.`,
		Example: `  foresail demo
  foresail demo --trace load.csv --out /tmp/demo`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.bind(cmd)
	c.format = addOutputFlag(cmd)
	cmd.Flags().StringVar(&c.trace, "trace", "", "a `file` with one workload's history (default: a generated one)")
	cmd.Flags().StringVar(&c.Dir, "out", "foresail-demo", "the `folder` for the report and the bucket")
	return cmd
}

func (c *demoCommand) history(cmd *cobra.Command) (w ingest.Workload, source string, err error) {
	if c.trace == "" {
		return demo.Generate(generatedDays, 1), demo.GeneratedNote, nil
	}
	name, file, err := c.open(cmd, c.trace)
	if err != nil {
		return w, "", err
	}
	all, err := ingest.Workloads(name, file, ingest.Options{Warn: noteTo(cmd)})
	if err != nil {
		return w, "", err
	}
	if len(all) > 1 {
		return w, "", fmt.Errorf("%s holds %d workloads, and the demo takes one: use foresail replay", name, len(all))
	}
	return all[0], "", nil
}

func (c *demoCommand) run(cmd *cobra.Command, _ []string) error {
	history, source, err := c.history(cmd)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return err
	}
	files, path := outFiles{inputs: []string{c.trace}}, filepath.Join(c.Dir, "report.html")
	defer files.discard()
	page, err := files.create(path)
	if err != nil {
		return err
	}

	status := statusLine(cmd)
	c.Replay.Compare, c.Replay.AlsoMemory, c.Replay.Progress, c.Replay.Training.Zone = true, true, status, c.zone()
	c.Done = func(stage, did string) {
		status("")
		fmt.Fprintf(cmd.ErrOrStderr(), "%-10s %s\n", stage, did)
	}
	summary, err := demo.Run(cmd.Context(), history, c.Options)
	status("")
	if err != nil {
		return err
	}
	summary.Source = source
	if err := summary.WriteHTML(page); err != nil {
		return err
	}
	if err := files.commit(); err != nil {
		return err
	}
	if *c.format == formatJSON {
		return c.format.print(cmd.OutOrStdout(), summary, nil)
	}
	fmt.Fprintln(cmd.ErrOrStderr())
	if err := summary.WriteText(cmd.OutOrStdout(), false); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\nOpen %s for the charts.\n", path)
	return nil
}
