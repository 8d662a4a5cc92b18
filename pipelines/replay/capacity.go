package replay

import (
	"fmt"
	"slices"

	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/series"
)

// assumedReplicas is how many replicas the mean load keeps busy, when nothing tells.
const assumedReplicas = 10

// pickCapacity chooses the load that one replica serves from the training part, and says how.
func (o ReplicaOptions) pickCapacity(past series.Frame) (capacity float64, how string) {
	load, target := past.Target(), o.HPA.Target
	var ran float64
	if c := slices.Index(past.Signals, series.Replicas); c > 0 {
		ran = past.Column(c).Mean()
	}
	switch {
	case o.TargetLoad > 0:
		capacity, how = o.TargetLoad/target, fmt.Sprintf("so that your HPA's target of %g is %.0f%% of it", o.TargetLoad, 100*target)
	case !(load.Mean() > 0):
		capacity, how = 1, "since the training part has no load"
	case ran > 0:
		capacity, how = load.Mean()/ran/target, fmt.Sprintf("so that the replicas that really ran were %.0f%% busy on average", 100*target)
	case o.Max < MaxReplicas && load.Peak()/target/float64(o.Max) > load.Mean()/assumedReplicas:
		capacity, how = load.Peak()/target/float64(o.Max), fmt.Sprintf("so that the training part's peak keeps the most replicas, %d, about %.0f%% busy", o.Max, 100*target)
	default:
		capacity, how = load.Mean()/assumedReplicas, fmt.Sprintf("so that the training part's mean load fills about %d replicas", assumedReplicas)
	}
	return measure.Round(capacity, 3), how
}
