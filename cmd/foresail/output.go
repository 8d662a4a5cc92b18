package main

import (
	"encoding/json"
	"errors"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

// outputFormat is the -o flag: a table for people, JSON for programs.
type outputFormat string

const (
	formatTable outputFormat = "table"
	formatJSON  outputFormat = "json"
)

func addOutputFlag(cmd *cobra.Command) *outputFormat {
	format := formatTable
	cmd.Flags().VarP(&format, "output", "o", "table or json")
	return &format
}

func (f *outputFormat) String() string { return string(*f) }
func (f *outputFormat) Type() string   { return "format" }

func (f *outputFormat) Set(text string) error {
	if format := outputFormat(text); format != formatTable && format != formatJSON {
		return errors.New("want table or json, which go to standard output; --help lists the flags that write files")
	}
	*f = outputFormat(text)
	return nil
}

// print writes value as JSON, or lets table write tab-separated cells to be aligned.
func (f *outputFormat) print(w io.Writer, value any, table func(io.Writer)) error {
	if *f == formatJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	table(aligned)
	return aligned.Flush()
}
