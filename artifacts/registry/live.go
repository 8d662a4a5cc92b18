package registry

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

const (
	liveArea    = "live"
	readsAtOnce = 16
)

var pointerPattern = regexp.MustCompile(`/\d{8}_\d{8}_\d{8}T\d{6}Z_[0-9a-f]{12}\.json$`)

// ErrSuperseded means that a pin or a newer version came first.
var ErrSuperseded = errors.New("superseded")

var errNoPrevious = errors.New("no promoted version")

func (p Pointer) key() string { return p.folder(liveArea) + p.Name() + recordSuffix }

func onlyPointers(objects []bucket.Object, err error) ([]bucket.Object, error) {
	return slices.DeleteFunc(objects, func(o bucket.Object) bool { return !pointerPattern.MatchString(o.Key) }), err
}

// Live returns the pointer that holds for a slot, or bucket.ErrNotFound.
func (r *Registry) Live(ctx context.Context, ref Ref) (Pointer, error) {
	for gone := ""; ; {
		pointers, err := onlyPointers(r.list(ctx, ref, liveArea))
		if err != nil {
			return Pointer{}, err
		}
		if len(pointers) == 0 {
			return Pointer{}, fmt.Errorf("live model of %s: %w", ref, bucket.ErrNotFound)
		}
		key := pointers[len(pointers)-1].Key
		p, err := r.readPointer(ctx, key)
		if !errors.Is(err, bucket.ErrNotFound) || key == gone {
			return p, err
		}
		gone = key // outranked and deleted since the listing
	}
}

// AllLive returns those of the slots' live pointers that can be read, in order, and the first failure.
func (r *Registry) AllLive(ctx context.Context, refs []Ref) ([]Pointer, error) {
	all := make([]Pointer, len(refs))
	var reads errgroup.Group
	reads.SetLimit(readsAtOnce)
	for i, ref := range refs {
		reads.Go(func() (err error) {
			all[i], err = r.Live(ctx, ref)
			return err
		})
	}
	err := reads.Wait()
	return slices.DeleteFunc(all, func(p Pointer) bool { return p.Sequence == 0 }), err
}

func (r *Registry) readPointer(ctx context.Context, key string) (Pointer, error) {
	data, err := r.bucket.Get(ctx, key)
	if err != nil {
		return Pointer{}, err
	}
	p, err := DecodePointer(data)
	if err == nil && p.key() != key {
		err = fmt.Errorf("%w: its content does not match its name", bucket.ErrDamaged)
	}
	if err != nil {
		return Pointer{}, fmt.Errorf("%s: %w", key, err)
	}
	return p, nil
}

// Heads returns the Name of the live pointer of each slot of a site, from one listing.
func (r *Registry) Heads(ctx context.Context, site string) (map[Ref]string, error) {
	if err := workload.ValidateLabel("site", site); err != nil {
		return nil, err
	}
	return r.heads(ctx, site, site+"/"+liveArea+"/")
}

func (r *Registry) heads(ctx context.Context, site, folder string) (map[Ref]string, error) {
	pointers, err := onlyPointers(r.bucket.List(ctx, folder))
	heads := map[Ref]string{}
	for _, object := range pointers {
		if ref, err := ParseRef(site, path.Dir(strings.TrimPrefix(object.Key, site+"/"+liveArea+"/"))); err == nil {
			heads[ref] = strings.TrimSuffix(path.Base(object.Key), recordSuffix)
		}
	}
	return heads, err
}

// Promote makes a stored version live. If the slot is pinned or has a newer
// version, it changes nothing and returns ErrSuperseded.
func (r *Registry) Promote(ctx context.Context, v Version) (Pointer, error) {
	live, err := r.Live(ctx, v.Ref)
	switch {
	case errors.Is(err, bucket.ErrNotFound):
	case errors.Is(err, bucket.ErrDamaged):
		return r.override(ctx, v, false)
	case err != nil:
		return Pointer{}, err
	case live.Pinned || live.newerThan(v):
		return live, fmt.Errorf("%w by version %s", ErrSuperseded, live.ID())
	}
	return r.point(ctx, Pointer{Version: v, Epoch: live.Epoch})
}

// Pin makes a version live until Unpin, whatever is trained meanwhile.
func (r *Registry) Pin(ctx context.Context, v Version) (Pointer, error) {
	if _, err := r.Load(ctx, v); err != nil {
		return Pointer{}, err
	}
	return r.override(ctx, v, true)
}

// Unpin lets training replace the live version again.
func (r *Registry) Unpin(ctx context.Context, ref Ref) (Pointer, error) {
	live, err := r.Live(ctx, ref)
	if err != nil || !live.Pinned {
		return live, err
	}
	return r.override(ctx, live.Version, false)
}

// Rollback pins the newest sound, promoted version that is older than the live one.
func (r *Registry) Rollback(ctx context.Context, ref Ref) (Pointer, error) {
	live, err := r.Live(ctx, ref)
	for v := live.Version; err == nil; {
		if v, err = r.previous(ctx, v); err != nil {
			break
		}
		if p, err := r.Pin(ctx, v); !errors.Is(err, bucket.ErrDamaged) {
			return p, err
		}
	}
	return Pointer{}, err
}

func (r *Registry) previous(ctx context.Context, live Version) (Version, error) {
	for v, err := range r.newestFirst(ctx, live.Ref, live.Sequence) {
		if err != nil || v.Promoted && v.SHA256 != live.SHA256 {
			return v, err
		}
	}
	return Version{}, fmt.Errorf("%s has %w before %s", live.Ref, errNoPrevious, live.ID())
}

// override points to v in a new epoch. It reads only names, so it also outranks a damaged pointer.
func (r *Registry) override(ctx context.Context, v Version, pinned bool) (Pointer, error) {
	pointers, err := onlyPointers(r.list(ctx, v.Ref, liveArea))
	if err != nil {
		return Pointer{}, err
	}
	epoch := 0
	if len(pointers) > 0 {
		epoch = leadingNumber(pointers[len(pointers)-1])
	}
	return r.point(ctx, Pointer{v, epoch + 1, pinned})
}

// point writes p, then deletes the pointers that are outranked.
func (r *Registry) point(ctx context.Context, p Pointer) (Pointer, error) {
	data, err := p.Encode()
	if err != nil {
		return Pointer{}, err
	}
	if err := r.bucket.Put(ctx, p.key(), data); err != nil {
		return Pointer{}, err
	}
	pointers, err := onlyPointers(r.list(ctx, p.Ref, liveArea))
	if err != nil || len(pointers) == 0 {
		return p, err
	}
	last := len(pointers) - 1
	for _, outranked := range pointers[:last] {
		if err := r.bucket.Delete(ctx, outranked.Key); err != nil {
			return p, err
		}
	}
	if pointers[last].Key != p.key() {
		return p, fmt.Errorf("%w by a decision made at the same time", ErrSuperseded)
	}
	return p, nil
}
