package plan

import (
	"fmt"
	"strconv"
	"time"

	"github.com/foresail-dev/foresail/scorer/measure"
	"github.com/foresail-dev/foresail/scorer/replicas"
)

// explain puts a policy's decision in one sentence.
func explain(d replicas.Decision, now *replicas.Situation) string {
	count, each := plural(d.Replicas), figure(now.Capacity)
	if d.Why != "" {
		return count + ", " + d.Why + "."
	}
	switch d.Reason {
	case replicas.ReasonForecast:
		ahead := time.Duration(now.Lead()) * now.Step
		return fmt.Sprintf("%s at %s each, for a load that may reach %s within %s.", count, each, figure(d.Demand), ahead)
	case replicas.ReasonReactive:
		return fmt.Sprintf("%s at %s each, for the present load of %s.", count, each, figure(now.Load))
	case replicas.ReasonOverloaded:
		return fmt.Sprintf("%s, as a load of %s overloads the %d ready.", count, figure(now.Load), now.Ready)
	case replicas.ReasonHolding:
		return fmt.Sprintf("Keeping %s, as they were called for not long ago.", count)
	case replicas.ReasonNoMetrics:
		return fmt.Sprintf("Holding %s, as the load is unknown.", count)
	case replicas.ReasonAtMinimum:
		return fmt.Sprintf("The minimum of %s, which is more than a load of %s needs.", count, figure(now.Load))
	case replicas.ReasonAtMaximum:
		return fmt.Sprintf("The maximum of %s, though more are called for at a load of %s.", count, figure(now.Load))
	}
	return fmt.Sprintf("%s at a load of %s, by the policy's rule %s.", count, figure(now.Load), d.Reason)
}

func plural(count int) string {
	if count == 1 {
		return "1 replica"
	}
	return strconv.Itoa(count) + " replicas"
}

// Round returns v to three significant digits, which is all that a reader needs.
func Round(v float64) float64 { return measure.Round(v, 3) }

func figure(v float64) string { return strconv.FormatFloat(Round(v), 'f', -1, 64) }
