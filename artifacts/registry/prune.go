package registry

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/bucket"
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
