package replicas

import (
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/settings"
)

func TestHPA(t *testing.T) {
	perMinute := func(pods, percent int) HPARate { return HPARate{Pods: pods, Percent: percent, Period: time.Minute} }
	for name, c := range map[string]struct {
		change func(*HPA)
		step   time.Duration
		from   int
		loads  []float64
		want   []int
	}{
		"tolerates 10% and holds for five minutes": {
			step: time.Minute, from: 10,
			loads: []float64{70, 70, 140, 150, 160, 35, 35, 35, 35, 35, 36},
			want:  []int{10, 10, 20, 20, 23, 23, 23, 23, 23, 5, 5},
		},
		"adds four pods or doubles each 15 s": {
			step: 15 * time.Second, from: 1,
			loads: []float64{210, 210, 210, 210}, want: []int{5, 10, 20, 30},
		},
		"reconciles four times a minute": {
			step: time.Minute, from: 1,
			loads: []float64{700, 700}, want: []int{40, 100},
		},
		"waits for the next reconciliation": {
			step: 5 * time.Second, from: 10,
			loads: []float64{70, 140, 140, 140}, want: []int{10, 10, 10, 20},
		},
		"takes the slowest rate": {
			change: func(h *HPA) { h.Down = HPARules{Rates: []HPARate{perMinute(5, 0), perMinute(0, 10)}, Slowest: true} },
			step:   time.Minute, from: 60,
			loads: []float64{7, 7, 7, 7}, want: []int{55, 50, 45, 40},
		},
		"cannot go down when that is disabled": {
			change: func(h *HPA) { h.Down = HPARules{} },
			step:   time.Hour, from: 10,
			loads: []float64{7, 140, 7}, want: []int{10, 20, 20},
		},
		"ignores a spike shorter than the scale-up window": {
			change: func(h *HPA) { h.Up.Window = 2 * time.Minute },
			step:   time.Minute, from: 10,
			loads: []float64{70, 140, 70, 140, 140}, want: []int{10, 10, 10, 10, 20},
		},
	} {
		t.Run(name, func(t *testing.T) {
			hpa := DefaultHPA()
			if c.change != nil {
				c.change(&hpa)
			}
			policy := Guard(hpa.Policy())
			now := Situation{Limits: Limits{Step: c.step, Capacity: 10, Min: 1, Max: 1000}, Time: time.Unix(1e9, 0), Current: c.from}
			var got []int
			for _, now.Load = range c.loads {
				now.Current = policy.Decide(now).Replicas
				got, now.Time = append(got, now.Current), now.Time.Add(c.step)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestHPARefusesBadSettings(t *testing.T) {
	for _, text := range []settings.Text{{"target": "0"}, {"target": "NaN"}, {"target": "70"}, {"window": "-1s"}, {"speed": "1"}} {
		if _, err := New("hpa", Config{Settings: text}); err == nil {
			t.Errorf("%v was accepted", text)
		}
	}
}
