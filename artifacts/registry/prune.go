package registry

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

// Prune deletes a slot's old versions, and what killed writers left among them.
// It keeps the newest keep sequences, the live version, and the one that a
// rollback would choose. Zero keeps all.
func (r *Registry) Prune(ctx context.Context, ref Ref, keep int) error {
	objects, err := r.list(ctx, ref, versionArea)
	objects = slices.DeleteFunc(objects, func(o bucket.Object) bool { return leadingNumber(o) == 0 })
	if err != nil || keep <= 0 || len(objects) == 0 {
		return err
	}
	oldestKept := leadingNumber(objects[len(objects)-1]) - keep + 1
	if leadingNumber(objects[0]) >= oldestKept {
		return nil
	}
	needed, err := r.needed(ctx, ref)
	if err != nil {
		return err
	}
	// A record sorts before its payload, so a version is invisible before it is incomplete.
	for _, object := range objects {
		name := strings.TrimSuffix(path.Base(object.Key), path.Ext(object.Key))
		if leadingNumber(object) >= oldestKept || slices.Contains(needed, name) {
			continue
		}
		if err := r.bucket.Delete(ctx, object.Key); err != nil {
			return err
		}
	}
	return nil
}

// Slots returns those of a workload that have a live version.
func (r *Registry) Slots(ctx context.Context, key workload.Key) ([]Ref, error) {
	heads, err := r.heads(ctx, key.Site, key.Folder(liveArea))
	return slices.Collect(maps.Keys(heads)), err
}

// Remove deletes all that the registry holds for a workload, pointers first.
func (r *Registry) Remove(ctx context.Context, key workload.Key) error {
	if err := key.Validate(); err != nil {
		return err
	}
	for _, area := range []string{receiptArea, liveArea, versionArea} {
		objects, err := r.bucket.List(ctx, key.Folder(area))
		for ; err == nil && len(objects) > 0; objects = objects[1:] {
			err = r.bucket.Delete(ctx, objects[0].Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Registry) needed(ctx context.Context, ref Ref) ([]string, error) {
	live, err := r.Live(ctx, ref)
	if errors.Is(err, bucket.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	previous, err := r.previous(ctx, live.Version)
	if errors.Is(err, errNoPrevious) {
		return []string{live.name()}, nil
	}
	return []string{live.name(), previous.name()}, err
}
