package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/inspect"
)

func newInspectCommand() *cobra.Command {
	var in fileFlags
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what is understood of a file: its series, step, gaps and seasonality",
		Example: `  foresail inspect load.csv
  foresail inspect export.csv --time-zone Europe/Berlin --date-order day-first
  gzip -c load.csv | foresail inspect - -o json`,
		Args: cobra.ExactArgs(1),
	}
	in.bind(cmd)
	format := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, file, err := in.open(cmd, args[0])
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: no such file, and inspect reads only files", args[0])
		}
		if err != nil {
			return err
		}
		report := inspect.File(file)
		return format.print(cmd.OutOrStdout(), report, func(w io.Writer) {
			printInspection(w, report)
			printWorkloads(w, name, file)
		})
	}
	return cmd
}

func printInspection(w io.Writer, report inspect.Report) {
	fmt.Fprintf(w, "Format:\t%s\n", report.Format)
	for _, note := range report.Notes {
		fmt.Fprintf(w, "Note:\t%s\n", note)
	}
	for _, s := range report.Series {
		fmt.Fprintf(w, "\nSeries:\t%s\n", escaped(s.Name))
		fmt.Fprintf(w, "Samples:\t%d, from %s to %s\n", s.Samples, s.Start.Format(time.RFC3339), s.End.Format(time.RFC3339))
		unit, per := string(s.Unit), 1.0
		if s.Unit == files.Bytes && s.Max >= 1<<20 {
			unit, per = "MiB", 1<<20
		}
		fmt.Fprintf(w, "Values:\t%s\n", strings.TrimSpace(fmt.Sprintf("least %.6g, mean %.6g, peak %.6g %s", s.Min/per, s.Mean/per, s.Max/per, unit)))
		if s.Problem != "" {
			fmt.Fprintf(w, "Problem:\t%s\n", s.Problem)
			continue
		}
		fmt.Fprintf(w, "Step:\t%s", secondsText(s.StepSeconds))
		if s.Merged > 0 {
			fmt.Fprintf(w, " (samples that share a step with another: %d)", s.Merged)
		}
		if s.Gaps == 0 {
			fmt.Fprint(w, "\nGaps:\tnone\n")
		} else {
			fmt.Fprintf(w, "\nGaps:\t%d, missing %d steps; the longest is %s from %s\n",
				s.Gaps, s.MissingSteps, secondsText(s.LongestGapSeconds), s.LongestGapStart.Format(time.RFC3339))
		}
		seasons := []string{"none found"}
		for i, season := range s.Seasons {
			seasons = append(seasons[:i], fmt.Sprintf("%s (correlation %.2f)", season.Period, season.Correlation))
		}
		fmt.Fprintf(w, "Seasonality:\t%s\nShape:\t%s\n", strings.Join(seasons, ", "), s.Sparkline)
	}
}

// printWorkloads shows what the other commands would make of the file.
func printWorkloads(w io.Writer, name string, file *files.File) {
	fmt.Fprintln(w)
	file.Notes = nil // they are shown already
	note := func(message string) { fmt.Fprintf(w, "Note:\t%s\n", escaped(message)) }
	workloads, err := ingest.Workloads(name, file, ingest.Options{Warn: note})
	if err != nil {
		note(err.Error())
	}
	for _, found := range workloads {
		fmt.Fprintf(w, "Workload:\t%s, with %s\n", escaped(path.Join(found.Namespace, found.Name)), escaped(fmt.Sprint(found.Signals)))
	}
}

// escaped keeps a name's control characters off the terminal.
func escaped(text string) string {
	quoted := strings.ReplaceAll(strconv.Quote(text), `\"`, `"`)
	return quoted[1 : len(quoted)-1]
}

func secondsText(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond).String()
}
