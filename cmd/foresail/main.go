// Command foresail imports metric history, trains and publishes models, and
// replays history to show what Foresail would have done.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // zones must load in an image that has no zone files

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/cmd/internal/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "foresail:", err)
		exit := exitError{code: 1}
		errors.As(err, &exit)
		os.Exit(exit.code)
	}
}

// exitError is a failure with an exit code of its own.
type exitError struct {
	error
	code int
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "foresail",
		Short:         "Predictive autoscaling and placement for Kubernetes",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	version.Add(root)
	root.AddCommand(
		// One line a command, in alphabetical order.
		newBacktestCommand(),
		newDemoCommand(),
		newExplainCommand(),
		newImportCommand(),
		newInspectCommand(),
		newModelsCommand(),
		newReplayCommand(),
		newTrainCommand(),
	)
	return root
}
