package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

type modelsCommand struct {
	store  connect.Flags
	output *outputFormat
	bucket bucket.Bucket
	models *registry.Registry
}

func newModelsCommand() *cobra.Command {
	cmd := newModelsSubcommand("models", "List, show, pin and roll back models", cobra.NoArgs, (*modelsCommand).list)
	cmd.Long = `Models are kept in slots, each a line of versions of which one is live. A SLOT is
NAMESPACE/NAME/SLOT as listed, or [NAMESPACE/]NAME for the forecast of that workload's load.`
	cmd.Example = `  foresail models
  foresail models show shop/web
  foresail models rollback shop/web
  foresail models pin shop/-/memory 7
  foresail models unpin shop/web`
	cmd.AddCommand(
		newModelsSubcommand("list [[NAMESPACE/]NAME]", "List the live models", cobra.MaximumNArgs(1), (*modelsCommand).list),
		newModelsSubcommand("show SLOT [VERSION]", "Show a slot's versions, or one of them in full", cobra.RangeArgs(1, 2), (*modelsCommand).show),
		newModelsSubcommand("pin SLOT [VERSION]", "Hold a version live whatever is trained; by default the live one", cobra.RangeArgs(1, 2), (*modelsCommand).pin),
		newModelsSubcommand("rollback SLOT", "Pin the version that was live before this one", cobra.ExactArgs(1), (*modelsCommand).rollback),
		newModelsSubcommand("unpin SLOT", "Let training replace the live version again", cobra.ExactArgs(1), (*modelsCommand).unpin),
	)
	return cmd
}

func newModelsSubcommand(use, short string, args cobra.PositionalArgs, run func(*modelsCommand, *cobra.Command, []string) error) *cobra.Command {
	c := new(modelsCommand)
	cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) (err error) {
		if c.bucket, err = c.store.OpenBucket(); err != nil {
			return err
		}
		c.models = registry.New(c.bucket)
		return run(c, cmd, args)
	}}
	c.store.AddBucket(cmd.Flags())
	c.store.AddNATS(cmd.Flags())
	c.output = addOutputFlag(cmd)
	return cmd
}

// resolve returns the slot that a user names.
func (c *modelsCommand) resolve(ctx context.Context, text string) (registry.Ref, error) {
	if strings.Count(text, "/") > 1 {
		return registry.ParseRef(c.store.Site, text)
	}
	if namespace, _, _ := strings.Cut(text, "/"); text == registry.Pool(c.store.Site, namespace).String() {
		return registry.PooledMemory(c.store.Site, namespace), nil
	}
	key, err := workload.ParseKey(c.store.Site, text)
	if err != nil {
		return registry.Ref{}, err
	}
	manifest, err := workload.ReadManifest(ctx, c.bucket, key)
	switch {
	case errors.Is(err, bucket.ErrNotFound):
		return registry.Ref{}, fmt.Errorf("%s has no workload %s at site %s", c.bucket, key, key.Site)
	case err == nil && manifest.Load == "":
		return registry.Ref{}, fmt.Errorf("%s has no load to forecast: name a slot as foresail models lists it", key)
	}
	return registry.Forecast(key, manifest.Load), err
}

func (c *modelsCommand) list(cmd *cobra.Command, args []string) error {
	heads, err := c.models.Heads(cmd.Context(), c.store.Site)
	if err != nil {
		return err
	}
	if len(args) > 0 {
		key, err := workload.ParseKey(c.store.Site, args[0])
		if err != nil {
			return err
		}
		maps.DeleteFunc(heads, func(ref registry.Ref, _ string) bool {
			return ref.Key != key && ref.Key != registry.Pool(key.Site, key.Namespace)
		})
	}
	refs := slices.SortedFunc(maps.Keys(heads), func(a, b registry.Ref) int { return cmp.Compare(a.String(), b.String()) })
	live, unreadable := c.models.AllLive(cmd.Context(), refs)
	err = c.output.print(cmd.OutOrStdout(), struct {
		Models []registry.Pointer `json:"models"`
	}{live}, func(w io.Writer) { printLive(w, live) })
	return cmp.Or(unreadable, err)
}

func (c *modelsCommand) show(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	ref, err := c.resolve(ctx, args[0])
	if err != nil {
		return err
	}
	live, err := c.models.Live(ctx, ref)
	if err != nil && !errors.Is(err, bucket.ErrNotFound) && !errors.Is(err, bucket.ErrDamaged) {
		return err
	}
	if len(args) > 1 {
		v, err := c.models.Find(ctx, ref, args[1])
		if err != nil {
			return err
		}
		if _, err := c.models.Load(ctx, v); err != nil {
			return err
		}
		shown := standing(v, live)
		return c.output.print(cmd.OutOrStdout(), shown, shown.print)
	}
	versions, err := c.models.Versions(ctx, ref)
	if err != nil || len(versions) == 0 {
		return cmp.Or(err, fmt.Errorf("%s has no versions yet: run foresail train", ref))
	}
	shown := make([]shownVersion, len(versions))
	for i, v := range versions {
		shown[i] = standing(v, live)
	}
	return c.output.print(cmd.OutOrStdout(), struct {
		Versions []shownVersion `json:"versions"`
	}{shown}, func(w io.Writer) { printVersions(w, shown) })
}

func (c *modelsCommand) pin(cmd *cobra.Command, args []string) error {
	return c.decide(cmd, args[0], func(ctx context.Context, ref registry.Ref) (chosen registry.Pointer, err error) {
		if len(args) > 1 {
			chosen.Version, err = c.models.Find(ctx, ref, args[1])
		} else {
			chosen, err = c.models.Live(ctx, ref)
		}
		if err != nil {
			return chosen, err
		}
		return c.models.Pin(ctx, chosen.Version)
	})
}

func (c *modelsCommand) rollback(cmd *cobra.Command, args []string) error {
	return c.decide(cmd, args[0], c.models.Rollback)
}

func (c *modelsCommand) unpin(cmd *cobra.Command, args []string) error {
	return c.decide(cmd, args[0], c.models.Unpin)
}

// decide changes what is live in the bucket, and then tells NATS.
func (c *modelsCommand) decide(cmd *cobra.Command, slot string, change func(context.Context, registry.Ref) (registry.Pointer, error)) error {
	ref, err := c.resolve(cmd.Context(), slot)
	if err != nil {
		return err
	}
	live, err := change(cmd.Context(), ref)
	if err != nil {
		return err
	}
	if err := c.output.print(cmd.OutOrStdout(), live, func(w io.Writer) { printLive(w, []registry.Pointer{live}) }); err != nil {
		return err
	}
	if !c.store.HasNATS() {
		fmt.Fprintf(cmd.ErrOrStderr(), "Changed in %s only, as no --nats-url is given. A scaler that reads the bucket follows within a minute.\n", c.bucket)
		return nil
	}
	nats, err := dialNATS(&c.store, nil)
	if err == nil {
		defer nats.Close()
		_, err = nats.Announce(cmd.Context(), c.models, ref)
	}
	if err != nil {
		return fmt.Errorf("the bucket is changed, but NATS will not know until the next foresail train: %w", err)
	}
	return nil
}
