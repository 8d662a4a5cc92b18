package files

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"

	"github.com/foresail-dev/foresail/artifacts/arrowguard"
)

// readParquet reads column chunks itself: package pqarrow would link gRPC, and
// panics on goroutines of its own, where a damaged file cannot be caught.
func readParquet(data []byte, timeColumn string) ([]*typedColumn, error) {
	properties := parquet.NewReaderProperties(arrowLimits.Allocator())
	reader, err := file.NewParquetReader(bytes.NewReader(data), file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	layout := reader.MetaData().Schema
	if layout.NumColumns() > MaxSeries {
		return nil, errTooManySeries
	}
	rows := reader.NumRows()
	if rows > int64(MaxCells/max(1, layout.NumColumns())) {
		return nil, errTooManyCells
	}
	columns := make([]*typedColumn, layout.NumColumns())
	for c := range columns {
		columns[c] = newTypedColumn(layout.Column(c).Path(), parquetKind(layout.Column(c)))
		left := rows
		for g := 0; g < reader.NumRowGroups() && columns[c].kind != otherKind; g++ {
			group := reader.RowGroup(g)
			pages, err := openPages(data, group.MetaData(), c, properties.Allocator())
			if left -= group.NumRows(); left < 0 || group.NumRows() < 0 {
				err = errors.New("its row groups hold more rows than it does")
			}
			if err == nil {
				gate := &pageGate{PageReader: pages, maxLevel: layout.Column(c).MaxDefinitionLevel()}
				chunk := file.NewColumnReader(layout.Column(c), gate, properties.Allocator(), reader.BufferPool())
				err = columns[c].addParquet(chunk, gate, group.NumRows(), timeColumn)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return columns, nil
}

func parquetKind(column *schema.Column) kind {
	if column.MaxRepetitionLevel() > 0 {
		return otherKind
	}
	switch logical := column.LogicalType().(type) {
	case *schema.TimestampLogicalType:
		if logical.IsAdjustedToUTC() {
			return instantKind
		}
		return wallKind
	case schema.DateLogicalType:
		return wallKind
	case schema.StringLogicalType, schema.EnumLogicalType:
		return textKind
	case *schema.IntLogicalType, *schema.DecimalLogicalType:
		return numberKind
	case schema.NoLogicalType:
		switch column.PhysicalType() {
		case parquet.Types.Int96:
			return instantKind
		case parquet.Types.ByteArray:
			return textKind
		case parquet.Types.Int32, parquet.Types.Int64, parquet.Types.Float, parquet.Types.Double:
			return numberKind
		}
	}
	return otherKind
}

// parquetFactor returns what turns a stored integer into a number, or into milliseconds.
func parquetFactor(logical schema.LogicalType) float64 {
	switch logical := logical.(type) {
	case *schema.DecimalLogicalType:
		return math.Pow10(-int(logical.Scale()))
	case schema.DateLogicalType:
		return milliPerDay
	case *schema.TimestampLogicalType:
		return map[schema.TimeUnitType]float64{schema.TimeUnitMillis: 1, schema.TimeUnitMicros: 1e-3, schema.TimeUnitNanos: 1e-6}[logical.TimeUnit()]
	}
	return 1
}

func (c *typedColumn) addParquet(chunk file.ColumnChunkReader, gate *pageGate, rows int64, timeColumn string) error {
	logical := chunk.Descriptor().LogicalType()
	integer, isInteger := logical.(*schema.IntLogicalType)
	unsigned, factor := isInteger && !integer.IsSigned(), parquetFactor(logical)
	add := func(v float64) {
		if c.kind == numberKind {
			c.numbers = append(c.numbers, v*factor)
		} else {
			c.times = append(c.times, int64(math.Round(v*factor)))
		}
	}
	addBytes := func(b []byte) {
		if c.kind == textKind {
			c.addText(string(b), timeColumn)
		} else {
			add(twosComplement(b))
		}
	}
	null := c.addNull
	if c.kind == textKind {
		null = func() { c.addText("", timeColumn) }
	}
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		return readChunk(chunk, gate, rows, null, func(v int32) { add(widen(v, uint32(v), unsigned)) })
	case *file.Int64ColumnChunkReader:
		return readChunk(chunk, gate, rows, null, func(v int64) { add(widen(v, uint64(v), unsigned)) })
	case *file.Int96ColumnChunkReader:
		return readChunk(chunk, gate, rows, null, func(v parquet.Int96) { add(float64(v.ToTime().UnixMilli())) })
	case *file.Float32ColumnChunkReader:
		return readChunk(chunk, gate, rows, null, func(v float32) { add(float64(v)) })
	case *file.Float64ColumnChunkReader:
		return readChunk(chunk, gate, rows, null, add)
	case *file.ByteArrayColumnChunkReader:
		return readChunk(chunk, gate, rows, null, func(v parquet.ByteArray) { addBytes(v) })
	case *file.FixedLenByteArrayColumnChunkReader:
		return readChunk(chunk, gate, rows, null, func(v parquet.FixedLenByteArray) { addBytes(v) })
	}
	return errors.New("a column is not stored as its type says")
}

func widen[S int32 | int64, U uint32 | uint64](asSigned S, asUnsigned U, unsigned bool) float64 {
	if unsigned {
		return float64(asUnsigned)
	}
	return float64(asSigned)
}

func twosComplement(b []byte) float64 {
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	v, _ := n.Float64()
	return v
}

type chunkReader[T any] interface {
	file.ColumnChunkReader
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (rows int64, present int, err error)
}

func readChunk[T any](chunk chunkReader[T], gate *pageGate, rows int64, addNull func(), add func(T)) error {
	const batch = 4096
	values, definitions := make([]T, min(rows, batch)), make([]int16, min(rows, batch))
	defined := chunk.Descriptor().MaxDefinitionLevel()
	for rows > 0 {
		for !chunk.HasNext() {
			if gate.open || chunk.Err() != nil {
				return cmp.Or(chunk.Err(), arrowguard.ErrCutShort)
			}
			gate.open = true
		}
		n, present, err := chunk.ReadBatch(min(rows, batch), values, definitions, nil)
		if err != nil || n <= 0 {
			return cmp.Or(err, arrowguard.ErrCutShort)
		}
		next := 0
		for _, level := range definitions[:n] {
			if level < defined {
				addNull()
			} else {
				add(values[:present:present][next])
				next++
			}
		}
		rows -= n
	}
	return nil
}
