package sizing

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/memory"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

const (
	mi   = mebibyte
	step = 5 * time.Minute
	day  = int(24 * time.Hour / step)
)

var monday = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// pod is one container whose every resize is applied.
type pod struct {
	*Tracker
	Container
	now     time.Time
	resizes int
}

func newPod(t *testing.T, policy string, text settings.Text, size Size) *pod {
	p, err := memory.New(policy, memory.Config{Step: step, Settings: text})
	if err != nil {
		t.Fatal(err)
	}
	return &pod{Tracker: NewTracker(p, step, Record{}), Container: Container{Original: size, Current: size, Min: 64 * mi}, now: monday}
}

// eager has no learning period.
func eager(t *testing.T, size Size) *pod { return newPod(t, "", settings.Text{"learn": "0s"}, size) }

func (p *pod) step(used float64, changes ...func(*Sample)) {
	p.now = p.now.Add(step)
	s := Sample{
		Time: p.now, NewStep: true, Running: used, Current: p.Current, Original: p.Original,
		Starting: series.Missing(), Load: series.Missing(), NextLoad: series.Missing(),
	}
	for _, change := range changes {
		change(&s)
	}
	p.Want = p.Observe(s)
	if next := Fit(p.Container, Room{}).Size; next != p.Current {
		p.Current = next
		p.resizes++
	}
}

func (p *pod) run(steps int, used float64, changes ...func(*Sample)) {
	for range steps {
		p.step(used, changes...)
	}
}

func (p *pod) kill(s *Sample) {
	s.Kill = Kill{Happened: true, Limit: p.Current.Limit, Original: p.Original.Limit}
}

func TestMemoryIsBackBeforeMondayAfterAQuietSunday(t *testing.T) {
	p := newPod(t, "", nil, Size{1000 * mi, 1200 * mi})
	for p.now.Sub(monday) < 22*24*time.Hour {
		used, next := 300.0*mi, p.now.Add(step)
		if next.Weekday() != time.Sunday && next.Hour() >= 9 && next.Hour() < 17 {
			used = 900 * mi
		}
		if used > p.Current.Limit {
			t.Fatalf("on %s the limit is %.0fMi", next.Format(time.RFC1123), p.Current.Limit/mi)
		}
		p.step(used)
	}
	if p.Current.Request > 600*mi {
		t.Errorf("at night the request is still %.0fMi", p.Current.Request/mi)
	}
}

func TestWithNoStateAHighLimitIsKept(t *testing.T) {
	for policy, steps := range map[string]int{"foresail": day - 12, "vpa": CalmSteps - 1, "krr": CalmSteps - 1} {
		p := newPod(t, policy, nil, Size{1024 * mi, 2048 * mi})
		p.Original = Size{128 * mi, 256 * mi}
		if p.run(steps, 300*mi); p.resizes > 0 {
			t.Errorf("%s changed it to %v", policy, p.Current)
		}
	}
}

func TestAKillRaisesTheLimitWithNoSample(t *testing.T) {
	for _, policy := range []string{"foresail", "vpa", "krr", "showar"} {
		p := newPod(t, policy, nil, Size{128 * mi, 256 * mi})
		if p.step(series.Missing(), p.kill); p.Current.Limit < 307*mi || p.Want.Reason != "OOMKilled" || !p.Want.JustKilled {
			t.Errorf("%s wants %+v", policy, p.Want)
		}
	}
}

func TestAKillUnderALoweredLimitBringsTheOriginalBackForADay(t *testing.T) {
	p := eager(t, Size{1024 * mi, 4096 * mi})
	if p.run(day, 300*mi); p.Current.Limit > 1024*mi {
		t.Fatalf("the limit fell only to %.0fMi", p.Current.Limit/mi)
	}
	p.step(300*mi, p.kill)
	if p.run(day, 300*mi); p.Current.Limit < 4096*mi {
		t.Errorf("within a day of the kill the limit is %.0fMi", p.Current.Limit/mi)
	}
	if p.run(day, 300*mi); p.Current.Limit >= 4096*mi {
		t.Errorf("the limit never fell again")
	}
}

func TestUseBeatsALowerForecastEvenBetweenSteps(t *testing.T) {
	p := newPod(t, "vpa", nil, Size{400 * mi, 800 * mi})
	p.run(2*day, 350*mi)
	p.step(700*mi, func(s *Sample) { s.NewStep = false })
	if p.Current.Limit < 840*mi || p.Current.Request < 700*mi {
		t.Errorf("with 700Mi in use the size is %v", p.Current)
	}
}

