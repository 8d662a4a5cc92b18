package resize

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/sizing"
)

const (
	stateVersion = 1
	// absentSteps is how long a container that runs nowhere is remembered: two weeks of minutes.
	absentSteps = 14 * 24 * 60
)

// subject is what is sized as one: a container of a workload, and for a DaemonSet on one class of node.
type subject struct {
	Container, Class string
}

// followed is one subject's tracker, and the policy behind it.
type followed struct {
	*sizing.Tracker
	policy memory.Policy
	model  *memory.Model
	absent int // steps
}

// Sizer sizes one workload's containers.
type Sizer struct {
	*Memory
	followed map[subject]*followed
	dormant  map[subject]storedSubject // not yet seen since the restart, or the last change of policy
	setUp    setUp

	kills    map[string]int64             // the last one counted, in Unix seconds, by pod UID and container
	heaps    map[podContainer]sizing.Heap // by pod UID
	totals   map[types.UID]podTotal
	troubles map[types.UID]trouble
	eviction evictionPace
}

// setUp is what the policies were made from.
type setUp struct {
	policy v1alpha1.Choice
	zone   string
	step   time.Duration
}

type storedSizer struct {
	Subjects []storedSubject
	Kills    map[string]int64
	Eviction evictionPace
}

type storedSubject struct {
	Subject subject
	Record  sizing.Record
	Policy  []byte
}

// NewSizer carries on from what State returned. With no usable state, it starts from what the pods have.
func (m *Memory) NewSizer(state []byte) *Sizer {
	s := &Sizer{Memory: m, followed: map[subject]*followed{}, dormant: map[subject]storedSubject{}}
	if len(state) == 0 {
		return s
	}
	var stored storedSizer
	if err := codec.UnmarshalVersion(state, stateVersion, &stored); err != nil {
		m.log.Warn("cannot use the saved state of memory sizing", "error", err)
		return s
	}
	s.kills, s.eviction = stored.Kills, stored.Eviction
	for _, one := range stored.Subjects {
		s.dormant[one.Subject] = one
	}
	return s
}

// State returns what is to outlast a restart.
func (s *Sizer) State() ([]byte, error) {
	subjects, err := s.stored()
	if err != nil {
		return nil, err
	}
	return codec.MarshalVersion(stateVersion, storedSizer{
		Subjects: slices.SortedFunc(maps.Values(subjects), func(a, b storedSubject) int { return a.Subject.compare(b.Subject) }),
		Kills:    s.kills, Eviction: s.eviction,
	})
}

func (s subject) compare(other subject) int {
	return cmp.Or(strings.Compare(s.Container, other.Container), strings.Compare(s.Class, other.Class))
}

func (s *Sizer) stored() (map[subject]storedSubject, error) {
	subjects := maps.Clone(s.dormant)
	for key, f := range s.followed {
		state, err := f.policy.State()
		if err != nil {
			return nil, err
		}
		subjects[key] = storedSubject{key, f.Record(), state}
	}
	return subjects, nil
}

// Size decides, and resizes if the mode allows. It is called each period, after
// replicas are decided and before they are written, and waits only for the API server.
func (s *Sizer) Size(ctx context.Context, w *managed.Workload) Sized {
	p := &period{Sizer: s, w: w, spec: w.Scaler.Spec.Memory}
	if err := p.observe(ctx); err != nil {
		p.note(managed.Problemf(v1alpha1.ReasonInvalidSpec, "Memory is not sized: %v.", err))
		return p.outcome(&v1alpha1.MemoryStatus{Mode: v1alpha1.ModeRecommend})
	}
	status := p.lastStatus()
	if len(p.pods) > 0 {
		// Quota is kept for the pods that are about to be added, and for one more to roll out with.
		around, err := survey(ctx, s.client, p.spec, w.Scaler.Namespace, p.pods[0].Pod, 1+max(0, w.Next-len(w.Pods)))
		if err != nil {
			p.note(managed.Problemf(v1alpha1.ReasonResizeFailed, "Cannot read the namespace's bounds on memory: %v.", err))
			return p.outcome(status)
		}
		status.Containers = p.recommend(ctx, around)
		if w.MemoryMode.Writes() {
			p.resizeAll(ctx, around)
		}
	}
	return p.outcome(status)
}

// refresh has the policies made anew, from their states, if what they were made from has changed.
func (s *Sizer) refresh(w *managed.Workload) error {
	now := setUp{zone: w.Scaler.Spec.TimeZone, step: w.Step}
	if choice := w.Scaler.Spec.Memory.Policy; choice != nil {
		now.policy = *choice
	}
	was := s.setUp
	if now.zone == was.zone && now.step == was.step && now.policy.Name == was.policy.Name && maps.Equal(now.policy.Settings, was.policy.Settings) {
		return nil
	}
	subjects, err := s.stored()
	if err == nil {
		s.setUp, s.dormant, s.followed = now, subjects, map[subject]*followed{}
	}
	return err
}

func (s *Sizer) follow(w *managed.Workload, key subject, model *memory.Model) (*followed, error) {
	if f := s.followed[key]; f != nil {
		if f.absent = 0; f.model != model {
			f.model = model
			f.policy.Use(model)
		}
		return f, nil
	}
	zone, err := time.LoadLocation(s.setUp.zone)
	if err != nil {
		return nil, err
	}
	config := memory.Config{Step: w.Step, Zone: zone, Settings: s.setUp.policy.Settings, Model: model}
	if key.Class == "" { // the past that a model carries is that of the fullest pod of all classes
		config.Name = memory.Name(w.Key.Name, key.Container)
	}
	policy, err := memory.New(s.setUp.policy.Name, config)
	if err != nil {
		return nil, err
	}
	stored := s.dormant[key]
	_ = policy.Restore(stored.Policy) // with none, or another policy's, it starts afresh
	delete(s.dormant, key)
	s.followed[key] = &followed{Tracker: sizing.NewTracker(policy, w.Step, stored.Record), policy: policy, model: model}
	return s.followed[key], nil
}

// forgetAbsent is called once a step.
func (s *Sizer) forgetAbsent() {
	maps.DeleteFunc(s.followed, func(_ subject, f *followed) bool {
		f.absent++
		return f.absent > absentSteps
	})
}
