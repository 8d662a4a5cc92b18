package nodes

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

const (
	// LeaseName is the Lease that a running foresail-scheduler renews, in Foresail's namespace.
	LeaseName = "foresail-scheduler"
	// RoutedLabel marks a pod that the webhook, and not its template, gave to that scheduler.
	RoutedLabel = "foresail.dev/routed"
)

// LeaseFresh reports whether a scheduler holds the lease at the given time.
func LeaseFresh(lease *coordinationv1.Lease, now time.Time) bool {
	spec := lease.Spec
	if spec.HolderIdentity == nil || *spec.HolderIdentity == "" || spec.RenewTime == nil || spec.LeaseDurationSeconds == nil {
		return false
	}
	// A renewal from the future shows a wrong clock, not a living holder.
	return now.Sub(spec.RenewTime.Time).Abs() <= time.Duration(*spec.LeaseDurationSeconds)*time.Second
}
