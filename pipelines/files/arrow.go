package files

import (
	"bytes"
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/arrio"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

func arrowOptions() []ipc.Option {
	return []ipc.Option{ipc.WithAllocator(arrowLimits.Allocator()), ipc.WithEnsureNativeEndian(true)}
}

func readArrowFile(data []byte, timeColumn string) ([]*typedColumn, error) {
	if err := arrowLimits.CheckFile(data); err != nil {
		return nil, err
	}
	reader, err := ipc.NewFileReader(bytes.NewReader(data), arrowOptions()...)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return readRecords(reader.Schema(), reader, timeColumn)
}

func readArrowStream(data []byte, timeColumn string) ([]*typedColumn, error) {
	if err := arrowLimits.CheckStream(data); err != nil {
		return nil, err
	}
	reader, err := ipc.NewReader(bytes.NewReader(data), arrowOptions()...)
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return readRecords(reader.Schema(), reader, timeColumn)
}

func readRecords(schema *arrow.Schema, records arrio.Reader, timeColumn string) ([]*typedColumn, error) {
	columns := make([]*typedColumn, schema.NumFields())
	for c, field := range schema.Fields() {
		columns[c] = newTypedColumn(field.Name, arrowKind(field.Type))
	}
	for cells := 0; ; {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			return columns, nil
		} else if err != nil {
			return nil, err
		}
		for c, values := range record.Columns() {
			if cells += min(values.Len(), MaxCells+1); cells > MaxCells {
				return nil, errTooManyCells
			}
			columns[c].addArrow(values, timeColumn)
		}
	}
}

func arrowKind(t arrow.DataType) kind {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return arrowKind(t.ValueType)
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return instantKind
		}
		return wallKind
	case *arrow.Date32Type, *arrow.Date64Type:
		return wallKind
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType:
		return textKind
	}
	if id := t.ID(); arrow.IsInteger(id) || arrow.IsFloating(id) || id == arrow.FLOAT16 || id == arrow.DECIMAL128 {
		return numberKind
	}
	return otherKind
}

func (c *typedColumn) addArrow(values arrow.Array, timeColumn string) {
	if c.kind == otherKind {
		return
	}
	decoded, index := values, func(row int) int { return row }
	if dictionary, ok := values.(*array.Dictionary); ok {
		decoded, index = dictionary.Dictionary(), dictionary.GetValueIndex
	}
	for row := range values.Len() {
		switch null := values.IsNull(row) || decoded.IsNull(index(row)); {
		case c.kind == textKind && null:
			c.addText("", timeColumn)
		case c.kind == textKind:
			c.addText(decoded.ValueStr(index(row)), timeColumn)
		case null:
			c.addNull()
		case c.kind == numberKind:
			c.numbers = append(c.numbers, arrowNumber(decoded, index(row)))
		default:
			c.times = append(c.times, arrowTime(decoded, index(row)))
		}
	}
}

func arrowTime(values arrow.Array, i int) int64 {
	switch values := values.(type) {
	case *array.Date32:
		return int64(values.Value(i)) * milliPerDay
	case *array.Date64:
		return int64(values.Value(i))
	}
	return values.(*array.Timestamp).Value(i).ToTime(values.DataType().(*arrow.TimestampType).Unit).UnixMilli()
}

func arrowNumber(values arrow.Array, i int) float64 {
	switch values := values.(type) {
	case *array.Float64:
		return values.Value(i)
	case *array.Float32:
		return float64(values.Value(i))
	case *array.Float16:
		return float64(values.Value(i).Float32())
	case *array.Int64:
		return float64(values.Value(i))
	case *array.Int32:
		return float64(values.Value(i))
	case *array.Int16:
		return float64(values.Value(i))
	case *array.Int8:
		return float64(values.Value(i))
	case *array.Uint64:
		return float64(values.Value(i))
	case *array.Uint32:
		return float64(values.Value(i))
	case *array.Uint16:
		return float64(values.Value(i))
	case *array.Uint8:
		return float64(values.Value(i))
	}
	return values.(*array.Decimal128).Value(i).ToFloat64(values.DataType().(*arrow.Decimal128Type).Scale)
}
