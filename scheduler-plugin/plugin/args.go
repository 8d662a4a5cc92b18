package plugin

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/json"

	"github.com/foresail-dev/foresail/scorer/placement"
)

// mostRisk is the loosest bound that means anything: a node at allocatable overflows half the time.
const mostRisk = 0.5

// args are the plugin's settings in a KubeSchedulerConfiguration.
type args struct {
	Strategy placement.Strategy `json:"strategy"`
	MaxRisk  *float64           `json:"maxRisk"`
}

// decodeArgs reports every mistake, where the framework's own decoder would pass over a misspelt field.
func decodeArgs(object runtime.Object) (placement.Profile, error) {
	a := args{Strategy: placement.Spread}
	var mistakes []error
	if raw, given := object.(*runtime.Unknown); given && raw.Raw != nil {
		var err error
		if mistakes, err = json.UnmarshalStrict(raw.Raw, &a); err != nil {
			return placement.Profile{}, fmt.Errorf("args: %w", err)
		}
	}
	strategies := []placement.Strategy{placement.Spread, placement.Pack}
	if a.Strategy != placement.Spread && a.Strategy != placement.Pack {
		mistakes = append(mistakes, field.NotSupported(field.NewPath("args", "strategy"), a.Strategy, strategies))
	}
	switch path := field.NewPath("args", "maxRisk"); {
	case a.MaxRisk == nil:
	case a.Strategy == placement.Spread:
		mistakes = append(mistakes, field.Forbidden(path, "only the strategy Pack has a bound"))
	case *a.MaxRisk <= 0 || *a.MaxRisk > mostRisk:
		mistakes = append(mistakes, field.Invalid(path, *a.MaxRisk, fmt.Sprint("must be above 0 and at most ", mostRisk)))
	}
	return placement.Profile{Strategy: a.Strategy, MaxRisk: ptr.Deref(a.MaxRisk, placement.DefaultMaxRisk)}, errors.NewAggregate(mistakes)
}
