package files

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
)

// pageGate hands a column reader one checked page at a time. Left alone, that
// reader overwrites the bytes it has just returned with the next page, and spins
// for ever on a page with fewer definition levels than values.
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
	switch page := g.Page().(type) {
	case *file.DataPageV1:
		if g.maxLevel > 0 && page.DefinitionLevelEncoding() == parquet.Encodings.RLE {
			levels = page.Data()[4:][:binary.LittleEndian.Uint32(page.Data())]
		}
	case *file.DataPageV2:
		levels = page.Data()[page.RepetitionLevelByteLen():][:page.DefinitionLevelByteLen()]
	default:
		return true
	}
	if g.open = false; g.maxLevel > 0 && countLevels(levels, bits.Len16(uint16(g.maxLevel))) < int(g.Page().NumValues()) {
		g.err = errors.New("a page does not say which of its values are present")
	}
	return g.err == nil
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
