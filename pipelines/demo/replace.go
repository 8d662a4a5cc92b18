package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/foresail-dev/foresail/artifacts/bucket"
)

const (
	bucketFolder = "bucket"
	// receiptFile holds a digest of the history that the last demo left in the bucket.
	receiptFile = ".demo-history"
)

// checkReplaceable refuses a bucket with any history but a demo's, which would be lost.
func checkReplaceable(dir string) error {
	old := filepath.Join(dir, bucketFolder)
	entries, err := os.ReadDir(old)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	digest, err := historyDigest(old)
	if err != nil {
		return err
	}
	if receipt, err := os.ReadFile(filepath.Join(dir, receiptFile)); err != nil || string(receipt) != digest {
		return fmt.Errorf("%s holds data that no demo put there: move it, or choose another --out", old)
	}
	return nil
}

func replaceBucket(dir, fresh string) error {
	digest, err := historyDigest(fresh)
	if err != nil {
		return err
	}
	old := filepath.Join(dir, bucketFolder)
	if err := os.Rename(old, fresh+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, receiptFile), []byte(digest), 0o666); err != nil {
		return err
	}
	return os.Rename(fresh, old)
}

func historyDigest(root string) (string, error) {
	var keys []byte
	err := fs.WalkDir(os.DirFS(root), ".", func(key string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(key, ".arrow") {
			keys = append(keys, key...)
		}
		return err
	})
	return bucket.Checksum(keys), err
}
