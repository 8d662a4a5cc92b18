package sources

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// randomLetter is the alphabet of generated names. It has no vowels, so
	// the "cart" of shop-cart is never taken for a hash.
	randomLetter = "[bcdfghjklmnpqrstvwxz2456789]"
	// maxPodPrefix is where Kubernetes cuts a pod's name before its five random letters.
	maxPodPrefix = 58
	maxHash      = 10
)

// podPrefix is how the names of all the workload's pods start, and those of others too.
func (w Workload) podPrefix() string { return w.Name[:min(len(w.Name), maxPodPrefix)] }

// podPattern matches the names that Kubernetes gives the workload's pods. It
// stands in where the pods' owners are not known.
func (w Workload) podPattern() string {
	name := regexp.QuoteMeta(w.Name)
	ordinal, direct := name+"-[0-9]+", name+"-"+randomLetter+"{5}"
	hashed := fmt.Sprintf("%s-%s{5,%d}-%[2]s{5}", name, randomLetter, maxHash)
	if room := maxPodPrefix - len(w.Name) - 1; room <= maxHash {
		hashed += fmt.Sprintf("|%s%s{%d}", regexp.QuoteMeta((w.Name + "-")[:min(len(w.Name)+1, maxPodPrefix)]), randomLetter, max(room, 0)+5)
	}
	switch w.Kind {
	case "Deployment":
		return hashed
	case "StatefulSet":
		return ordinal
	case "DaemonSet", "ReplicaSet":
		return direct
	}
	return hashed + "|" + ordinal + "|" + direct
}

type objectName struct{ namespace, name string }

// podIndex finds the workloads that a pod belongs to.
type podIndex struct {
	workloads []Workload
	listed    map[objectName][]int // by pod
	named     map[objectName][]int // by workload
	patterns  map[int]*regexp.Regexp
}

func newPodIndex(workloads []Workload) *podIndex {
	index := &podIndex{workloads, map[objectName][]int{}, map[objectName][]int{}, map[int]*regexp.Regexp{}}
	for i, w := range workloads {
		for _, pods := range [][]string{w.Pods, w.Starting} {
			for _, pod := range pods {
				key := objectName{w.Namespace, pod}
				index.listed[key] = append(index.listed[key], i)
			}
		}
		key := objectName{w.Namespace, w.Name}
		index.named[key] = append(index.named[key], i)
	}
	return index
}

// owners also knows pods that have just gone, by name. They did part of the
// step's work, and without them every scale-down would look like a drop in load.
func (x *podIndex) owners(namespace, pod string) []int {
	owners, ok := x.listed[objectName{namespace, pod}]
	if ok {
		return owners
	}
	name := pod
	for range 2 {
		name = name[:max(strings.LastIndexByte(name, '-'), 0)]
		for _, i := range x.named[objectName{namespace, name}] {
			if x.patterns[i] == nil {
				x.patterns[i] = regexp.MustCompile("^(?:" + x.workloads[i].podPattern() + ")$")
			}
			if x.patterns[i].MatchString(pod) {
				owners = append(owners, i)
			}
		}
	}
	return owners
}

var onePodSignals = []series.Signal{series.CPU, series.Memory}

// Pod asks Latest for the CPU and memory of one pod, whatever owns it.
func Pod(namespace, name string) Workload {
	return Workload{Namespace: namespace, Pods: []string{name}, Signals: onePodSignals}
}

var podSuffix = regexp.MustCompile(`-(` + randomLetter + `{8,10}-)?` + randomLetter + `{5}$|-[0-9]+$`)

// OwnerOf returns the workload that a pod is named after. Only the name of a
// Deployment's pod is unmistakable: others could be the names of anything.
func OwnerOf(pod string) (name string, unmistakable bool) {
	suffix := podSuffix.FindStringSubmatch(pod)
	if suffix == nil || suffix[0] == pod {
		return pod, false
	}
	return strings.TrimSuffix(pod, suffix[0]), suffix[1] != ""
}
