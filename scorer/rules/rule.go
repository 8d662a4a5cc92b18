// Package rules evaluates users' scaling rules, after Bali (2023), chapter 2:
// conditions in CEL over a container, its service, a node and the cluster.
package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
)

// Without macros CEL has no loops, so these limits bound the cost of a step.
const (
	MaxRules  = 32
	MaxLength = 1024 // bytes of one rule
	MaxDepth  = 24   // of one condition
	MaxPeriod = 24 * time.Hour
)

// Element is what a rule scales.
type Element string

// The elements that can be scaled.
const (
	Service   Element = "service"   // by replicas
	Container Element = "container" // by percent of its CPU
)

const defaultPercent = 25

var ruleForm = regexp.MustCompile(`(?s)^\s*(up|down)(?:\s+(service|container))?(?:\s+(\d{1,4})(%?))?(?:\s+priority\s+(-?\d{1,6}))?` +
	`(?:\s+for\s+(\S+)(?:\s+(\d{1,3})%)?)?\s+if\s+(.+)$`)

// Rule is a compiled rule, and how its condition has fared of late.
type Rule struct {
	Name     string
	Element  Element
	Change   int // negative for down
	Priority int
	// Optional rules are passed over where what they read is not measured.
	Optional bool

	program cel.Program
	reads   []*variable
	period  period
}

// Parse compiles text of the form
//
//	up|down [service|container] [N] [priority P] [for DURATION [SHARE%]] if CONDITION
func Parse(name, text string) (*Rule, error) {
	r, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("rule %.63q: %w", name, err)
	}
	r.Name = name
	return r, nil
}

func parse(text string) (*Rule, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", MaxLength)
	}
	m := ruleForm.FindStringSubmatch(text)
	if m == nil {
		return nil, errors.New("it must read: up|down [service|container] [N] [priority P] [for DURATION [SHARE%]] if CONDITION")
	}
	r := &Rule{Element: Service, Change: number(m[3], 1), Priority: number(m[5], 0)}
	if Element(m[2]) == Container {
		r.Element, r.Change = Container, number(m[3], defaultPercent)
	}
	if r.Change == 0 || m[3] != "" && (m[4] == "%") != (r.Element == Container) {
		return nil, errors.New("a service changes by replicas, as in up 2, and a container by a share of its CPU, as in up container 25%")
	}
	if m[1] == "down" {
		r.Change = -r.Change
	}
	if r.period.percent = number(m[7], 100); m[6] != "" {
		var err error
		if r.period.length, err = time.ParseDuration(m[6]); err != nil || r.period.length <= 0 || r.period.length > MaxPeriod ||
			r.period.percent < 1 || r.period.percent > 100 {
			return nil, fmt.Errorf("for takes a time of up to %s and a share of 1%% to 100%%, as in for 3m 95%%", MaxPeriod)
		}
	}
	return r, r.compile(m[8])
}

func number(digits string, absent int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return absent
}

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{cel.ClearMacros(), cel.CrossTypeNumericComparisons(true), cel.ParserRecursionLimit(MaxDepth)}
	for name, v := range variables {
		options = append(options, cel.Variable(name, v.kind))
	}
	return cel.NewEnv(options...)
})

func (r *Rule) compile(condition string) error {
	env, err := environment()
	if err != nil {
		return err
	}
	checked, issues := env.Compile(condition)
	if issues.Err() != nil {
		if name := unknownName(condition); name != "" {
			return fmt.Errorf("there is no variable %s", name)
		}
		return fmt.Errorf("it does not compile: %.200s", strings.Join(strings.Fields(issues.Errors()[0].Message), " "))
	}
	if checked.OutputType() != cel.BoolType {
		return fmt.Errorf("its condition gives %s, not true or false", checked.OutputType())
	}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		if slices.ContainsFunc(reference.OverloadIDs, func(id string) bool { return strings.HasPrefix(id, "matches") }) {
			return errors.New("matches is not allowed, as its cost has no bound")
		}
		if v := variables[reference.Name]; v != nil && !slices.Contains(r.reads, v) {
			r.reads = append(r.reads, v)
		}
	}
	slices.SortFunc(r.reads, func(a, b *variable) int { return strings.Compare(a.name, b.name) })
	r.program, err = env.Program(checked)
	return err
}

var dottedName = regexp.MustCompile(`\b[a-zA-Z]\w*(\.[a-zA-Z]\w*)+\(?`)

// unknownName finds the whole of a mistyped name, of which CEL would report only the first word.
func unknownName(condition string) string {
	for _, name := range dottedName.FindAllString(condition, -1) {
		if variables[name] == nil && !strings.HasSuffix(name, "(") {
			return name
		}
	}
	return ""
}

// Needs returns what must be measured for the rule, besides load.
func (r *Rule) Needs() (needs []Measure) {
	for _, v := range r.reads {
		needs = append(needs, v.needs...)
	}
	return needs
}

// period holds for a share of a stretch of time.
type period struct {
	length  time.Duration
	percent int

	steps []outcome
	held  int
}

type outcome struct {
	unixNano int64
	held     bool
}

// add takes the step that ends at now. Steps that were not seen count as not holding.
func (p *period) add(now time.Time, step time.Duration, held bool) bool {
	if p.length <= step {
		return held
	}
	if p.steps = append(p.steps, outcome{now.UnixNano(), held}); held {
		p.held++
	}
	whole := int((p.length + step - 1) / step)
	for len(p.steps) > whole || now.UnixNano()-p.steps[0].unixNano >= int64(p.length) {
		if p.steps[0].held {
			p.held--
		}
		p.steps = p.steps[1:]
	}
	return 100*p.held >= p.percent*whole
}
