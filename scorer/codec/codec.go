// Package codec is the one encoding of fitted models: deterministic CBOR, in
// which every number survives exactly and decoding is bounded.
package codec

import "github.com/fxamacker/cbor/v2"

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

func must[T any](mode T, err error) T {
	if err != nil {
		panic(err)
	}
	return mode
}
