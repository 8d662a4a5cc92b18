package nodes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scorer/placement"
)

// MaxAge is how long a message is believed: two may be lost in a row.
const MaxAge = 3 * placement.PublishPeriod

const (
	// A View is made anew this soon after a change, so that a flood of messages costs little,
	leastViewAge = time.Second
	// and this long after the last in any case, as slots pass and messages go stale.
	mostViewAge = time.Minute
)

// Board holds the latest message about each workload and node. The zero value
// is empty, and it is safe for concurrent use.
type Board struct {
	mu        sync.Mutex
	forecasts map[types.NamespacedName]posted
	usage     map[string]placement.NodeUsage
	view      *View
	changed   bool // since view was made
}

type posted struct {
	placement.Forecast
	selector labels.Selector
}

// PutForecast replaces a workload's forecast, unless the new one is invalid.
func (b *Board) PutForecast(f placement.Forecast) error {
	if err := f.Validate(); err != nil {
		return fmt.Errorf("forecast of %s/%s: %w", f.Namespace, f.Name, err)
	}
	selector, err := labels.Parse(f.Selector)
	if err != nil {
		return fmt.Errorf("forecast of %s/%s: selector: %w", f.Namespace, f.Name, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.forecasts == nil {
		b.forecasts = map[types.NamespacedName]posted{}
	}
	b.forecasts[types.NamespacedName{Namespace: f.Namespace, Name: f.Name}] = posted{f, selector}
	b.changed = true
	return nil
}

// DeleteForecast forgets a workload.
func (b *Board) DeleteForecast(workload types.NamespacedName) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.forecasts, workload)
	b.changed = true
}

// PutUsage replaces a node's measurements, unless the new ones are invalid.
func (b *Board) PutUsage(u placement.NodeUsage) error {
	if err := u.Validate(); err != nil {
		return fmt.Errorf("usage of node %s: %w", u.Node, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.usage == nil {
		b.usage = map[string]placement.NodeUsage{}
	}
	b.usage[u.Node] = u
	b.changed = true
	return nil
}

// View returns what is believed at the given time. Calls in quick succession share one.
func (b *Board) View(now time.Time) *View {
	b.mu.Lock()
	defer b.mu.Unlock()
	lasts := mostViewAge
	if b.changed {
		lasts = leastViewAge
	}
	if b.view == nil || now.Sub(b.view.made).Abs() >= lasts {
		b.forgetStale(now)
		b.view, b.changed = newView(now, slices.Collect(maps.Values(b.forecasts)), maps.Clone(b.usage)), false
	}
	return b.view
}

// forgetStale also drops a message from further ahead than MaxAge: one of the two clocks is wrong.
func (b *Board) forgetStale(now time.Time) {
	stale := func(issued time.Time) bool { return now.Sub(issued).Abs() > MaxAge }
	maps.DeleteFunc(b.forecasts, func(_ types.NamespacedName, p posted) bool { return stale(p.Issued) })
	maps.DeleteFunc(b.usage, func(_ string, u placement.NodeUsage) bool { return stale(u.Issued) })
}

func newView(now time.Time, forecasts []posted, usage map[string]placement.NodeUsage) *View {
	v := &View{Forecasts: len(forecasts), MeasuredNodes: len(usage), made: now, usage: usage, workloads: map[podLabel][]*workload{}}
	slices.SortFunc(forecasts, func(a, b posted) int { return strings.Compare(a.Name, b.Name) })
	for rank, p := range forecasts {
		w := &workload{rank: rank, selector: p.selector, memoryRequest: p.MemoryRequest}
		w.cpu, w.memory = p.Curves(now)
		key := v.rarestLabel(p)
		v.workloads[key] = append(v.workloads[key], w)
	}
	return v
}

// rarestLabel returns, of the labels that all the workload's pods carry, the one
// that leads to the fewest others so far. Without any, it names the namespace alone.
func (v *View) rarestLabel(p posted) podLabel {
	rarest := podLabel{namespace: p.Namespace}
	requirements, _ := p.selector.Requirements()
	for _, r := range requirements {
		if r.Operator() != selection.Equals && r.Operator() != selection.DoubleEquals {
			continue
		}
		label := podLabel{p.Namespace, r.Key(), r.ValuesUnsorted()[0]}
		if rarest.key == "" || len(v.workloads[label]) < len(v.workloads[rarest]) {
			rarest = label
		}
	}
	return rarest
}
