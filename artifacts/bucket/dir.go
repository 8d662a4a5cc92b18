package bucket

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// incoming holds objects while they are written. No site can have this name.
	incoming = ".incoming"
	// abandonedAfter is when a file in incoming is taken for that of a killed writer.
	abandonedAfter = time.Hour
)

// Dir is a bucket in a local directory, which the first Put creates.
type Dir struct {
	root  string
	sweep sync.Once
}

// NewDir returns the bucket at root.
func NewDir(root string) *Dir { return &Dir{root: root} }

// String implements Bucket.
func (d *Dir) String() string { return d.root }

func (d *Dir) path(ctx context.Context, key string) (string, error) {
	local, err := filepath.Localize(key)
	if err != nil {
		return "", fmt.Errorf("key %q: %w", key, err)
	}
	return filepath.Join(d.root, local), ctx.Err()
}

// Get implements Bucket.
func (d *Dir) Get(ctx context.Context, key string) ([]byte, error) {
	path, err := d.path(ctx, key)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := readSized(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Put implements Bucket. The object is on the disk when it returns.
func (d *Dir) Put(ctx context.Context, key string, data []byte) error {
	path, err := d.path(ctx, key)
	if err != nil {
		return err
	}
	if err := checkSize(int64(len(data))); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	d.sweep.Do(d.removeAbandoned)
	draft := filepath.Join(d.root, incoming, rand.Text())
	for _, folder := range []string{filepath.Dir(draft), filepath.Dir(path)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	if err = writeDurably(draft, data); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func writeDurably(path string, data []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), file.Close())
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

func (d *Dir) removeAbandoned() {
	drafts, _ := os.ReadDir(filepath.Join(d.root, incoming))
	for _, draft := range drafts {
		if info, err := draft.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(d.root, incoming, draft.Name()))
		}
	}
}

// Delete implements Bucket.
func (d *Dir) Delete(ctx context.Context, key string) error {
	path, err := d.path(ctx, key)
	if err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// List implements Bucket.
func (d *Dir) List(ctx context.Context, folder string) ([]Object, error) {
	objects, err := d.appendListing(ctx, nil, strings.TrimSuffix(folder, "/"))
	sortByKey(objects)
	return objects, err
}

func (d *Dir) appendListing(ctx context.Context, objects []Object, folder string) ([]Object, error) {
	path, err := d.path(ctx, folder)
	if err != nil {
		return nil, err
	}
	entries, err := settledEntries(ctx, path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		key := folder + "/" + entry.Name()
		if !entry.IsDir() {
			objects = append(objects, Object{key, entry.Size(), entry.ModTime()})
		} else if objects, err = d.appendListing(ctx, objects, key); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// settledEntries reads a directory until it reads the same twice. One reading
// could miss both an object that is deleted and the one that replaced it.
func settledEntries(ctx context.Context, path string) ([]fs.FileInfo, error) {
	var infos []fs.FileInfo
	for ctx.Err() == nil {
		entries, err := os.ReadDir(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if slices.EqualFunc(entries, infos, func(e fs.DirEntry, i fs.FileInfo) bool { return e.Name() == i.Name() }) {
			return infos, nil
		}
		infos = infos[:0]
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				infos = append(infos, info)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return nil, ctx.Err()
}
