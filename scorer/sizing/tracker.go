package sizing

import (
	"time"

	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// killMemory is how long a kill keeps the limit up, whatever the policy thinks.
	killMemory = 24 * time.Hour
	// startupMemory is how long a start-up peak stands against the lower ones of later starts.
	startupMemory = 14 * 24 * time.Hour
)

// Sample is what one period showed of a container, over all of a workload's pods.
type Sample struct {
	Time    time.Time
	NewStep bool // a step has ended since the last sample
	// Hold allows no descent in this period: there is a rollout, or a scale-in, or the clock has jumped.
	Hold bool

	// Running and Starting are the use of the fullest pod that is past its
	// start, and of the fullest that is not. Either may be missing.
	Running, Starting float64
	Current, Original Size // the highest that any pod has, and that any was given by its owner
	Kill              Kill

	// Load is that of one pod, and NextLoad what one is about to carry. Either may be missing.
	Load, NextLoad float64
}

// Kill is a container running out of memory. The zero value is none.
type Kill struct {
	Happened bool
	Starting bool    // it had not finished starting
	Limit    float64 // that it hit, or zero if it had none
	Original float64 // the limit that its owner gave it
}

// Want is what a container should have, before any bound. The zero value asks for no change.
type Want struct {
	Size
	Reason Reason
	// Least is the limit below which the container is known to be in danger.
	Least float64
	// Unsure allows nothing to be lowered: too little has been measured.
	Unsure bool
	// StartupPeak is the most that a start was seen to use, or zero.
	StartupPeak float64
	// Expected is the use at Sample.NextLoad, if that is above the present use.
	Expected float64
	// JustKilled is true for CalmSteps after a kill.
	JustKilled bool
}

// Tracker follows one container of a workload. It is not safe for concurrent use.
type Tracker struct {
	policy memory.Policy
	step   time.Duration
	record Record
}

// Record is what a Tracker must keep over a restart, beside its policy's state.
type Record struct {
	Wish           memory.Decision
	Request, Limit glide
	Original       Size
	Killed         remembered // the least limit after the last kills
	Startup        remembered // the highest start-up peak
	Line           loadLine
}

// remembered is a size, and how many steps ago it was seen.
type remembered struct {
	Bytes float64
	Age   int64
}

// NewTracker returns a tracker that asks the policy, and carries on from record, which may be empty.
func NewTracker(policy memory.Policy, step time.Duration, record Record) *Tracker {
	return &Tracker{policy, step, record}
}

// Record returns what NewTracker needs to carry on.
func (t *Tracker) Record() Record { return t.record }

func (t *Tracker) size() Size { return Size{t.record.Request.Value, t.record.Limit.Value} }

// Observe takes one period's sample.
func (t *Tracker) Observe(s Sample) Want {
	r := &t.record
	t.remember(s)
	if s.NewStep || s.Kill.Happened {
		r.Wish = t.policy.Decide(memory.Observation{Time: s.Time, Used: s.Running, Limit: s.limitInForce(), Killed: s.Kill.Happened})
	}
	used := orZero(s.Running)
	want := Want{StartupPeak: r.Startup.Bytes, JustKilled: r.Killed.Bytes > 0 && r.Killed.Age < CalmSteps}
	if growth := r.Line.growth(used, s.Load, s.NextLoad); growth > 0 {
		want.Expected = used + growth
	}
	wish, reason := Size{max(r.Wish.Request, used, want.Expected), r.Wish.Limit}, Reason(r.Wish.Reason)
	for _, floor := range []floor{
		{Reason(memory.ReasonUsage), memory.Headroom * used},
		{ReasonLoad, memory.Headroom * want.Expected},
		{ReasonStartupPeak, memory.Headroom * r.Startup.Bytes},
		{Reason(memory.ReasonKilled), r.Killed.Bytes},
	} {
		want.Least = max(want.Least, floor.bytes)
		if floor.bytes > wish.Limit {
			wish.Limit, reason = floor.bytes, floor.reason
		}
	}
	if wish == (Size{}) {
		return Want{Reason: Reason(memory.ReasonNoMetrics), Unsure: true}
	}
	learning := r.Wish.Limit == 0 || r.Wish.Reason == memory.ReasonLearning
	want.Unsure = learning || !series.Present(s.Running)
	if learning || t.size() == (Size{}) {
		// With nothing else to go by, what the pods have may be all that keeps them alive.
		t.startFrom(s.Current)
	}
	if s.Original.Exceeds(r.Original) {
		// An owner who gives more may know of a need that no sample has shown yet.
		t.startFrom(s.Original)
	}
	r.Original = s.Original
	t.move(wish, s.NewStep, s.Hold || want.Unsure || want.JustKilled)
	if want.JustKilled {
		reason = Reason(memory.ReasonKilled)
	}
	want.Size, want.Reason = t.size(), reason
	return want
}

// floor is a least size, and why.
type floor struct {
	reason Reason
	bytes  float64
}

func (s Sample) limitInForce() float64 {
	if s.Kill.Happened {
		return s.Kill.Limit
	}
	return s.Current.Limit
}

func (t *Tracker) remember(s Sample) {
	r := &t.record
	if s.NewStep {
		r.Killed.Age++
		r.Startup.Age++
		if series.Present(s.Load+s.Running) && s.Load > 0 {
			r.Line.add(s.Load, s.Running)
		}
	}
	if r.Killed.Age > int64(killMemory/t.step) {
		r.Killed = remembered{}
	}
	starting := orZero(s.Starting)
	if s.Kill.Happened {
		// A kill under a limit that was lowered brings the owner's own limit back.
		r.Killed = remembered{Bytes: max(r.Killed.Bytes, memory.Headroom*s.Kill.Limit, s.Kill.Original)}
		if s.Kill.Starting {
			starting = max(starting, s.Kill.Limit)
		}
	}
	if starting > r.Startup.Bytes || starting > 0 && r.Startup.Age > int64(startupMemory/t.step) {
		r.Startup = remembered{Bytes: starting}
	}
}

// startFrom has any descent begin at size, if that is higher.
func (t *Tracker) startFrom(size Size) {
	size = size.Max(t.size())
	t.record.Request, t.record.Limit = glide{Value: size.Request}, glide{Value: size.Limit}
}

func (t *Tracker) move(wish Size, newStep, hold bool) {
	for g, wish := range map[*glide]float64{&t.record.Request: wish.Request, &t.record.Limit: wish.Limit} {
		g.raise(wish)
		if hold {
			g.hold()
		} else if newStep {
			g.lower(wish)
		}
	}
}

func orZero(bytes float64) float64 {
	if series.Present(bytes) {
		return bytes
	}
	return 0
}
