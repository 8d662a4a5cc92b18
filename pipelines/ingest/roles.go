package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/pipelines/sources"
	"github.com/foresail-dev/foresail/scorer/series"
)

// owner tells the workloads of one file apart.
type owner struct{ namespace, name string }

// role is what a series is for.
type role struct {
	files.Series
	owner          owner
	pod, container string        // of a series that is one pod's
	signal         series.Signal // empty if the name does not say
	plain          bool          // the measure's name is a signal's and nothing more
}

// signalNames finds a signal in a measure's words. The first match holds.
var signalNames = []struct {
	signal series.Signal
	words  *regexp.Regexp
}{
	{series.NetworkIn, words(`(network|net) (in|rx|received?)`)},
	{series.NetworkOut, words(`(network|net) (out|tx|transmit(ted)?|sent)`)},
	{series.DiskRead, words(`(disk|fs) reads?`)},
	{series.DiskWrite, words(`(disk|fs) writes?`)},
	{series.Memory, words(`memory|mem|rss`)},
	{series.CPU, words(`cpu`)},
	{series.Kills, words(`(oom )?kills`)},
	{series.Latency, words(`latency|response time`)},
	{series.Errors, words(`errors?`)},
	{series.Requests, words(`requests|rps|qps`)},
	{series.Replicas, words(`replicas|pods`)},
	{series.Load, words(`load`)},
}

var (
	fillerWords = words(`usage|used|total|sum|avg|mean|max|peak|p95|rate|count|ready|per|second|seconds|ms|bytes|[kmgt]i?b|cores|millicores|` +
		`working set|throughput|container|http|values?|y`)
	unitInName   = regexp.MustCompile(`\[[^\]]*\]|\([^)=]*\)$`)
	notWord      = regexp.MustCompile(`[^\pL\pN]+`)
	nameInHeader = regexp.MustCompile(`[a-z0-9][-a-z0-9.]*`)
	inlineLabel  = regexp.MustCompile(`(\w+)="([^"]*)"`)
	measureLabel = regexp.MustCompile(`(?i)^_*(series|metric|signal|field)_*$`)
)

func words(pattern string) *regexp.Regexp { return regexp.MustCompile(`\b(?:` + pattern + `)\b`) }

// guessRole reads a measure such as "shop memory" as a workload and a signal.
func guessRole(s files.Series) role {
	measure, labels, byLabel := s.Measure, []files.Label(nil), false
	for _, label := range s.Labels {
		if measureLabel.MatchString(label.Name) {
			measure, byLabel = label.Value, true
		} else {
			labels = append(labels, label)
		}
	}
	// Grafana heads a column with the series as Prometheus prints it.
	measure, selector, _ := strings.Cut(measure, "{")
	for _, match := range inlineLabel.FindAllStringSubmatch(selector, -1) {
		labels = append(labels, files.Label{Name: match[1], Value: match[2]})
	}
	for _, word := range nameInHeader.FindAllString(measure, -1) {
		if _, isPod := sources.OwnerOf(word); isPod {
			measure, labels = strings.Replace(measure, word, "", 1), append(labels, files.Label{Name: "pod", Value: word})
		}
	}
	r := labelledRole(s, labels)
	rest := notWord.ReplaceAllString(strings.ToLower(unitInName.ReplaceAllString(measure, "")), " ")
	if byLabel { // the column may say what the label does not
		rest += " " + notWord.ReplaceAllString(strings.ToLower(unitInName.ReplaceAllString(s.Measure, "")), " ")
	}
	for _, name := range signalNames {
		if name.words.MatchString(rest) {
			r.signal, rest = name.signal, name.words.ReplaceAllString(rest, "")
			break
		}
	}
	rest = strings.Join(strings.Fields(fillerWords.ReplaceAllString(rest, "")), "-")
	if r.plain = rest == ""; !r.plain && r.signal == "" {
		rest = strings.TrimSpace(measure)
	}
	r.owner.name = strings.Trim(r.owner.name+"-"+rest, "-")
	if r.signal == "" && s.Unit == files.Bytes {
		r.signal = series.Memory
	}
	if r.signal == series.CPU && s.Unit == files.Percent {
		r.signal = series.Load // it is not in cores
	}
	return r
}

// labelledRole finds the workload in a series' labels. A pod's other labels say where it runs, and not whose it is.
func labelledRole(s files.Series, labels []files.Label) role {
	r := role{Series: s}
	var names []string
	for _, label := range labels {
		switch name := strings.ToLower(label.Name); {
		case name == "namespace":
			r.owner.namespace = label.Value
		case name == "pod" || name == "pod_name":
			r.pod = label.Value
		case label.Value != "" && !measureLabel.MatchString(name):
			if names = append(names, label.Value); name == "container" || name == "container_name" {
				r.container = label.Value
			}
		}
	}
	if r.owner.name = strings.Join(names, "-"); r.pod != "" {
		r.owner.name, _ = sources.OwnerOf(r.pod)
	}
	return r
}

// bitbrainsRoles knows the Grid Workloads Archive's traces, which give CPU as a
// share of the machine's cores. It returns nil for any other file.
func bitbrainsRoles(all []files.Series) []role {
	find := func(name string) int {
		return slices.IndexFunc(all, func(s files.Series) bool { return strings.EqualFold(s.Name, name) })
	}
	cores, share := find("CPU cores"), find("CPU usage [%]")
	if cores < 0 || share < 0 {
		return nil
	}
	cpu := files.Series{Name: all[share].Name, Samples: slices.Clone(all[share].Samples)}
	counts := all[cores].Samples
	for i, sample := range cpu.Samples {
		for len(counts) > 1 && counts[1].UnixMilli <= sample.UnixMilli {
			counts = counts[1:]
		}
		cpu.Samples[i].Value *= counts[0].Value / 100
	}
	roles := []role{{Series: cpu, signal: series.CPU}}
	for _, s := range all {
		if r := guessRole(s); r.plain && r.signal != series.CPU && r.signal != series.Load {
			roles = append(roles, r)
		}
	}
	return roles
}
