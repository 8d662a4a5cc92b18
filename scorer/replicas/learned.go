package replicas

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/rules"
	"github.com/foresail-dev/foresail/scorer/series"
)

// The policies that learn, after Sangpetch et al. (Thoth), section 4.1.
const (
	QLearning = "qlearning"
	Neural    = "neural"
)

const (
	// latencyObjective is Thoth's.
	latencyObjective = 500 * time.Millisecond
	// latencyHalfLife is that of the average latency, in steps.
	latencyHalfLife = 60
	lessonVersion   = 1
)

// Learns reports whether the named policy needs Config.Learned to be itself.
func Learns(name string) bool { return name == QLearning || name == Neural }

// State is Thoth's Table 1.
type State struct {
	_                             struct{} `cbor:",toarray"`
	CPULow, MemoryLow, LatencyLow bool
	Fold                          int32 // load in replica capacities, rounded up
	Replicas                      int32
}

// Action is the replicas to add: -1, 0 or 1.
type Action int8

// Observer turns what is measured into states.
type Observer struct{ AverageLatency float64 }

// State takes one step, with load in replica capacities. Memory that is not measured counts as low.
func (o *Observer) State(h *Health, load float64, ready, current int) State {
	s := State{
		CPULow:     h.CPUUsed < 0.5*h.CPURequest*float64(ready),
		MemoryLow:  !(h.MemoryUsed >= 0.5*h.MemoryLimit),
		LatencyLow: h.Latency < o.AverageLatency,
		Fold:       int32(wholeReplicas(load)), Replicas: int32(current),
	}
	if o.AverageLatency == 0 {
		o.AverageLatency = h.Latency
	}
	o.AverageLatency += (h.Latency - o.AverageLatency) * math.Ln2 / latencyHalfLife
	return s
}

// Lesson is what training publishes: a table for qlearning, or a network for neural.
type Lesson struct {
	Table   []Entry  `cbor:",omitempty"`
	Network *Network `cbor:",omitempty"`
}

// Entry is the best action in one state.
type Entry struct {
	_      struct{} `cbor:",toarray"`
	State  State
	Action Action
}

// Encode returns the lesson as Config.Learned takes it.
func (l Lesson) Encode() ([]byte, error) { return codec.MarshalVersion(lessonVersion, l) }

// learned takes the action that it was taught for each state.
type learned struct {
	name     string
	table    map[State]Action
	network  *Network
	observer Observer
}

func newLearned(name string) func(Config) (Policy, error) {
	return func(config Config) (Policy, error) {
		p := &learned{name: name}
		if err := config.Settings.Apply(name, nil); err != nil || config.Learned == nil {
			return p, err
		}
		if err := p.load(config.Learned); err != nil {
			return nil, fmt.Errorf("what %s has learned cannot be used: %w", name, err)
		}
		return p, nil
	}
}

func (p *learned) load(data []byte) error {
	var lesson Lesson
	if err := codec.UnmarshalVersion(data, lessonVersion, &lesson); err != nil {
		return err
	}
	if p.network = lesson.Network; (p.name == Neural) != (p.network != nil) {
		return errors.New("it is another policy's")
	}
	p.table = make(map[State]Action, len(lesson.Table))
	for _, entry := range lesson.Table {
		if p.table[entry.State] = entry.Action; entry.Action < -1 || entry.Action > 1 {
			return fmt.Errorf("it has the action %d", entry.Action)
		}
	}
	return nil
}

func (p *learned) needs() []Need {
	return []Need{{rules.CPU, "the policy " + p.name}, {rules.Latency, "the policy " + p.name}}
}

func (p *learned) Decide(now Situation) Decision {
	h := now.health()
	switch {
	case !series.Present(h.CPUUsed / h.CPURequest):
		return now.without(rules.CPU)
	case !series.Present(h.Latency):
		return now.without(rules.Latency)
	}
	demand, _ := now.expected(now.Lead())
	action, taught := p.act(p.observer.State(&h, demand/now.Capacity, now.Ready, now.Current))
	if !taught {
		count := max(now.Needed(demand/reactiveUtilization), now.Current-1)
		return Decision{Replicas: count, Demand: demand, Reason: ReasonReactive, Why: "for the load, as the policy has not learned this state"}
	}
	// Whatever was learned, it never goes below the present load, nor stays there.
	count := max(now.Current+int(action), min(now.Current+1, now.Needed(now.Load)))
	return Decision{Replicas: count, Demand: demand, Reason: ReasonLearned, Why: "as " + p.name + " has learned for this state"}
}

func (p *learned) act(s State) (action Action, taught bool) {
	if p.network != nil {
		return p.network.Act(s), true
	}
	if action, taught = p.table[s]; !taught {
		s.MemoryLow = !s.MemoryLow
		action, taught = p.table[s]
	}
	return action, taught
}
