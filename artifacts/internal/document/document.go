// Package document reads and writes the small JSON documents of the bucket and
// the bus, each of which carries the version of its format.
package document

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/foresail-dev/foresail/artifacts/bucket"
)

const (
	// Format is the version of everything that this release stores or sends.
	Format = 1
	// MaxBytes is the size of the largest document.
	MaxBytes = 1 << 20
)

// UnknownFormat is the error for data whose format has another version.
func UnknownFormat(found string) error {
	return fmt.Errorf("%w %q: this release reads %d, so upgrade Foresail", bucket.ErrUnknownFormat, found, Format)
}

// Encode returns v, which must be a struct with fields, as an object whose first key is "format".
func Encode(v any) ([]byte, error) {
	fields, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	data := fmt.Appendf(nil, `{"format":%d,%s`+"\n", Format, fields[1:])
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("a document of %d bytes is over the limit of %d", len(data), MaxBytes)
	}
	return data, nil
}

// Decode reads what Encode wrote.
func Decode(data []byte, v any) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("%w: %d bytes is over the limit of %d", bucket.ErrDamaged, len(data), MaxBytes)
	}
	var header struct {
		Format json.Number `json:"format"`
	}
	err := json.Unmarshal(data, &header)
	switch {
	case err != nil:
	case header.Format == "":
		err = errors.New("no format version")
	case header.Format.String() != fmt.Sprint(Format):
		return UnknownFormat(header.Format.String())
	default:
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", bucket.ErrDamaged, err)
	}
	return nil
}

// Put stores v at key.
func Put(ctx context.Context, b bucket.Bucket, key string, v any) error {
	data, err := Encode(v)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return b.Put(ctx, key, data)
}

// Get reads the document at key into v.
func Get(ctx context.Context, b bucket.Bucket, key string, v any) error {
	data, err := b.Get(ctx, key)
	if err != nil {
		return err
	}
	if err := Decode(data, v); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}
