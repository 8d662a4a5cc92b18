package retrain

import (
	"context"
	"fmt"

	"github.com/foresail-dev/foresail/artifacts/workload"
)

// maintain compacts a workload's history, deletes no day that training reads, and returns its fingerprint.
func (r *run) maintain(ctx context.Context, key workload.Key, m workload.Manifest) (string, error) {
	keep := 0
	if r.KeepDays > 0 {
		keep = max(r.KeepDays, r.days(m))
	}
	return r.history.Maintain(ctx, key, keep)
}

// expire deletes all that is stored of a retired workload once its history has had its time.
func (v *visit) expire(ctx context.Context) error {
	if v.KeepDays == 0 {
		return nil
	}
	if gone, err := v.history.Expire(ctx, v.owner, v.KeepDays); err != nil || !gone {
		return err
	}
	refs, err := v.models.Slots(ctx, v.owner)
	for ; err == nil && v.Bus != nil && len(refs) > 0; refs = refs[1:] {
		err = v.Bus.Withdraw(ctx, refs[0])
	}
	if err == nil {
		err = v.models.Remove(ctx, v.owner)
	}
	if err != nil {
		return err
	}
	v.result.Detail = fmt.Sprintf("deleted, as nothing was stored for %d days", v.KeepDays)
	return workload.DeleteManifest(ctx, v.Bucket, v.owner)
}