func TestTheLimitCoversAStartAndTheRequestDoesNot(t *testing.T) {
	p := eager(t, Size{1024 * mi, 2048 * mi})
	p.step(450*mi, func(s *Sample) { s.Starting = 1024 * mi })
	if p.run(3*day, 450*mi); p.Current.Limit < 1228*mi || p.Current.Limit > 1400*mi || p.Current.Request > 700*mi || p.Want.Reason != ReasonStartupPeak {
		t.Errorf("it has %v for %s", p.Current, p.Want.Reason)
	}
	p.run(12*day, 450*mi)
	p.step(450*mi, func(s *Sample) { s.Starting = 500 * mi })
	if p.Want.StartupPeak != 500*mi {
		t.Errorf("a peak of 15 days ago still stands against a new start")
	}
}

func TestATemplateThatIsRaisedIsLeftSlowly(t *testing.T) {
	p := eager(t, Size{512 * mi, 1024 * mi})
	p.run(day, 300*mi)
	p.Original = Size{2048 * mi, 4096 * mi}
	if p.run(CalmSteps-1, 300*mi); p.Current != p.Original {
		t.Errorf("it has %v", p.Current)
	}
}

func TestNothingFallsWithoutMetricsOrWhileHeld(t *testing.T) {
	p := eager(t, Size{1024 * mi, 2048 * mi})
	p.step(300 * mi)
	p.run(day, series.Missing())
	if p.run(day, 300*mi, func(s *Sample) { s.Hold = true }); p.resizes > 0 {
		t.Errorf("it fell to %v", p.Current)
	}
}

func TestSizesFallSlowlyAndNeverByTrifles(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		p, level, lastFall := eager(t, Size{512 * mi, 4096 * mi}), 500.0*mi, 0
		for i := 1; i <= 3*day; i++ {
			if random.IntN(100) == 0 {
				level = (100 + 900*random.Float64()) * mi
			}
			before, used := p.Current.Limit, level*(1+0.05*random.Float64())
			p.step(used)
			switch ratio := p.Current.Limit / before; {
			case p.Current.Limit < memory.Headroom*used:
				t.Fatalf("seed %d: a limit of %.0f for %.0f", seed, p.Current.Limit, used)
			case ratio < 0.749 || ratio < 1 && i-lastFall < CalmSteps:
				t.Fatalf("seed %d: fell to %.2f of the limit after %d steps", seed, ratio, i-lastFall)
			case ratio != 1 && ratio > 0.91 && ratio < 1.09:
				t.Fatalf("seed %d: a resize by %.3f", seed, ratio)
			case ratio < 1:
				lastFall = i
			}
		}
	}
}

func TestMemoryRisesBeforePodsTakeMoreLoadOnlyIfItFollowsLoad(t *testing.T) {
	for name, c := range map[string]struct{ perLoad, want float64 }{"follows": {4 * mi, 700 * mi}, "does not": {0, 0}} {
		p := eager(t, Size{256 * mi, 600 * mi})
		carry := func(load, next float64) {
			p.step(300*mi+c.perLoad*load, func(s *Sample) { s.Load, s.NextLoad = load, next })
		}
		for i := range 100 {
			carry(float64(30+i%20), 0)
		}
		carry(50, 100)
		if got := p.Want.Expected; got < 0.99*c.want || got > 1.01*c.want || p.Current.Limit < memory.Headroom*got {
			t.Errorf("%s: expects %.0fMi under a limit of %.0fMi, want %.0fMi", name, got/mi, p.Current.Limit/mi, c.want/mi)
		}
	}
}

func TestARecordSurvivesEncoding(t *testing.T) {
	p := eager(t, Size{1024 * mi, 2048 * mi})
	p.step(300*mi, p.kill, func(s *Sample) { s.Starting = 400 * mi })
	p.run(40, 300*mi, func(s *Sample) { s.Load = 3 })
	var decoded Record
	data, err := codec.Marshal(p.Record())
	if err == nil {
		err = codec.Unmarshal(data, &decoded)
	}
	if err != nil || decoded != p.Record() {
		t.Errorf("got %+v, %v; want %+v", decoded, err, p.Record())
	}
}
