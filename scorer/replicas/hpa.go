package replicas

import (
	"errors"
	"flag"
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/settings"
)

// hpaSyncPeriod is how often kube-controller-manager reconciles an HPA.
const hpaSyncPeriod = 15 * time.Second

// HPA is a HorizontalPodAutoscaler's settings. Its policy follows the upstream
// controller on an external metric, so it sees offered load: an HPA on CPU sees
// no more than its pods can burn, and climbs more slowly than this one.
type HPA struct {
	Target   float64 // share of a replica's capacity to aim at
	Up, Down HPARules
	// NoBehavior is for a manifest that states none. The controller then climbs
	// to the highest recent wish, by doubling or to 4, whatever Up says.
	NoBehavior bool
}

// HPARules is one direction of an HPA's behavior.
type HPARules struct {
	Window    time.Duration // stabilisation
	Tolerance float64
	Rates     []HPARate // none forbids this direction
	Slowest   bool      // take the rate that allows the least change, not the most
}

// HPARate allows a change of Pods plus Percent in each Period.
type HPARate struct {
	Pods, Percent int
	Period        time.Duration
}

// DefaultHPA has Kubernetes' default behavior and aims at 70%.
func DefaultHPA() HPA {
	all := HPARate{Percent: 100, Period: hpaSyncPeriod}
	return HPA{
		Target: 0.7,
		Up:     HPARules{Tolerance: 0.1, Rates: []HPARate{{Pods: 4, Period: hpaSyncPeriod}, all}},
		Down:   HPARules{Tolerance: 0.1, Rates: []HPARate{all}, Window: 5 * time.Minute},
	}
}

// With returns the HPA as changed by the settings target, window and tolerance.
func (h HPA) With(text settings.Text) (HPA, error) {
	err := text.Apply("hpa", func(set *flag.FlagSet) {
		set.Float64Var(&h.Target, "target", h.Target, "share of a replica's capacity to aim at")
		set.DurationVar(&h.Down.Window, "window", h.Down.Window, "scale-down stabilisation, such as 5m")
		set.Float64Var(&h.Down.Tolerance, "tolerance", h.Down.Tolerance, "share by which load may stray from the target")
	})
	if _, given := text["tolerance"]; given {
		h.Up.Tolerance = h.Down.Tolerance
	}
	if valid := h.Target > 0 && h.Target <= 10 && h.Down.Window >= 0 && h.Down.Tolerance >= 0; err == nil && !valid {
		err = errors.New("hpa: target is a share such as 0.7, above 0 and at most 10; window and tolerance cannot be negative")
	}
	return h, err
}

func newHPA(config Config) (Policy, error) {
	hpa, err := DefaultHPA().With(config.Settings)
	return hpa.Policy(), err
}

// Policy returns a controller that has seen nothing. It must be put inside Guard.
func (h HPA) Policy() Policy {
	controller := &hpaController{HPA: h}
	for _, rules := range []HPARules{h.Up, h.Down} {
		for _, rate := range rules.Rates {
			controller.longestPeriod = max(controller.longestPeriod, rate.Period)
		}
	}
	return controller
}

type hpaController struct {
	HPA
	longestPeriod   time.Duration
	nextSync        time.Time
	highest, lowest recentPeak // of wishes; lowest holds them negated
	changes         []hpaChange
}

type hpaChange struct {
	at    time.Time
	count int
}

// Decide runs every reconciliation that falls within the step, on the step's load.
func (c *hpaController) Decide(now Situation) Decision {
	if c.nextSync.IsZero() {
		c.stabilise(now.Time, now.Current)
		c.nextSync = now.Time
	}
	current, need := now.Current, now.Load/(now.Capacity*c.Target)
	offset := (c.nextSync.Sub(now.Time)%hpaSyncPeriod + hpaSyncPeriod) % hpaSyncPeriod // a gap keeps the rhythm
	for ; offset < now.Step; offset += hpaSyncPeriod {
		wish, before := min(max(c.wish(need, current), now.Min), now.Max), current
		current = c.reconcile(now.Time.Add(offset), wish, current)
		if wish == before && current == before { // so will the step's other wishes be, and only the last leaves a trace
			offset += (now.Step - 1 - offset).Truncate(hpaSyncPeriod)
			c.stabilise(now.Time.Add(offset), wish)
		}
	}
	c.nextSync = now.Time.Add(offset)
	return Decision{Replicas: current, Demand: now.Load, Reason: ReasonReactive}
}

func (c *hpaController) wish(need float64, current int) int {
	if ratio := need / float64(current); ratio >= 1-c.Down.Tolerance && ratio <= 1+c.Up.Tolerance {
		return current
	}
	return int(math.Ceil(min(need, math.MaxInt32)))
}

// stabilise records a wish, and returns the range that the recent ones allow.
func (c *hpaController) stabilise(at time.Time, wish int) (atLeast, atMost int) {
	atLeast = wish
	if c.Up.Window > 0 {
		atLeast = -int(c.lowest.add(at, -float64(wish), c.Up.Window))
	}
	return atLeast, int(c.highest.add(at, float64(wish), c.Down.Window))
}

func (c *hpaController) reconcile(at time.Time, wish, current int) int {
	atLeast, atMost := c.stabilise(at, wish)
	var change int
	switch {
	case c.NoBehavior:
		change = min(atMost, max(2*current, 4)) - current
	case atLeast > current:
		change = min(atLeast-current, c.allowance(at, current, c.Up, 1))
	case atMost < current:
		change = -min(current-atMost, c.allowance(at, current, c.Down, -1))
	}
	if change != 0 {
		for len(c.changes) > 0 && at.Sub(c.changes[0].at) >= c.longestPeriod {
			c.changes = c.changes[1:]
		}
		c.changes = append(c.changes, hpaChange{at, change})
	}
	return current + change
}

// allowance returns by how many replicas the rates let the count move; direction is 1 or -1.
func (c *hpaController) allowance(at time.Time, current int, rules HPARules, direction int) int {
	allowed := 0
	for i, rate := range rules.Rates {
		start := current
		for _, change := range c.changes {
			if at.Sub(change.at) < rate.Period {
				start -= change.count
			}
		}
		scaled := float64(start) * (1 + float64(direction*rate.Percent)/100)
		if direction > 0 {
			scaled = math.Ceil(scaled)
		}
		room := direction*(int(scaled)-current) + rate.Pods
		if i == 0 || (room < allowed) == rules.Slowest {
			allowed = room
		}
	}
	return max(0, allowed)
}
