package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

// importedSignals are taken from a metrics server besides the load.
var importedSignals = []series.Signal{
	series.CPU, series.Memory, series.Kills, series.Replicas, series.NetworkIn, series.NetworkOut,
	series.DiskRead, series.DiskWrite, series.Requests, series.Errors, series.Latency,
}

type importCommand struct {
	in        *inputFlags
	name      string
	namespace string
	replace   bool
	manifest  workload.Manifest // what the flags say; the rest stays as it is stored
}

// imported is the outcome for one workload.
type imported struct {
	Workload    workload.Key    `json:"workload"`
	Signals     []series.Signal `json:"signals"`
	Start       time.Time       `json:"start"`
	End         time.Time       `json:"end"`
	StepSeconds float64         `json:"stepSeconds"`
	Samples     int             `json:"samples"`
	New         int             `json:"new"`
	Changed     int             `json:"changed"`
}

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE... | NAMESPACE/NAME...",
		Short: "Put history from files or a metrics server into the bucket",
		Example: `  foresail import load.csv --workload prod/shop
  foresail import memory.csv --workload prod/shop --signal memory
  foresail import prod/shop prod/cart --prometheus http://localhost:9090 --days 28`,
	}
	c, flags := &importCommand{in: addInputFlags(cmd)}, cmd.Flags()
	flags.StringVar(&c.name, "workload", "", "store as `[NAMESPACE/]NAME` (default: the file's or the series' name)")
	flags.StringVarP(&c.namespace, "namespace", "n", workload.DefaultNamespace, "namespace of a workload that names none")
	flags.StringVar(&c.manifest.Model.Name, "model", "", "model for train to fit (default "+trainer.DefaultModel+")")
	flags.StringToStringVar((*map[string]string)(&c.manifest.Model.Settings), "set", nil, "a setting of that model, as `name=value`")
	flags.IntVar(&c.manifest.Horizon, "horizon", 0, "steps ahead for that model to forecast")
	flags.StringVar(&c.manifest.Policy.Name, "policy", "", "policy for train to learn: qlearning or neural")
	flags.Var((*amount)(&c.manifest.Policy.Capacity), "replica-capacity", "load that one replica serves, for that policy")
	flags.DurationVar((*time.Duration)(&c.manifest.Policy.Startup), "startup", 0, "time until a new replica serves, for that policy")
	flags.BoolVar(&c.replace, "replace", false, "replace stored samples even by ones that are ten times larger or smaller")
	format := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		done, err := c.run(cmd, args)
		if len(done) == 0 {
			return err
		}
		return errors.Join(err, format.print(cmd.OutOrStdout(), done, func(w io.Writer) {
			fmt.Fprintln(w, "WORKLOAD\tSIGNALS\tFROM\tTO\tSTEP\tSAMPLES\tNEW\tCHANGED")
			for _, d := range done {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%d\t%d\t%d\n", d.Workload, d.Signals,
					d.Start.Format(time.RFC3339), d.End.Format(time.RFC3339), secondsText(d.StepSeconds), d.Samples, d.New, d.Changed)
			}
		}))
	}
	return cmd
}

// run reads and checks every input before it stores any.
func (c *importCommand) run(cmd *cobra.Command, args []string) ([]imported, error) {
	c.manifest.Model = unqualified(c.manifest.Model)
	b, err := c.in.store.OpenBucket()
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, err
	}
	all, err := c.in.loadEach(cmd, args, importedSignals)
	if err != nil {
		return nil, err
	}
	if c.name != "" && len(all) > len(args) {
		return nil, errors.New("--workload names one workload, but a file holds several: pick its series with --column, or add them up with --sum")
	}
	outcomes, taken := make([]imported, len(all)), map[workload.Key]string{}
	for i, w := range all {
		samples := history.FromFrame(w.Frame)
		key, err := c.key(w)
		if err = cmp.Or(err, samples.Validate()); err != nil {
			return nil, err
		}
		if other, clash := taken[key]; clash && c.name == "" {
			return nil, fmt.Errorf("%.80q and %.80q would both be stored as %s: rename one, or name that workload with --workload", other, w.Name, key)
		}
		taken[key] = w.Name
		overlap, err := ingest.Compare(cmd.Context(), b, key, w)
		if err != nil {
			return nil, err
		}
		if overlap.Unlike != nil && !c.replace {
			return nil, fmt.Errorf("%w: check --workload and --signal, or give --replace", overlap.Unlike)
		}
		outcomes[i] = imported{key, samples.Signals(), w.Start, w.Target().End(), w.Step.Seconds(), samples.Count(), 0, overlap.Changed}
	}
	for i, w := range all {
		key := outcomes[i].Workload
		stored, err := workload.ReadManifest(cmd.Context(), b, key)
		if err == nil || errors.Is(err, bucket.ErrNotFound) {
			outcomes[i].New, err = ingest.Store(cmd.Context(), b, key, w, c.amend(stored))
			outcomes[i].New = max(0, outcomes[i].New-outcomes[i].Changed)
		}
		if err != nil {
			return outcomes[:i], err
		}
	}
	return outcomes, nil
}

func (c *importCommand) check() error {
	m := c.manifest
	if m.Policy.Name != "" {
		if _, err := replicas.New(m.Policy.Name, replicas.Config{}); err != nil {
			return err
		}
	}
	if m.Policy.Capacity < 0 || !series.Present(m.Policy.Capacity) || m.Policy.Startup < 0 {
		return errors.New("--replica-capacity and --startup cannot be negative")
	}
	return trainer.Options{Model: m.Model.Name, Horizon: m.Horizon, Settings: m.Model.Settings}.Check()
}

func (c *importCommand) key(w ingest.Workload) (workload.Key, error) {
	key := workload.Key{Site: c.in.store.Site, Namespace: cmp.Or(w.Namespace, c.namespace), Name: workload.NameFrom(w.Name)}
	if c.name != "" {
		named, err := workload.ParseKey(key.Site, c.name)
		if err != nil || named.Name != c.name {
			return named, err
		}
		key.Name = c.name
	}
	if key.Name == "" {
		return key, fmt.Errorf("%.80q makes no workload name: give one with --workload", w.Name)
	}
	return key, key.Validate()
}

// amend returns the stored manifest with what the flags say.
func (c *importCommand) amend(m workload.Manifest) workload.Manifest {
	given := c.manifest
	if given.Model.Name != "" || len(given.Model.Settings) > 0 {
		m.Model = given.Model
	}
	if given.Policy.Name != "" && given.Policy.Name != m.Policy.Name {
		m.Policy.Choice = given.Policy.Choice
	}
	if c.in.reading.Zone != nil {
		m.Zone = c.in.zone().String()
	}
	m.Step = cmp.Or(workload.Duration(c.in.step), m.Step)
	m.Horizon = cmp.Or(given.Horizon, m.Horizon)
	m.Policy.Capacity = cmp.Or(given.Policy.Capacity, m.Policy.Capacity)
	m.Policy.Startup = cmp.Or(given.Policy.Startup, m.Policy.Startup)
	return m
}
