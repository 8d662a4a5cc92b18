// Package version has Foresail's programs tell their version.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// Add gives root the command version, and the flag --version.
func Add(root *cobra.Command) {
	root.Version = of(root.Name())
	root.SetVersionTemplate("{{.Version}}\n")
	root.AddCommand(NewCommand())
}

// NewCommand returns the command alone, for a program that has a flag of that name.
func NewCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, RunE: Print}
}

// Print prints the version of cmd's program.
func Print(cmd *cobra.Command, _ []string) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), of(cmd.Root().Name()))
	return err
}

// of gives what the Go toolchain recorded in the program, so no build flag can make it wrong.
func of(program string) string {
	info, found := debug.ReadBuildInfo()
	if !found {
		return program + " was built without a record of its version"
	}
	line := fmt.Sprintf("%s %s %s %s/%s", program, info.Main.Version, info.GoVersion, runtime.GOOS, runtime.GOARCH)
	for _, module := range info.Deps {
		if module.Path == "k8s.io/kubernetes" {
			line += " kube-scheduler " + module.Version
		}
	}
	return line
}
