package feed

import (
	"context"
	"time"

	"github.com/foresail-dev/foresail/artifacts/registry"
)

// forgetAfter is how old a model must be before it is believed to be gone. A
// source that has been wiped must not take the models in use with it.
const forgetAfter = 30 * 24 * time.Hour

func forgettable(p registry.Pointer) bool {
	return !p.Pinned && min(time.Since(p.Through), time.Since(p.Created)) > forgetAfter
}

// missingFrom returns the old models that are held and are not among heads.
func (f *Feed) missingFrom(heads map[registry.Ref]string) (missing []registry.Pointer) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for ref, p := range f.live {
		if heads[ref] == "" && forgettable(p) {
			missing = append(missing, p)
		}
	}
	return missing
}

// forget frees the disk of a deleted workload's model.
func (f *Feed) forget(ctx context.Context, ref registry.Ref) {
	if p, held := f.Live(ref); !held || !forgettable(p) {
		return
	}
	f.mutex.Lock()
	delete(f.live, ref)
	delete(f.unsaved, ref)
	delete(f.wanted, ref)
	f.mutex.Unlock()
	if err := f.cache.keepOnly(ctx, ref); err != nil && ctx.Err() == nil {
		f.log.Warn("cannot delete an old model from the disk", "slot", ref.String(), "error", err)
	}
}
