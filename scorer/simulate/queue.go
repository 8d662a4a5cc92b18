package simulate

import (
	"math"
	"time"

	"github.com/foresail-dev/foresail/scorer/replicas"
	"github.com/foresail-dev/foresail/scorer/series"
)

// Queue estimates what load alone does not show. A Service spreads requests at
// random, so each replica is taken as a queue of its own (M/M/1/K).
type Queue struct {
	ServiceTime time.Duration // of one request on an idle replica
	Length      int           // requests that a replica holds before it refuses more
	CPU         float64       // cores that a replica requests, and uses at its capacity
}

// DefaultQueue is a web service that answers in 20 ms, and in 2 s when swamped.
func DefaultQueue() Queue { return Queue{ServiceTime: 20 * time.Millisecond, Length: 100, CPU: 1} }

// Health estimates how ready replicas fare under demand, which is load in replica capacities.
func (q Queue) Health(demand float64, ready int) replicas.Health {
	unknown := series.Missing()
	health := replicas.Health{
		CPUUsed: unknown, CPURequest: q.CPU, MemoryUsed: unknown, MemoryLimit: unknown, Latency: unknown, ErrorRate: unknown,
	}
	if !series.Present(demand) {
		return health
	}
	refused, ahead := 0.0, 0.0
	if demand > 0 {
		refused, ahead = queueAt(demand/float64(ready), float64(q.Length))
	}
	health.CPUUsed = min(demand, float64(ready)) * q.CPU
	health.ErrorRate = refused
	health.Latency = (1 + ahead) * q.ServiceTime.Seconds()
	return health
}

// queueAt returns the share of requests refused at a utilisation, and the 95th
// percentile of how many an accepted one finds ahead of it.
func queueAt(utilisation, length float64) (refused, ahead float64) {
	const level = 0.95
	switch {
	case math.Abs(utilisation-1) < 1e-9:
		return 1 / (length + 1), level * length
	case utilisation < 1:
		full := math.Pow(utilisation, length)
		return (1 - utilisation) * full / (1 - utilisation*full), math.Log(1-level*(1-full)) / math.Log(utilisation)
	}
	// The same formulas in the inverse, whose powers cannot overflow.
	inverse := 1 / utilisation
	empty := math.Pow(inverse, length)
	return (1 - inverse) / (1 - inverse*empty), length - math.Log(level+(1-level)*empty)/math.Log(inverse)
}
