package feed

import (
	"context"
	"path"
	"slices"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/registry"
)

const pointerFile = "pointer.json"

// cache keeps each slot's live model on the local disk.
type cache struct{ files bucket.Bucket }

func folderOf(ref registry.Ref) string     { return ref.Site + "/" + ref.String() + "/" }
func payloadKey(p registry.Pointer) string { return folderOf(p.Ref) + p.SHA256 + ".model" }

// pointers returns what is cached for a site. Whatever is unreadable is left out, and so fetched again.
func (c cache) pointers(ctx context.Context, site string) (map[registry.Ref]registry.Pointer, error) {
	objects, err := c.files.List(ctx, site+"/")
	pointers := map[registry.Ref]registry.Pointer{}
	for _, object := range objects {
		if path.Base(object.Key) != pointerFile {
			continue
		}
		data, _ := c.files.Get(ctx, object.Key)
		if p, err := registry.DecodePointer(data); err == nil && folderOf(p.Ref)+pointerFile == object.Key {
			pointers[p.Ref] = p
		}
	}
	return pointers, err
}

func (c cache) load(ctx context.Context, p registry.Pointer) ([]byte, error) {
	payload, err := c.files.Get(ctx, payloadKey(p))
	if err != nil {
		return nil, err
	}
	return payload, p.Verify(payload)
}

// save writes the pointer last, so that a crash leaves the old model or the new one.
func (c cache) save(ctx context.Context, p registry.Pointer, payload []byte) error {
	data, err := p.Encode()
	if err != nil {
		return err
	}
	if err := c.files.Put(ctx, payloadKey(p), payload); err != nil {
		return err
	}
	return c.files.Put(ctx, folderOf(p.Ref)+pointerFile, data)
}

// keepOnly deletes a slot's files but those with the given keys.
func (c cache) keepOnly(ctx context.Context, ref registry.Ref, keys ...string) error {
	objects, err := c.files.List(ctx, folderOf(ref))
	for _, object := range objects {
		if err == nil && !slices.Contains(keys, object.Key) {
			err = c.files.Delete(ctx, object.Key)
		}
	}
	return err
}
