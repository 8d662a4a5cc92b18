// Package codec is the one encoding of fitted models: deterministic CBOR, in
// which every number survives exactly and decoding is bounded.
package codec

import (
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"
)

// Raw is a value whose decoding is put off.
type Raw = cbor.RawMessage

var (
	encoder = must(cbor.EncOptions{
		Sort:          cbor.SortCoreDeterministic,
		ShortestFloat: cbor.ShortestFloat16,
		Time:          cbor.TimeRFC3339Nano,
	}.EncMode())
	decoder = must(cbor.DecOptions{
		MaxArrayElements:  1 << 24,
		MaxNestedLevels:   24,
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
	}.DecMode())
)

// Marshal encodes the exported fields of v.
func Marshal(v any) ([]byte, error) { return encoder.Marshal(v) }

// Unmarshal decodes data into v, and refuses fields that v does not have.
func Unmarshal(data []byte, v any) error { return decoder.Unmarshal(data, v) }

// ErrVersion marks data that another release may be able to read.
var ErrVersion = errors.New("it has format version")

type versioned[T any] struct {
	_       struct{} `cbor:",toarray"`
	Version int
	Body    T
}

// view is a Raw that is not copied, and so lasts only as long as the data.
type view []byte

func (v *view) UnmarshalCBOR(data []byte) error {
	*v = data
	return nil
}

// MarshalVersion encodes v together with the version of its format.
func MarshalVersion(version int, v any) ([]byte, error) {
	return Marshal(versioned[any]{Version: version, Body: v})
}

// UnmarshalVersion decodes what MarshalVersion wrote, and refuses another version.
func UnmarshalVersion(data []byte, version int, v any) error {
	var stored versioned[view]
	if err := Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Version != version {
		return fmt.Errorf("%w %d, and this Foresail reads version %d", ErrVersion, stored.Version, version)
	}
	return Unmarshal(stored.Body, v)
}

func must[T any](mode T, err error) T {
	if err != nil {
		panic(err)
	}
	return mode
}
