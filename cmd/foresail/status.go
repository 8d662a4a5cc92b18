package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// statusLine returns a function that shows what is being done on one line of a
// terminal, and nothing anywhere else. An empty text clears the line.
func statusLine(cmd *cobra.Command) func(doing string) {
	terminal, isFile := cmd.ErrOrStderr().(*os.File)
	if !isFile || !term.IsTerminal(int(terminal.Fd())) {
		return func(string) {}
	}
	return func(doing string) { fmt.Fprintf(terminal, "\r\x1b[K%.78s", doing) }
}

// noteTo returns a function that remarks on an input.
func noteTo(cmd *cobra.Command) func(message string) {
	return func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), "foresail: note:", message) }
}
