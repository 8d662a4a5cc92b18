package ingest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
)

// assign gives each series that is to be used its workload and signal.
func (o Options) assign(path string, all []files.Series) ([]role, error) {
	if len(o.Columns) > 0 {
		return o.pick(all)
	}
	roles := bitbrainsRoles(all)
	if roles != nil {
		return roles, nil
	}
	for _, s := range o.withoutSettings(path, all) {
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
				if r.signal = signal; r.pod == "" {
					r.owner = labelledRole(s, s.Labels).owner
				}
			} else if r.signal == "" || len(o.Columns) == 1 && o.signal() != series.Load {
				r.signal = o.signal()
			}
			roles = append(roles, r)
		}
	}
	return roles, nil
}
