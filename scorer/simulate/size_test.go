package simulate

import (
	"fmt"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

// doubler doubles its two replicas' CPU after the second step.
type doubler struct{ capacities []float64 }

func (p *doubler) Decide(now replicas.Situation) replicas.Decision {
	if p.capacities = append(p.capacities, now.Capacity); len(p.capacities) == 2 {
		return replicas.Decision{Replicas: 2, CPU: 2}
	}
	return replicas.Decision{Replicas: 2}
}

func TestAResizeServesAndIsPaidForFromTheNextStep(t *testing.T) {
	w := Workload{Limits: replicas.Limits{Step: time.Hour, Capacity: 10, Max: 9}, Initial: 2, Queue: DefaultQueue()}
	load, policy := []float64{30, 30, 30, 30}, new(doubler)
	recorder := &SizeRecorder{Policy: policy, CPU: 1}
	asked, _ := w.Play(series.Series{Grid: series.Grid{Step: time.Hour}, Values: load}, nil, recorder)
	w.Sizes = recorder.Sizes
	o := w.Outcome(load, asked[0])
	if got := fmt.Sprint(policy.capacities, o.ReplicaHours, o.Unserved*90); got != "[10 10 20 20] 10 10" {
		t.Error(got)
	}
}
