package placement

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"
)

const storedForecast = `{"version":1,"namespace":"shop","name":"web","selector":"app=web","issued":"2026-03-03T12:00:00Z",
	"start":"2026-03-03T12:00:00Z","stepSeconds":600,"cpu":{"mean":[1,5,2,3,4],"deviation":[0,0,0,0,1]}}`

func readForecast(t *testing.T) (f Forecast) {
	t.Helper()
	if err := json.Unmarshal([]byte(storedForecast), &f); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestCurvesTakeEachSlotsPeakFromNowOn(t *testing.T) {
	f := readForecast(t)
	if err := f.Validate(); err != nil {
		t.Fatal(err)
	}
	cpu, memory := f.Curves(noon.Add(time.Minute))
	if memory != nil || cpu.mean[0] != 5 || cpu.mean[1] != 4 || cpu.mean[Slots-1] != 4 || cpu.variance[1] != 1 {
		t.Errorf("got CPU %v and memory %v", cpu, memory)
	}
	if later, _ := f.Curves(noon.Add(SlotWidth)); later.mean[0] != 4 {
		t.Errorf("half an hour on, the first slot holds %g", later.mean[0])
	}
}

func TestBadMessagesAreRefusedByName(t *testing.T) {
	for want, spoil := range map[string]func(*Forecast){
		"version 2":     func(f *Forecast) { f.Version = 2 },
		"selector":      func(f *Forecast) { f.Selector = "" },
		"step of 0":     func(f *Forecast) { f.StepSeconds = 0 },
		"memoryRequest": func(f *Forecast) { f.MemoryRequest = -1 },
		"cpu: step 1":   func(f *Forecast) { f.CPU.Mean[1] = float32(math.NaN()) },
		"0 deviations":  func(f *Forecast) { f.CPU.Deviation = nil },
		"memory: 2017":  func(f *Forecast) { f.Memory = newBand(maxSteps + 1) },
	} {
		f := readForecast(t)
		spoil(&f)
		if err := f.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, u := range map[string]NodeUsage{
		"version 0":    {Node: "a"},
		"needs a node": {Version: Version},
		"speed of -1":  {Version: Version, Node: "a", Speed: -1},
		`pod "x/y"`:    {Version: Version, Node: "a", Pods: map[string]PodUsage{"x/y": {CPU: Level{Mean: -1}}}},
	} {
		if err := u.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
