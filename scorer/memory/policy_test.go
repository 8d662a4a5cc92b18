package memory

import (
	"bytes"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

func TestNewNamesTheMistake(t *testing.T) {
	for _, c := range []struct {
		policy string
		config Config
		want   string
	}{
		{"vpa2", Config{Step: Slot}, "choose from foresail, krr"},
		{"", Config{}, "step must be above zero"},
		{"oracle", Config{Step: Slot}, "replay only"},
		{"", Config{Step: Slot, Settings: settings.Text{"caution": "NaN"}}, "caution"},
		{"", Config{Step: Slot, Settings: settings.Text{"calm": "-1"}}, "calm must be from 0"},
		{"", Config{Step: Slot, Settings: settings.Text{"learn": "9999h"}}, "learn"},
		{"", Config{Step: Slot, Settings: settings.Text{"margin": "2"}}, "margin"},
		{"vpa", Config{Step: Slot, Settings: settings.Text{"margin": "0"}}, "margin must be from"},
		{"showar", Config{Step: Slot, Settings: settings.Text{"window": "0s"}}, "window"},
	} {
		if _, err := New(c.policy, c.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q with %v: %v, want %q", c.policy, c.config.Settings, err, c.want)
		}
	}
}

func TestBrokenReadingsChangeNothing(t *testing.T) {
	for _, name := range livePolicies {
		if d := newPolicy(t, name, Config{Step: Slot}).Decide(Observation{Time: monday, Used: series.Missing()}); d != (Decision{Reason: ReasonNoMetrics}) {
			t.Errorf("%s, before any sample: %+v", name, d)
		}
		policy, next := warmed(t, name, generate(2*day, Slot, steady(500)))
		want := policy.Decide(Observation{Time: next, Used: 500 * mebibyte})
		before := stateOf(t, policy)
		want.Reason = ReasonNoMetrics
		for _, broken := range []float64{series.Missing(), math.Inf(1), -1, 1e30} {
			if d := policy.Decide(Observation{Time: next.Add(Slot), Used: broken, Limit: broken, Killed: true}); d != want {
				t.Errorf("%s on %g: %+v, want %+v", name, broken, d, want)
			}
		}
		policy.Decide(Observation{Time: next, Used: 500 * mebibyte})
		if !bytes.Equal(before, stateOf(t, policy)) {
			t.Errorf("%s: broken and repeated readings changed its state", name)
		}
	}
}

func TestALateReportOfAKillCounts(t *testing.T) {
	policy, next := warmed(t, "", generate(2*day, Slot, steady(500)))
	d := policy.Decide(Observation{Time: next.Add(-time.Hour), Used: series.Missing(), Limit: gibibyte, Killed: true})
	requireMebibytes(t, "the limit", d.Limit, 1536, 3000)
}

func stateOf(t *testing.T, policy Policy) []byte {
	t.Helper()
	state, err := policy.State()
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestARestartChangesNoDecision(t *testing.T) {
	for _, name := range livePolicies {
		forAll(t, 5, func(seed uint64) bool {
			history := History{Used: generate(4*day, 2*time.Minute, erratic(seed))}
			config := Config{Step: history.Used.Step}
			running, restarted := newPolicy(t, name, config), newPolicy(t, name, config)
			for i := range history.Used.Values {
				if i%97 == 0 {
					state := stateOf(t, restarted)
					restarted = newPolicy(t, name, config)
					if err := restarted.Restore(state); err != nil || len(state) > 8<<10 {
						t.Fatalf("%s: %d bytes of state: %v", name, len(state), err)
					}
				}
				if running.Decide(history.At(i)) != restarted.Decide(history.At(i)) {
					return false
				}
			}
			return running.Through().Equal(restarted.Through())
		})
	}
}

func TestDamagedStateIsRefusedOrHarmless(t *testing.T) {
	for _, name := range livePolicies {
		source, next := warmed(t, name, generate(2*day, Slot, erratic(2)))
		state := stateOf(t, source)
		for at := range state {
			damaged := bytes.Clone(state)
			damaged[at] ^= []byte{0xff, 0x80, 0x3f}[at%3]
			policy := newPolicy(t, name, Config{Step: Slot})
			if policy.Restore(damaged) != nil && !policy.Through().IsZero() {
				t.Fatalf("%s: a refused state was taken in", name)
			}
			if d := policy.Decide(Observation{Time: next, Used: gibibyte}); !(d.Request > 0 && d.Request <= d.Limit && d.Limit <= maxBytes) {
				t.Fatalf("%s, byte %d: %+v", name, at, d)
			}
		}
	}
}

func TestForeignStateIsRefused(t *testing.T) {
	policy := newPolicy(t, "", Config{Step: Slot})
	later, _ := codec.MarshalVersion(stateVersion+1, storedState{})
	for want, state := range map[string][]byte{
		`belongs to policy "vpa"`: stateOf(t, newPolicy(t, "vpa", Config{Step: Slot})),
		"version 2":               later,
	} {
		if err := policy.Restore(state); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestDecodeRefusesWhatTrainingCannotMake(t *testing.T) {
	used := generate(day, Slot, steady(500))
	for want, damage := range map[string]func(*Model){
		"no weights":           func(m *Model) { m.Weights = Weights{} },
		"a weight":             func(m *Model) { m.Weights[1][2] = math.NaN() },
		"missing":              func(m *Model) { m.Pasts["shop/app"] = nil },
		"later than the model": func(m *Model) { m.Through = monday },
		"makes no sense":       func(m *Model) { m.Pasts["shop/app"].Blocks[5] = math.MaxUint16 },
	} {
		model := &Model{Through: used.End(), Weights: BuiltIn(), Pasts: map[string]*Past{"shop/app": pastOf(used)}}
		damage(model)
		data, err := model.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

// The files hold two days of generated usage: a steady 500 MiB. They are never rewritten.
func TestFormatVersion1StillOpens(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	model, err := Decode(read("model-v1.cbor"))
	if err != nil {
		t.Fatal(err)
	}
	restored := newPolicy(t, "", Config{Step: Slot})
	if err := restored.Restore(read("state-v1.cbor")); err != nil {
		t.Fatal(err)
	}
	for _, policy := range []Policy{restored, newPolicy(t, "", Config{Step: Slot, Model: model, Name: "shop/app"})} {
		d := policy.Decide(Observation{Time: monday.Add(2 * day), Used: 100 * mebibyte, Limit: 4 * gibibyte})
		requireMebibytes(t, "the limit", d.Limit, 600, 900)
	}
}

func TestPromoteRefusesAWorseModel(t *testing.T) {
	for loss, want := range map[float64]bool{0.5: true, 1: true, 1.01: false, math.NaN(): false} {
		if got := (Validation{Loss: loss, Current: 1}).Promote(); got != want {
			t.Errorf("loss %g against 1: %v", loss, got)
		}
	}
}
