package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/connect"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/pipelines/ingest"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/season"
	"github.com/foresail-dev/foresail/scorer/series"
)

// defaultSourceDays is how far back a metrics server is read: two of each weekday.
const defaultSourceDays = 14

const mostDays = 36_500

// fileFlags says how to read a file.
type fileFlags struct{ reading files.Options }

func (f *fileFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("time-zone", "IANA `zone` of the workload's day, and of times that name none (default UTC)", func(name string) (err error) {
		if f.reading.Zone, err = time.LoadLocation(name); err != nil || name == "Local" {
			return errors.New("want a zone such as Europe/Berlin")
		}
		return nil
	})
	flags.Var(&f.reading.DateOrder, "date-order", "how to read 12/03/2026, if the file does not show it")
	flags.Var(&f.reading.Decimal, "decimal", "the decimal mark, if the file does not show it")
	flags.StringVar(&f.reading.TimeColumn, "time-column", "", "`name` of the column of times, if there are several")
}

func (f *fileFlags) zone() *time.Location { return cmp.Or(f.reading.Zone, time.UTC) }

// open reads a file, or standard input for "-", and returns the name that it goes by.
func (f *fileFlags) open(cmd *cobra.Command, path string) (name string, file *files.File, err error) {
	if path == "-" {
		file, err = files.Read("stdin", cmd.InOrStdin(), f.reading)
		return "stdin", file, err
	}
	file, err = files.Open(path, f.reading)
	return path, file, err
}

// inputFlags says where history comes from: files, the bucket or a metrics server.
type inputFlags struct {
	fileFlags
	signal  series.Signal
	step    time.Duration
	columns []string
	sum     bool
	days    int
	until   time.Time
	store   connect.Flags
	source  sources.Config
	target  sources.Workload
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	in, flags := &inputFlags{}, cmd.Flags()
	in.bind(cmd)
	flags.StringVar((*string)(&in.signal), "signal", string(series.Load), "`signal` to work on, such as load, cpu or memory")
	flags.DurationVar(&in.step, "step", 0, "step to resample to (default: the input's own, or 1m from a metrics server)")
	flags.StringArrayVar(&in.columns, "column", nil, "series of a file to take, as `[SIGNAL=]NAME`; may be repeated")
	flags.BoolVar(&in.sum, "sum", false, "add up the series of a file, such as one for each status code, into one workload")
	flags.IntVar(&in.days, "days", 0, fmt.Sprintf("newest days to take (default all, or %d from a metrics server)", defaultSourceDays))
	flags.TimeVar(&in.until, "until", time.Time{}, timeLayouts, "end of what to take from a metrics server (default now)")
	in.store.AddBucket(flags)
	in.source.AddFlags(flags)
	flags.StringVar(&in.target.Kind, "kind", "", "`kind` of the workload on a metrics server, such as Deployment (default any)")
	flags.StringVar(&in.target.Query, "query", "", "`query` that gives the load (default: requests with --ingress, or else CPU)")
	flags.StringVar(&in.target.Ingress.Preset, "ingress", "", "`proxy` that counts the requests: "+strings.Join(sources.Presets(), ", "))
	flags.StringVar(&in.target.Ingress.Service, "ingress-service", "", "`name` of the Service behind that proxy (default: the workload's)")
	return in
}

// load returns the workloads that args name. A metrics server is also asked for the extra signals.
func (in *inputFlags) load(cmd *cobra.Command, args []string, extra ...series.Signal) ([]ingest.Workload, error) {
	all, err := in.loadEach(cmd, args, extra)
	if err != nil {
		return nil, err
	}
	seen := map[[2]string]bool{}
	for _, w := range all {
		key := [2]string{w.Namespace, w.Name}
		if seen[key] {
			return nil, fmt.Errorf("two inputs are both called %.80q: rename one, or give them one at a time", w.Name)
		}
		seen[key] = true
	}
	return all, nil
}

// loadOne is load for a command that works on a single workload.
func (in *inputFlags) loadOne(cmd *cobra.Command, args []string, extra ...series.Signal) (ingest.Workload, error) {
	all, err := in.load(cmd, args, extra...)
	if err != nil {
		return ingest.Workload{}, err
	}
	if len(all) > 1 {
		return ingest.Workload{}, fmt.Errorf("the input holds %d workloads, such as %.80q and %.80q: pick one series with --column, or add them up with --sum", len(all), all[0].Name, all[1].Name)
	}
	return all[0], nil
}

func (in *inputFlags) loadEach(cmd *cobra.Command, args []string, extra []series.Signal) (all []ingest.Workload, err error) {
	if err := in.check(args); err != nil {
		return nil, err
	}
	options := ingest.Options{Signal: in.signal, Step: in.step, Columns: in.columns, Sum: in.sum, Warn: noteTo(cmd)}
	if in.source.Configured() {
		return in.loadMeasured(cmd, args, extra, options)
	}
	for _, arg := range args {
		var found []ingest.Workload
		name, file, err := in.open(cmd, arg)
		if errors.Is(err, fs.ErrNotExist) {
			found, err = in.loadStored(cmd, arg, options, err)
		} else if err == nil {
			found, err = ingest.Workloads(name, file.Newest(time.Duration(in.days)*season.Day), options)
		} else if extension := filepath.Ext(arg); (extension == ".yaml" || extension == ".yml") && cmd.Flag("manifest") != nil {
			err = fmt.Errorf("%s is no history: give a manifest with -f", arg)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (in *inputFlags) check(args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("name a file, - for standard input, or a workload as NAMESPACE/NAME")
	case in.step < 0 || in.days < 0 || in.days > mostDays:
		return fmt.Errorf("--step cannot be negative, and --days must be from 0 to %d", mostDays)
	case !in.source.Configured() && (in.target.Query != "" || in.target.Ingress.Preset != "" || !in.until.IsZero()):
		return errors.New("--query, --ingress and --until need --prometheus or --influxdb")
	}
	return workload.ValidateSignal(in.signal)
}

// loadStored takes an argument that is no file for a workload in the bucket.
func (in *inputFlags) loadStored(cmd *cobra.Command, arg string, options ingest.Options, noFile error) ([]ingest.Workload, error) {
	key, err := workload.ParseKey(in.store.Site, arg)
	if err != nil || !in.store.HasBucket() {
		return nil, noFile
	}
	b, err := in.store.OpenBucket()
	if err != nil {
		return nil, err
	}
	w, err := ingest.Stored(cmd.Context(), b, key, in.days, options)
	if errors.Is(err, bucket.ErrNotFound) {
		return nil, fmt.Errorf("%s: no such file, and no such workload in the bucket %s", arg, in.store.Bucket)
	}
	return []ingest.Workload{w}, err
}

func (in *inputFlags) loadMeasured(cmd *cobra.Command, args []string, extra []series.Signal, options ingest.Options) ([]ingest.Workload, error) {
	source, err := in.source.Open()
	if err != nil {
		return nil, err
	}
	target, to := in.target, in.until
	if target.Signals = extra; target.Ingress.Preset != "" {
		target.Load = series.Requests
	}
	if to.IsZero() {
		to = time.Now()
	}
	from := to.AddDate(0, 0, -cmp.Or(in.days, defaultSourceDays))
	all := make([]ingest.Workload, len(args))
	for i, arg := range args {
		key, err := workload.ParseKey(in.store.Site, arg)
		if err != nil {
			return nil, err
		}
		target.Namespace, target.Name = key.Namespace, key.Name
		if all[i], err = ingest.Measured(cmd.Context(), source, target, from, to, options); err != nil {
			return nil, err
		}
	}
	return all, nil
}
