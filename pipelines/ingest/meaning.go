package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// leastMemory is below what any container uses, and above most figures in MiB.
	leastMemory = 100_000
	// leastRises is how often a series must rise, never to fall but to start again, to be taken for a counter.
	leastRises = 100
)

var (
	limitWord = regexp.MustCompile(`(?i)(^|[\W_])limits?($|[\W_])`)
	// resourceName keeps a workload such as rate-limit from being taken for a limit.
	resourceName = regexp.MustCompile(`(?i)^limits?\b|cpu|mem|quota|resource`)
	requestWord  = regexp.MustCompile(`(?i)(^|[\W_])requests?($|[\W_])`)
)

func isLimit(s files.Series) bool {
	return limitWord.MatchString(s.Name) && resourceName.MatchString(s.Name)
}

// withoutSettings leaves out the requests and limits that a dashboard draws beside usage.
func (o Options) withoutSettings(path string, all []files.Series) []files.Series {
	var limits []string
	for _, s := range all {
		if isLimit(s) {
			limits = append(limits, limitWord.ReplaceAllString(s.Name, "$1$2"))
		}
	}
	isSetting := func(s files.Series) bool {
		return isLimit(s) ||
			requestWord.MatchString(s.Name) && (s.Unit == files.Bytes || slices.Contains(limits, requestWord.ReplaceAllString(s.Name, "$1$2")))
	}
	if !slices.ContainsFunc(all, func(s files.Series) bool { return !isSetting(s) }) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(s files.Series) bool {
		if isSetting(s) {
			o.warnf("%s: %.80q is left out, as it is a request or a limit and not what was used", path, s.Name)
		}
		return isSetting(s)
	})
}

// check refuses a series that cannot be what it is taken for.
func (r role) check() error {
	peak := slices.MaxFunc(r.Samples, func(a, b series.Sample) int { return cmp.Compare(a.Value, b.Value) }).Value
	switch memory := r.signal.Kind() == series.Memory; {
	case memory && r.Unit != "" && r.Unit != files.Bytes:
		return fmt.Errorf("%.80q is in %.20q, and memory must be a size", r.Name, r.Unit)
	case memory && r.Unit == "" && peak > 0 && peak < leastMemory:
		return fmt.Errorf("%.80q peaks at %.6g, too little to be memory in bytes: put its unit in the header, as in \"memory [MiB]\"", r.Name, peak)
	case !memory && strings.HasSuffix(r.Measure, "_total") && r.counts():
		return fmt.Errorf("%.80q is a counter, which only rises: export its rate, as in sum(rate(%.60s[2m]))", r.Name, r.Measure)
	}
	return nil
}

// doubt returns a remark on a series that may not be the workload's total load.
func (r role) doubt() string {
	switch {
	case r.signal.Kind() == series.Memory:
	case r.counts():
		return "only rises, as a counter does; load must be a rate"
	case r.Unit == files.Percent && r.signal == series.Load && r.pod == "":
		return "is taken as the total load; if it is an average over pods, export their sum instead"
	}
	return ""
}

// counts reports whether the series rises as a counter does, which falls only when its process restarts.
func (r role) counts() bool {
	rises, restarts := 0, 0
	for i, sample := range r.Samples[1:] {
		switch before := r.Samples[i].Value; {
		case sample.Value > before:
			rises++
		case sample.Value < before/2:
			restarts++
		case sample.Value < before:
			return false
		}
	}
	return rises >= leastRises*(1+restarts)
}

// vet drops what cannot be used, unless that is what was asked for.
func (o Options) vet(path string, roles []role) (kept []role, first error) {
	for _, r := range roles {
		err := r.check()
		if err != nil && (r.signal.Kind() != series.Memory || o.signal().Kind() == series.Memory) {
			return nil, err
		}
		if first = cmp.Or(first, err); err != nil {
			o.warnf("%s: left out: %v", path, err)
			continue
		}
		if doubt := r.doubt(); doubt != "" {
			o.warnf("%s: %.80q %s", path, r.Name, doubt)
		}
		if r.Samples = o.withoutNegatives(path, r.Series); len(r.Samples) > 0 {
			kept = append(kept, r)
		}
	}
	if len(kept) == 0 {
		return nil, cmp.Or(first, errors.New("holds only negative values"))
	}
	return kept, nil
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
