package rules

import (
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/foresail-dev/foresail/scorer/series"
)

// Measure is something besides load that has to be measured.
type Measure string

// The measures, named as they appear in messages.
const (
	CPU     Measure = "cpu"
	Memory  Measure = "memory"
	Latency Measure = "latency"
	Errors  Measure = "errors"
	Nodes   Measure = "nodes"
)

// Amount is how much of a resource is used, of how much there is. Either may be missing.
type Amount struct{ Used, Limit float64 }

// Resources is an element's CPU, in cores, and its memory, in bytes.
type Resources struct{ CPU, Memory Amount }

// Facts is what is known after a step. Any number may be missing.
type Facts struct {
	Time                     time.Time
	Step                     time.Duration
	Load, Forecast, Capacity float64
	Replicas, Ready          int
	Latency, Errors          float64
	Container, Node, Cluster Resources
}

// Levels turns amounts into states (Eq. 2.11 to 2.13 and 2.17 to 2.19).
type Levels struct {
	Required, Preferred    float64 // shares of a limit
	MinLatency, MaxLatency time.Duration
}

// view is what conditions see.
type view struct {
	Levels
	now, before Facts
}

// variable is a name that conditions can use. read gives nil if its value is unknown.
type variable struct {
	name  string
	kind  *cel.Type
	needs []Measure
	read  func(*view) ref.Val
}

type variableTable map[string]*variable

func (t variableTable) number(name string, needs []Measure, value func(*view) float64) {
	t[name] = &variable{name, cel.DoubleType, needs, func(v *view) ref.Val {
		if x := value(v); series.Present(x) {
			return types.Double(x)
		}
		return nil
	}}
}

// changing adds a number, and its difference from the step before (Eq. 2.21), which is zero if that is unknown.
func (t variableTable) changing(name, change string, needs []Measure, value func(*Facts) float64) {
	t.number(name, needs, func(v *view) float64 { return value(&v.now) })
	t.number(change, needs, func(v *view) float64 {
		if before := value(&v.before); series.Present(before) {
			return value(&v.now) - before
		}
		return 0 * value(&v.now)
	})
}

func (t variableTable) state(name string, needs []Measure, levels func(*view) (value, low, high float64)) {
	t[name] = &variable{name, cel.StringType, needs, func(v *view) ref.Val {
		switch value, low, high := levels(v); {
		case !series.Present(value + low + high):
			return nil
		case value <= low:
			return types.String("low")
		case value > high:
			return types.String("high")
		}
		return types.String("medium")
	}}
}

func (t variableTable) resource(name string, need Measure, amount func(*Facts) Amount) {
	needs := []Measure{need}
	t.changing(name+".used", name+".change", needs, func(f *Facts) float64 { return amount(f).Used })
	t.number(name+".limit", needs, func(v *view) float64 { return amount(&v.now).Limit })
	t.number(name+".required", needs, func(v *view) float64 { return v.Required * amount(&v.now).Limit })
	t.number(name+".preferred", needs, func(v *view) float64 { return v.Preferred * amount(&v.now).Limit })
	t.number(name+".free", needs, func(v *view) float64 { return amount(&v.now).free() })
	t.number(name+".utilization", needs, func(v *view) float64 { return amount(&v.now).share() })
	t.state(name+".state", needs, func(v *view) (_, _, _ float64) { return amount(&v.now).share(), v.Required, v.Preferred })
}

func (a Amount) free() float64      { return a.Limit - a.Used }
func (a Amount) share() float64     { return a.Used / a.Limit }
func (a Amount) times(n int) Amount { return Amount{a.Used * float64(n), a.Limit * float64(n)} }

var variables = func() variableTable {
	t := variableTable{}
	t.resource("container.cpu", CPU, func(f *Facts) Amount { return f.Container.CPU })
	t.resource("container.memory", Memory, func(f *Facts) Amount { return f.Container.Memory })
	t.resource("service.cpu", CPU, func(f *Facts) Amount { return f.Container.CPU.times(f.Ready) })
	t.resource("service.memory", Memory, func(f *Facts) Amount { return f.Container.Memory.times(f.Ready) })
	t.resource("node.cpu", Nodes, func(f *Facts) Amount { return f.Node.CPU })
	t.resource("node.memory", Nodes, func(f *Facts) Amount { return f.Node.Memory })
	t.resource("cluster.cpu", Nodes, func(f *Facts) Amount { return f.Cluster.CPU })
	t.resource("cluster.memory", Nodes, func(f *Facts) Amount { return f.Cluster.Memory })

	t.changing("service.load", "service.load.change", nil, func(f *Facts) float64 { return f.Load })
	t.changing("service.errors", "service.errors.change", []Measure{Errors}, func(f *Facts) float64 { return f.Errors })
	t.changing("service.latency", "service.latency.change", []Measure{Latency}, func(f *Facts) float64 { return f.Latency })
	t.state("service.latency.state", []Measure{Latency}, func(v *view) (_, _, _ float64) {
		return v.now.Latency, v.MinLatency.Seconds(), v.MaxLatency.Seconds()
	})
	t.number("service.forecast", nil, func(v *view) float64 { return v.now.Forecast })
	t.number("service.capacity", nil, func(v *view) float64 { return v.now.Capacity })
	t.number("service.replicas", nil, func(v *view) float64 { return float64(v.now.Replicas) })
	t.number("service.ready", nil, func(v *view) float64 { return float64(v.now.Ready) })
	t.number("service.utilization", nil, func(v *view) float64 { return v.now.Load / (v.now.Capacity * float64(max(1, v.now.Replicas))) })
	return t
}()
