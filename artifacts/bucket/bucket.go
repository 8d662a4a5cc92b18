// Package bucket stores objects in a local directory or on an S3 server.
//
// It offers no conditional write, since some S3 servers accept the headers and
// ignore them. The formats above it need only atomic puts and current listings.
package bucket

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// MaxObjectBytes is the size of the largest object that is written or read.
const MaxObjectBytes = 256 << 20

// The errors that callers act on.
var (
	ErrNotFound      = errors.New("not found")
	ErrDamaged       = errors.New("damaged")
	ErrUnknownFormat = errors.New("unknown format version")
)

// Unreadable reports whether err is about an object's content, so that trying again cannot help.
func Unreadable(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, ErrUnknownFormat)
}

// Bucket holds objects under slash-separated keys. It is safe for concurrent
// use, by many processes too.
type Bucket interface {
	// Get returns an object, or ErrNotFound.
	Get(ctx context.Context, key string) ([]byte, error)
	// Put stores an object whole or not at all, replacing any with that key.
	Put(ctx context.Context, key string, data []byte) error
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, key string) error
	// List returns every object below folder, which ends in a slash, in the order of their keys.
	List(ctx context.Context, folder string) ([]Object, error)
	// String says where the bucket is, without any secret.
	String() string
}

// Object is one entry of a listing.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time // by the clock of the machine that stores it
}

// Checksum returns the SHA-256 of data, in hexadecimal.
func Checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func checkSize(size int64) error {
	if size < 0 || size > MaxObjectBytes {
		return fmt.Errorf("a size of %d bytes is outside the limit of %d", size, MaxObjectBytes)
	}
	return nil
}

func readSized(r io.Reader, size int64) ([]byte, error) {
	if err := checkSize(size); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}

func sortByKey(objects []Object) {
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
}
