package replicas

import (
	"fmt"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/scorer/rules"
)

func TestThothsTableGoesByPriority(t *testing.T) {
	for _, c := range []struct {
		latency, rate, memory, cpu float64
		want                       int
	}{
		{0.6, 1000, 0.1, 0.1, 5}, // the paper's example: too slow, though under 1,200 requests a second
		{0.1, 2000, 0.9, 0.9, 3},
		{0.3, 2600, 0.1, 0.1, 5},
		{0.3, 1100, 0.9, 0.9, 3},
		{0.3, 2000, 0.8, 0.1, 5},
		{0.3, 2000, 0.6, 0.4, 3},
		{0.3, 2000, 0.6, 0.6, 4},
	} {
		m := paper(t, RulesPolicy, Config{}, 4)
		m.Capacity, m.Health.Latency, m.Health.CPUUsed, m.Health.MemoryUsed, m.Health.MemoryLimit = 2500, c.latency, 4*c.cpu, c.memory, 1
		if d := m.see(4 * c.rate); d.Replicas != c.want {
			t.Errorf("%+v gave %+v", c, d)
		}
	}
}

// The thesis's section 2.6: 3 replicas within 1 to 5, and a response time that should lie from 25 to 100 ms.
func TestStatesFollowTheThesisScenario(t *testing.T) {
	m := paper(t, RulesPolicy, with("preset=states", "min-latency=25ms", "max-latency=100ms"), 3)
	m.Max = 5
	var counts []int
	for _, latency := range []float64{0.01, 0.01, 0.01, 0.5, 0.5, 0.5, 0.5, 0.5} {
		m.Ready, m.Health.Latency, m.Health.CPUUsed = m.Current, latency, 0.1
		counts = append(counts, m.see(100).Replicas)
	}
	// CPU is low throughout: on one element, up beats down.
	if got := fmt.Sprint(counts); got != "[2 1 1 2 3 4 5 5]" {
		t.Error(got)
	}
}

func TestRulesOnChangeAndOnAShareOfAPeriod(t *testing.T) {
	m := paper(t, RulesPolicy, with("rule.jump=up 10 if service.load.change > 500", "rule.calm=down for 4m 75% if service.load < 100"), 5)
	var counts []int
	for _, load := range []float64{900, 50, 50, 200, 50, 200, 800} {
		counts = append(counts, m.see(load).Replicas)
	}
	if got := fmt.Sprint(counts); got != "[5 5 5 5 4 4 14]" {
		t.Error(got)
	}
}

func TestDownsMakeRoomForUps(t *testing.T) {
	more := "rule.more=up 5 if cluster.cpu.free >= 0 && node.cpu.state == 'high'"
	for want, config := range map[int]Config{
		5: with(more),
		9: with(more, "check-room=false"),
		8: with(more, "rule.smaller=down container 40% if true"), // frees 1.6 cores, and 2.6 hold four pods of 0.6
	} {
		m := paper(t, RulesPolicy, config, 4)
		full := rules.Resources{CPU: rules.Amount{Used: 9, Limit: 10}}
		m.Health.Nodes = &Nodes{Fullest: full, Cluster: full}
		expectDecision(t, m.see(100), want, ReasonRule)
	}
}

func TestBadRulesAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"sideways if true":                       "it must read",
		"up if service.lod > 1":                  "there is no variable service.lod",
		"up if service.load >":                   "does not compile",
		"up if service.load":                     "not true or false",
		"up if [1, 2].all(x, x > 0)":             "does not compile",
		"up if 'a'.matches('a{900}')":            "cost has no bound",
		"up 10% if true":                         "a service changes by replicas",
		"up for 48h if true":                     "up to 24h",
		"up if " + strings.Repeat("(", 200):      "recursion",
		"up if " + strings.Repeat("true||", 200): "limit of 1024 bytes",
	} {
		_, err := New(RulesPolicy, with("rule.mine="+text))
		if err == nil || !strings.Contains(err.Error(), `rule "mine"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}
