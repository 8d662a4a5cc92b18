package memory

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/codec"
)

const stateVersion = 1

// sizer is the one Policy: a rule, inside what holds for every rule.
type sizer struct {
	name    string
	config  Config
	rule    rule
	through time.Time
	last    Decision
}

// learner is a rule that uses the pooled model.
type learner interface {
	use(model *Model)
	// observe is decide without the decision, which is most of the work.
	observe(now Observation)
}

type storedState struct {
	Policy  string
	Through time.Time
	Last    Decision
	Rule    codec.Raw
}

func (s *sizer) newRule() (rule, error) {
	r := rules[s.name](s.config)
	owner := "memory policy " + s.name
	if err := s.config.Settings.Apply(owner, r.declare); err != nil {
		return nil, err
	}
	if err := r.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", owner, err)
	}
	return r, nil
}

func (s *sizer) Decide(now Observation) Decision {
	if !(now.Limit > 0 && now.Limit <= maxBytes) {
		now.Limit = 0
	}
	if !now.Known() {
		return Decision{s.last.Request, s.last.Limit, ReasonNoMetrics}
	}
	need := now.need()
	if !now.Time.After(s.through) {
		// A clock that was set back must not leave a growing container without room.
		if pressed := now.Time.Before(s.through) && need*Headroom > s.last.Limit; !pressed && !now.Killed {
			return s.last
		}
		now.Time = s.through
	}
	wish := s.rule.decide(now, need)
	limit := math.Ceil(min(wish.Limit, maxBytes))
	s.through, s.last = now.Time, Decision{min(math.Ceil(wish.Request), limit), limit, wish.Reason}
	return s.last
}

func (s *sizer) Warm(history History) {
	last := len(history.Used.Values) - 1
	for last >= 0 && !history.At(last).Known() {
		last--
	}
	l, learns := s.rule.(learner)
	for i := range last + 1 {
		switch now := history.At(i); {
		case !now.Time.After(s.through):
		case learns && i < last:
			l.observe(now)
		default:
			s.Decide(now)
		}
	}
}

func (s *sizer) Through() time.Time { return s.through }

func (s *sizer) Use(model *Model) {
	s.config.Model = model
	if l, ok := s.rule.(learner); ok {
		l.use(model)
	}
}

func (s *sizer) State() ([]byte, error) {
	raw, err := codec.Marshal(s.rule)
	if err != nil {
		return nil, err
	}
	return codec.MarshalVersion(stateVersion, storedState{s.name, s.through.UTC(), s.last, raw})
}

func (s *sizer) Restore(state []byte) error {
	if err := s.restore(state); err != nil {
		return fmt.Errorf("stored state of memory policy %s: %w", s.name, err)
	}
	s.Use(s.config.Model)
	return nil
}

func (s *sizer) restore(state []byte) error {
	var stored storedState
	if err := codec.UnmarshalVersion(state, stateVersion, &stored); err != nil {
		return err
	}
	if stored.Policy != s.name {
		return fmt.Errorf("it belongs to policy %q", stored.Policy)
	}
	r, err := s.newRule()
	if err != nil {
		return err
	}
	if err := codec.Unmarshal(stored.Rule, r); err != nil {
		return err
	}
	if err := errors.Join(r.check(), checkSizes(stored.Last.Request, stored.Last.Limit)); err != nil {
		return err
	}
	s.rule, s.through, s.last = r, stored.Through, stored.Last
	return nil
}

// checkSizes refuses stored sizes that no decision could have produced.
func checkSizes(sizes ...float64) error {
	for _, size := range sizes {
		if err := within("a size", size, 0, 1024*maxBytes); err != nil {
			return err
		}
	}
	return nil
}
