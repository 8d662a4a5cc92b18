package registry

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	forecastPrefix = "forecast-"
	policySlot     = "policy"
	pooledSlot     = "memory"
	// wholeNamespace stands in a path where a workload's name would. No workload can have it.
	wholeNamespace = "-"
)

// Ref names a slot: a line of versions, of which one is live.
type Ref struct {
	workload.Key
	Slot string `json:"slot"`
}

// Forecast is the slot of the forecast.Trained for one signal of a workload.
func Forecast(key workload.Key, signal series.Signal) Ref {
	return Ref{key, forecastPrefix + string(signal)}
}

// Policy is the slot of a workload's learned replica policy.
func Policy(key workload.Key) Ref { return Ref{key, policySlot} }

// Pool stands for all the workloads of a namespace, as the owner of what they share.
func Pool(site, namespace string) workload.Key {
	return workload.Key{Site: site, Namespace: namespace, Name: wholeNamespace}
}

// PooledMemory is the slot of the memory model that a namespace's workloads share.
func PooledMemory(site, namespace string) Ref { return Ref{Pool(site, namespace), pooledSlot} }

// ParseRef reads what String wrote.
func ParseRef(site, text string) (Ref, error) {
	parts := strings.Split(text, "/")
	if len(parts) != 3 {
		return Ref{}, fmt.Errorf("%.80q is not namespace/name/slot", text)
	}
	ref := Ref{workload.Key{Site: site, Namespace: parts[0], Name: parts[1]}, parts[2]}
	return ref, ref.Validate()
}

// String returns "namespace/name/slot".
func (r Ref) String() string { return r.Key.String() + "/" + r.Slot }

// Signal returns the signal that the slot forecasts, if it holds forecasts.
func (r Ref) Signal() (series.Signal, bool) {
	signal, isForecast := strings.CutPrefix(r.Slot, forecastPrefix)
	return series.Signal(signal), isForecast
}

// Pooled reports whether the slot belongs to a whole namespace.
func (r Ref) Pooled() bool { return r.Name == wholeNamespace }

// Validate reports the first part that is not a valid name.
func (r Ref) Validate() error {
	slot := workload.ValidateLabel("slot", r.Slot)
	if r.Pooled() {
		return cmp.Or(workload.ValidateLabel("site", r.Site), workload.ValidateLabel("namespace", r.Namespace), slot)
	}
	if signal, isForecast := r.Signal(); isForecast {
		slot = workload.ValidateSignal(signal)
	}
	return cmp.Or(r.Key.Validate(), slot)
}

func (r Ref) folder(area string) string { return r.Folder(area) + r.Slot + "/" }
