// Package registry keeps versions of models in the bucket, and which of them is
// live. It does not look inside a model.
//
// Nothing is overwritten: a decision is a new object whose name sorts after
// those that it outranks. So overlapping trainers need no lock, and an older
// model cannot replace a newer one. docs/formats.md specifies the layout.
package registry

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/internal/document"
)

const (
	versionArea   = "models"
	recordSuffix  = ".json"
	payloadSuffix = ".model"
)

// Registry is the models in one bucket. It is safe for concurrent use.
type Registry struct{ bucket bucket.Bucket }

// New returns the registry in b.
func New(b bucket.Bucket) *Registry { return &Registry{b} }

func (v Version) key(suffix string) string { return v.folder(versionArea) + v.name() + suffix }

func (r *Registry) list(ctx context.Context, ref Ref, area string) ([]bucket.Object, error) {
	if err := ref.Validate(); err != nil {
		return nil, err
	}
	return r.bucket.List(ctx, ref.folder(area))
}

// leadingNumber returns the number that starts a name: the sequence of a version,
// or the epoch of a pointer. It is zero for any other object.
func leadingNumber(object bucket.Object) int {
	digits, _, _ := strings.Cut(path.Base(object.Key), "_")
	number, _ := strconv.Atoi(digits)
	return number
}

// NextSequence returns the sequence for a version of ref. Call it before reading the history.
func (r *Registry) NextSequence(ctx context.Context, ref Ref) (int, error) {
	objects, err := r.list(ctx, ref, versionArea)
	last := 0
	for _, object := range objects {
		last = max(last, leadingNumber(object))
	}
	return last + 1, err
}

// Store adds a version without making it live, and returns it with its size
// and checksum. The record is written last: until then the version is invisible.
func (r *Registry) Store(ctx context.Context, v Version, payload []byte) (Version, error) {
	v.Size, v.SHA256 = len(payload), bucket.Checksum(payload)
	if err := v.validate(); err != nil {
		return Version{}, fmt.Errorf("storing %s: %w", v.Ref, err)
	}
	if err := r.bucket.Put(ctx, v.key(payloadSuffix), payload); err != nil {
		return Version{}, err
	}
	return v, document.Put(ctx, r.bucket, v.key(recordSuffix), v)
}

// Load returns a version's payload, verified.
func (r *Registry) Load(ctx context.Context, v Version) ([]byte, error) {
	payload, err := r.bucket.Get(ctx, v.key(payloadSuffix))
	if err != nil {
		return nil, err
	}
	return payload, v.Verify(payload)
}

// Versions returns a slot's versions, newest first.
func (r *Registry) Versions(ctx context.Context, ref Ref) ([]Version, error) {
	var versions []Version
	for v, err := range r.newestFirst(ctx, ref, math.MaxInt) {
		if err != nil {
			return nil, err
		}
		versions = append(versions, v)
	}
	return versions, nil
}

// newestFirst yields the versions with a sequence below before, leaving out any whose record is damaged.
func (r *Registry) newestFirst(ctx context.Context, ref Ref, before int) iter.Seq2[Version, error] {
	return func(yield func(Version, error) bool) {
		objects, err := r.list(ctx, ref, versionArea)
		if err != nil {
			yield(Version{}, err)
			return
		}
		for _, object := range slices.Backward(objects) {
			if !strings.HasSuffix(object.Key, recordSuffix) || leadingNumber(object) >= before {
				continue
			}
			var v Version
			err := document.Get(ctx, r.bucket, object.Key, &v)
			if errors.Is(err, bucket.ErrNotFound) || errors.Is(err, bucket.ErrDamaged) ||
				err == nil && (v.validate() != nil || v.key(recordSuffix) != object.Key) {
				continue
			}
			if !yield(v, err) {
				return
			}
		}
	}
}

// Find returns the version that id names: a sequence, or an ID or the start
// of one. Of several, it means the only one that was promoted.
func (r *Registry) Find(ctx context.Context, ref Ref, id string) (Version, error) {
	versions, err := r.Versions(ctx, ref)
	if err != nil {
		return Version{}, err
	}
	if !strings.Contains(id, "-") {
		id += "-"
	}
	versions = slices.DeleteFunc(versions, func(v Version) bool { return !strings.HasPrefix(v.ID(), id) })
	if promoted := slices.DeleteFunc(slices.Clone(versions), func(v Version) bool { return !v.Promoted }); len(promoted) == 1 {
		return promoted[0], nil
	}
	switch id = strings.TrimSuffix(id, "-"); len(versions) {
	case 0:
		return Version{}, fmt.Errorf("version %q of %s: %w", id, ref, bucket.ErrNotFound)
	case 1:
		return versions[0], nil
	default:
		return Version{}, fmt.Errorf("version %q of %s could be %s or %s: give more of it", id, ref, versions[0].ID(), versions[1].ID())
	}
}
