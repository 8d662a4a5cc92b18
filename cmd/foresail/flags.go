package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/foresail-dev/foresail/pipelines/convert"
)

// timeLayouts are the ways to give a time. One without a zone is in UTC.
var timeLayouts = []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly}

// wanted says what a kind of flag takes, in place of Go's own complaint.
var wanted = map[string]string{
	"int":      "a whole number",
	"uint64":   "a whole number",
	"float64":  "a number",
	"duration": "a time such as 90s, 15m or 48h",
	"time":     "a time such as 2026-03-02 09:00, in UTC, or 2026-03-02T09:00:00+01:00",
}

// explainFlagError is every command's FlagErrorFunc.
func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && wanted[invalid.GetFlag().Value.Type()] != "" {
		flag := invalid.GetFlag()
		_, usage := pflag.UnquoteUsage(flag)
		return fmt.Errorf("--%s takes %s, not %q: %s", flag.Name, wanted[flag.Value.Type()], invalid.GetValue(), usage)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var near []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if name := unknown.GetSpecifiedName(); len(name) > 2 && strings.Contains(flag.Name, name) {
			near = append(near, "--"+flag.Name)
		}
	})
	if near != nil {
		return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near, " or "))
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// amount is a number, which may be written as Kubernetes writes CPU.
type amount float64

func (a *amount) Type() string   { return "number" }
func (a *amount) String() string { return strconv.FormatFloat(float64(*a), 'g', -1, 64) }

func (a *amount) Set(text string) error {
	// A quantity would round to nine decimals.
	if v, err := strconv.ParseFloat(text, 64); err == nil {
		*a = amount(v)
		return nil
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return errors.New("want a number such as 250, 0.5 or 500m")
	}
	*a = amount(quantity.AsApproximateFloat64())
	return nil
}

// byteSize is a flag in Kubernetes' notation.
type byteSize float64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string { return convert.Mebibytes(float64(*b)).String() }

func (b *byteSize) Set(text string) error {
	quantity, err := resource.ParseQuantity(text)
	if *b = byteSize(quantity.AsApproximateFloat64()); err != nil || *b < 1<<20 || *b > 1<<50 {
		return errors.New("want a size from 1Mi to 1Pi, such as 512Mi or 2Gi")
	}
	return nil
}

func completeWith(cmd *cobra.Command, flag string, names []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}
