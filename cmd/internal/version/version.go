// Package version gives Foresail's programs their `version` command.
package version

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// NewCommand prints what the Go toolchain recorded in the program, so no build flag can make it wrong.
func NewCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, RunE: Print}
}

// Print prints the version of cmd's program.
func Print(cmd *cobra.Command, _ []string) error {
	info, found := debug.ReadBuildInfo()
	if !found {
		return errors.New("this program was built without a record of its version")
	}
	line := fmt.Sprintf("%s %s %s %s/%s", cmd.Root().Name(), info.Main.Version, info.GoVersion, runtime.GOOS, runtime.GOARCH)
	for _, module := range info.Deps {
		if module.Path == "k8s.io/kubernetes" {
			line += " kube-scheduler " + module.Version
		}
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), line)
	return err
}
