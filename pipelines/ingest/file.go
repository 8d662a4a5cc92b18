package ingest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
)

// File returns the workloads in the file at path.
func File(path string, o Options) ([]Workload, error) {
	file, err := files.Open(path, o.Reading)
	if err != nil {
		return nil, err
	}
	return Workloads(path, file, o)
}

// Workloads sorts a file's series into workloads and their signals. A file's
// only workload is named after path, without its folder and extension.
func Workloads(path string, file *files.File, o Options) ([]Workload, error) {
	for _, note := range file.Notes {
		o.warnf("%s: %s", path, note)
	}
	roles, err := o.assign(path, file.Series)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var owners []owner
	samples := map[owner]history.Samples{}
	for _, r := range roles {
		if samples[r.owner] == nil {
			owners, samples[r.owner] = append(owners, r.owner), history.Samples{}
		}
		if _, taken := samples[r.owner][r.signal]; taken {
			return nil, fmt.Errorf("%s: %.80q is not the only series for %s: pick one with --column", path, r.Name, r.signal)
		}
		samples[r.owner][r.signal] = o.withoutNegatives(path, r.Series)
	}
	workloads, room := make([]Workload, len(owners)), maxCells
	for i, owner := range owners {
		w, where := &workloads[i], path
		if w.Namespace, w.Name = owner.namespace, stem(path); len(owners) > 1 {
			w.Name = cmp.Or(owner.name, w.Name)
			where = fmt.Sprintf("%s: %.80q", path, w.Name)
		}
		target, err := o.target(samples[owner].Signals())
		if err == nil {
			w.Frame, err = frame(samples[owner], target, o.Step, &room)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
	}
	return workloads, nil
}

func stem(path string) string {
	name := filepath.Base(path)
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name)
}

func (o Options) withoutNegatives(path string, s files.Series) []series.Sample {
	negative := func(s series.Sample) bool { return s.Value < 0 }
	if !slices.ContainsFunc(s.Samples, negative) {
		return s.Samples
	}
	kept := slices.DeleteFunc(slices.Clone(s.Samples), negative)
	o.warnf("%s: negative values of %.80q are taken as gaps: %d", path, s.Name, len(s.Samples)-len(kept))
	return kept
}

// assign gives each series that is to be used its workload and signal.
func (o Options) assign(path string, all []files.Series) ([]role, error) {
	if len(o.Columns) > 0 {
		return o.pick(all)
	}
	roles := bitbrainsRoles(all)
	if roles != nil {
		return roles, nil
	}
	for _, s := range all {
		roles = append(roles, guessRole(s))
	}
	// Beside a column called "cpu" or "value", one called "temperature" is no workload.
	if slices.ContainsFunc(roles, func(r role) bool { return r.plain }) {
		roles = slices.DeleteFunc(roles, func(r role) bool {
			if !r.plain {
				o.warnf("%s: %.80q is left out: name its signal with --column SIGNAL=NAME", path, r.Name)
			}
			return !r.plain
		})
	}
	for i := range roles {
		if roles[i].signal == "" || len(roles) == 1 && o.signal() != series.Load {
			roles[i].signal = o.signal()
		}
	}
	return roles, nil
}

func (o Options) pick(all []files.Series) (roles []role, _ error) {
	named := func(name string) []files.Series {
		return slices.DeleteFunc(slices.Clone(all), func(s files.Series) bool {
			return !strings.EqualFold(s.Name, name) && !strings.EqualFold(s.Measure, name)
		})
	}
	for _, choice := range o.Columns {
		signal, picked := series.Signal(""), named(choice)
		if before, name, found := strings.Cut(choice, "="); len(picked) == 0 && found && workload.ValidateSignal(series.Signal(before)) == nil {
			signal, picked = series.Signal(before), named(name)
		}
		if len(picked) == 0 {
			return nil, fmt.Errorf("has no series %q; `foresail inspect` lists those it has", choice)
		}
		for _, s := range picked {
			r := guessRole(s)
			if signal != "" {
				r.signal, r.owner = signal, labelOwner(s.Labels)
			} else if r.signal == "" || len(o.Columns) == 1 && o.signal() != series.Load {
				r.signal = o.signal()
			}
			roles = append(roles, r)
		}
	}
	return roles, nil
}
