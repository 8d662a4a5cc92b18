package files

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
)

// openPages reads a column chunk in place. Arrow's own stream allocates the size
// that a chunk claims, or else shows stale bytes past its end, on which it spins.
func openPages(data []byte, group *metadata.RowGroupMetaData, column int, allocator memory.Allocator) (file.PageReader, error) {
	chunk, err := group.ColumnChunk(column)
	if err != nil {
		return nil, err
	}
	start := chunk.DataPageOffset()
	if chunk.HasDictionaryPage() && chunk.DictionaryPageOffset() > 0 {
		start = min(start, chunk.DictionaryPageOffset())
	}
	return file.NewPageReader(inPlace{bytes.NewBuffer(data[start:])}, chunk.NumValues(), chunk.Compression(), allocator, nil)
}

// inPlace is a parquet.BufferedReader.
type inPlace struct{ *bytes.Buffer }

func (p inPlace) Peek(n int) ([]byte, error) { return p.Bytes()[:min(n, p.Len())], nil }
func (p inPlace) Discard(n int) (int, error) { return len(p.Next(n)), nil }

// pageGate hands a column reader one checked page at a time. Left alone, that
// reader overwrites the bytes it has just returned with the next page, and spins
// for ever on a page with too few definition levels or empty blocks of deltas.
type pageGate struct {
	file.PageReader
	maxLevel int16
	open     bool
	err      error
}

func (g *pageGate) Next() bool {
	if !g.open || !g.PageReader.Next() {
		return false
	}
	var levels []byte
	values := g.Page().Data()
	switch page := g.Page().(type) {
	case *file.DataPageV1:
		if g.maxLevel > 0 && page.DefinitionLevelEncoding() == parquet.Encodings.RLE {
			levels = values[4:][:binary.LittleEndian.Uint32(values)]
			values = values[4+len(levels):]
		}
	case *file.DataPageV2:
		values = values[page.RepetitionLevelByteLen():]
		levels, values = values[:page.DefinitionLevelByteLen()], values[page.DefinitionLevelByteLen():]
	default:
		return true
	}
	if g.open = false; g.maxLevel > 0 && countLevels(levels, bits.Len16(uint16(g.maxLevel))) < int(g.Page().NumValues()) {
		g.err = errors.New("a page does not say which of its values are present")
	}
	switch parquet.Encoding(g.Page().Encoding()) {
	case parquet.Encodings.DeltaBinaryPacked, parquet.Encodings.DeltaLengthByteArray, parquet.Encodings.DeltaByteArray:
		if !g.soundDeltas(values) {
			g.err = errors.New("a page of deltas has impossible sizes")
		}
	}
	return g.err == nil
}

// soundDeltas checks the sizes at the head of delta-encoded values.
func (g *pageGate) soundDeltas(values []byte) bool {
	var sizes [3]uint64
	for i := range sizes {
		var n int
		if sizes[i], n = binary.Uvarint(values); n <= 0 {
			return false
		}
		values = values[n:]
	}
	block, parts, count, claimed := sizes[0], sizes[1], sizes[2], uint64(g.Page().NumValues())
	return block > 0 && block <= 1<<20 && parts > 0 && block%parts == 0 && count <= MaxCells && (count == claimed || count < claimed && g.maxLevel > 0)
}

func (g *pageGate) Err() error { return errors.Join(g.err, g.PageReader.Err()) }

// countLevels returns how many levels of a bit width are in Parquet's mix of runs and packed groups.
func countLevels(data []byte, width int) (count int) {
	for {
		header, n := binary.Uvarint(data)
		if n <= 0 || n > 5 || header < 2 || header >= 1<<28 {
			return count
		}
		levels, size := int(header>>1), (width+7)/8
		if header&1 == 1 {
			levels, size = levels*8, levels*width
		}
		if data = data[n:]; size > len(data) {
			if header&1 == 1 { // some writers leave out the last group's padding
				count += len(data) * 8 / width
			}
			return count
		}
		count, data = count+levels, data[size:]
	}
}
