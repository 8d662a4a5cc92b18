package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
)

// File returns the workloads in the file at path.
func File(path string, o Options) ([]Workload, error) {
	file, err := files.Open(path, files.Options{})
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
	if roles, err = o.vet(path, roles); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var owners []owner
	byOwner := map[owner][]role{}
	for _, r := range roles {
		if o.Sum {
			r.owner = owner{namespace: roles[0].owner.namespace}
		}
		if byOwner[r.owner] == nil {
			owners = append(owners, r.owner)
		}
		byOwner[r.owner] = append(byOwner[r.owner], r)
	}
	workloads, room := make([]Workload, len(owners)), maxCells
	for i, owner := range owners {
		w, where := &workloads[i], path
		if w.Namespace, w.Name = owner.namespace, stem(path); len(owners) > 1 {
			w.Name = cmp.Or(owner.name, w.Name)
			where = fmt.Sprintf("%s: %.80q", path, w.Name)
		}
		if w.Frame, err = o.frameOf(where, byOwner[owner], &room); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
	}
	return workloads, nil
}

// frameOf puts one workload's series together.
func (o Options) frameOf(where string, roles []role, room *int) (series.Frame, error) {
	bySignal, pods := map[series.Signal][]role{}, map[string]bool{}
	for _, r := range roles {
		if len(bySignal[r.signal]) > 0 && !o.Sum && (r.pod == "" || r.Measure != bySignal[r.signal][0].Measure && r.pod == bySignal[r.signal][0].pod) {
			return series.Frame{}, fmt.Errorf("%.80q is not the only series for %s: pick one with --column, or add them up with --sum", r.Name, r.signal)
		}
		bySignal[r.signal], pods[r.pod] = append(bySignal[r.signal], r), true
	}
	if delete(pods, ""); len(pods) > 1 {
		o.warnf("%s: %d pods are taken as one workload: their load is added up, and memory is that of the fullest", where, len(pods))
	}
	samples := history.Samples{}
	for signal, parts := range bySignal {
		combined, err := combine(signal, parts, o.Step, room)
		if err != nil {
			return series.Frame{}, err
		}
		maps.Copy(samples, combined)
	}
	target, err := o.target(samples.Signals())
	if err != nil {
		return series.Frame{}, err
	}
	return frame(samples, target, o.Step, room)
}

func stem(path string) string {
	name := filepath.Base(path)
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name)
}
