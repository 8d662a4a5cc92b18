package report

import (
	"fmt"
	"math"

	"github.com/foresail-dev/foresail/pipelines/replay"
	"github.com/foresail-dev/foresail/scorer/measure"
)

// Grade is how a policy did against what the user has.
type Grade string

// The grades.
const (
	Better      Grade = "better"      // in cost or in harm, and no worse in the other
	BetterTrade Grade = "betterTrade" // gains in one and loses in the other, by less than the baseline would
	Trade       Grade = "trade"       // gains in one and loses in the other
	NotBetter   Grade = "notBetter"
)

// Differences within these shares are not called a gain or a loss.
const (
	costTolerance = 0.02
	harmTolerance = 0.1
)

// Verdict says in plain words how a policy did against what the user has.
type Verdict struct {
	Signal   string   `json:"signal"` // replicas or memory
	Policy   string   `json:"policy"`
	Baseline string   `json:"baseline"`
	Grade    Grade    `json:"grade"`
	Headline string   `json:"headline"`
	Details  []string `json:"details,omitempty"`
	Figures  []figure `json:"-"`
}

// figure is one measure of both sides.
type figure struct {
	Label, Ours, Theirs, Change string
	Lean                        lean
	OursShare, TheirsShare      float64 // of the larger, in percent
}

// lean is which side a measure favours.
type lean string

const (
	ahead  lean = "ahead"
	level  lean = "level"
	behind lean = "behind"
)

// quantity is a measure of which less is better.
type quantity struct {
	label            string
	less, same, more string // "%s" in less and more stands for the change
	ours, theirs     float64
	format           func(float64) string
	tolerance, floor float64 // a difference within either is none
}

func (q quantity) lean() lean {
	switch gap := q.ours - q.theirs; {
	case math.Abs(gap) <= max(q.floor, q.tolerance*q.theirs):
		return level
	case gap < 0:
		return ahead
	}
	return behind
}

// change returns the difference as a share of theirs, or as an amount if theirs is next to nothing.
func (q quantity) change() string {
	if q.theirs <= q.floor {
		return q.format(math.Abs(q.ours - q.theirs))
	}
	share := 100 * math.Abs(q.ours/q.theirs-1)
	if q.ours > 0 && q.ours < q.theirs && share > 99 {
		return significant(min(99.9, share), 3) + "%"
	}
	if share < 10 {
		return significant(math.Round(10*share)/10, 2) + "%"
	}
	return number(math.Round(share)) + "%"
}

func (q quantity) phrase() string {
	switch q.lean() {
	case ahead:
		return fmt.Sprintf(q.less, q.change())
	case behind:
		if q.theirs <= q.floor {
			return fmt.Sprintf("%s at %s against %s", q.label, q.format(q.ours), q.format(q.theirs))
		}
		return fmt.Sprintf(q.more, q.change())
	}
	if q.ours == 0 && q.theirs == 0 {
		return "no " + q.label + " for either"
	}
	return q.same
}

func (q quantity) figure() figure {
	f := figure{Label: q.label, Ours: q.format(q.ours), Theirs: q.format(q.theirs), Lean: q.lean()}
	switch {
	case f.Ours == f.Theirs:
		f.Change = "same"
	case q.ours < q.theirs:
		f.Change = "−" + q.change()
	case q.theirs > q.floor && q.ours >= 3*q.theirs:
		f.Change = times(measure.Figure(q.ours / q.theirs))
	default:
		f.Change = "+" + q.change()
	}
	if larger := max(q.ours, q.theirs); larger > 0 {
		f.OursShare, f.TheirsShare = math.Round(100*q.ours/larger), math.Round(100*q.theirs/larger)
	}
	return f
}

// contest is a policy against the baseline.
type contest struct {
	signal, policy, baseline string
	rival                    string // the baseline in a sentence
	cost, harm               quantity
	others                   []quantity
	tunings                  []tuning // the first settles a trade
	tuned                    string   // the policy that they tune
	remarks                  []string
}

// tuning is a baseline whose settings were picked with hindsight.
type tuning struct {
	who  string
	gain *replay.Gain // nil if it was not run
}

// lean goes by cost alone where there is no harm, since a multiple of none says nothing.
func (t tuning) lean(harm quantity) lean {
	switch g := t.gain; {
	case g.Shortfall > 1+harmTolerance && (harm.ours > harm.floor || !g.Cost.Defined()):
		return ahead
	case g.Shortfall < 1-harmTolerance || g.Cost < 1-costTolerance:
		return behind
	case g.Cost > 1+costTolerance:
		return ahead
	}
	return level
}

func (c contest) verdict() Verdict {
	v := Verdict{Signal: c.signal, Policy: c.policy, Baseline: c.baseline, Grade: c.grade()}
	name := policyName(c.policy)
	opening := map[Grade]string{
		Better:      "%s is better than %s",
		BetterTrade: "%s makes a better trade than %s",
		Trade:       "%s makes a different trade from %s",
		NotBetter:   "%s is not better than %s",
	}[v.Grade]
	first, second, joint := c.harm, c.cost, "and"
	if second.lean() == ahead && first.lean() != ahead {
		first, second = second, first
	}
	if first.lean() == ahead && second.lean() == behind {
		joint = "but"
	}
	v.Headline = capital(fmt.Sprintf(opening+": %s, %s %s.", name, c.rival, first.phrase(), joint, second.phrase()))
	for _, t := range c.tunings {
		if t.gain != nil {
			v.Details = append(v.Details, c.against(t, name))
		}
	}
	v.Details = append(v.Details, c.remarks...)
	for _, q := range append([]quantity{c.cost, c.harm}, c.others...) {
		v.Figures = append(v.Figures, q.figure())
	}
	return v
}

func (c contest) grade() Grade {
	cost, harm := c.cost.lean(), c.harm.lean()
	switch {
	case cost != ahead && harm != ahead:
		return NotBetter
	case cost != behind && harm != behind:
		return Better
	case c.tunings[0].gain == nil:
		return Trade
	case c.tunings[0].lean(c.harm) == ahead:
		return BetterTrade
	case c.baseline != c.tuned:
		return Trade // another autoscaler may trade better, but nothing shows that this one does
	}
	return NotBetter
}

func (c contest) against(t tuning, name string) string {
	g, outcome := t.gain, "would have done about as well"
	switch t.lean(c.harm) {
	case ahead:
		outcome = "would still have done worse"
	case behind:
		outcome = "would have done better than " + name
	}
	if math.Abs(g.Shortfall-1) > harmTolerance && c.harm.ours > c.harm.floor || !g.Cost.Defined() {
		return fmt.Sprintf("%s %s: %s the %s at the same cost.", t.who, outcome, times(measure.Figure(g.Shortfall)), c.harm.label)
	}
	return fmt.Sprintf("%s %s: %s the cost for the same %s.", t.who, outcome, times(g.Cost), c.harm.label)
}

func policyName(policy string) string {
	if policy == ownPolicy {
		return "Foresail"
	}
	return "the " + policy + " policy"
}
