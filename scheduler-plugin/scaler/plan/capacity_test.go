package plan

import (
	"math"
	"testing"

	"github.com/foresail-dev/foresail/scorer/series"
)

func TestASidecarWithoutRequestsIsLeftOut(t *testing.T) {
	cpu := PodCPU{Used: 7, Containers: []ContainerCPU{{Request: 0.5, Used: 4}, {Used: 3}}}
	if cpu.Usable() != 0.5 || cpu.Counted() != 4 || cpu.Need() != 10 {
		t.Errorf("got %g usable, %g counted and a need of %d", cpu.Usable(), cpu.Counted(), cpu.Need())
	}
}

func TestNeedIsZeroWhenUnknown(t *testing.T) {
	for _, cpu := range []PodCPU{{Used: 3}, {Used: series.Missing(), Containers: []ContainerCPU{{Request: 1}}}} {
		if need := cpu.Need(); need != 0 {
			t.Errorf("%+v: got %d", cpu, need)
		}
	}
}

func TestThrottled(t *testing.T) {
	cpu := PodCPU{Used: 4.1, Containers: []ContainerCPU{{Request: 1, Limit: 1, Used: 3.9}, {Request: 1, Limit: 1, Used: 0.2}}}
	if !cpu.Throttled(4) || cpu.Throttled(5) || cpu.Throttled(0) {
		t.Error("want the first container throttled in 4 pods, and only then")
	}
	if usable := cpu.Usable(); usable != 1.6 {
		t.Errorf("got %g usable cores, want room below the limits", usable)
	}
}

func TestAHelperAtItsLimitIsNoSaturation(t *testing.T) {
	cpu := PodCPU{Used: 1.2, Containers: []ContainerCPU{{Request: 1, Limit: 2, Used: 1}, {Request: 0.1, Limit: 0.1, Used: 0.2}}}
	if cpu.Throttled(2) {
		t.Error("more replicas would not relieve it, so the count would grow without end")
	}
}

func TestPlateau(t *testing.T) {
	var watch PlateauWatch
	for i, step := range []struct {
		load   float64
		ready  int
		capped bool
	}{
		{0, 0, false}, {0, 0, false}, {300, 4, false}, {399, 4, false}, {400, 4, true}, {500, 4, false}, {500, 4, false},
		// A load that stays as it is when given room is a constant, not a cap.
		{400, 6, false}, {400, 4, false}, {400, 4, false},
	} {
		if got := watch.Capped(step.load, 100, step.ready); got != step.capped {
			t.Errorf("step %d: capped is %t at %+v", i, got, step)
		}
	}
}

func TestEfficiencyIsLearnedFromTheBusyHours(t *testing.T) {
	var e Efficiency
	e.Observe(series.Missing(), 1)
	e.Observe(0, 1)
	e.Observe(100, series.Missing())
	if _, known := e.PerCore(); known {
		t.Fatal("learned from nothing")
	}
	const overhead, perCore = 0.2, 200
	for minute := range 1440 {
		load := 5.0
		if minute < 300 {
			load = 2000
		}
		e.Observe(load, overhead+load/perCore)
	}
	if got, _ := e.PerCore(); math.Abs(got-196) > 1 {
		t.Errorf("got %g a core, want the 196 of the peak", got)
	}
}
