package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/foresail-dev/foresail/artifacts/arrowguard"
	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/internal/document"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	// timeColumn cannot be taken for a signal: it is the first column.
	timeColumn = "timestamp"
	formatKey  = "foresail.format"
)

// ErrTooLarge refuses a day that one object cannot hold.
var ErrTooLarge = fmt.Errorf("one day holds more than the limit of %d timestamps times signals, or of %d signals: use a longer step", MaxCells, MaxSignals)

// encode returns tidy samples as an Arrow IPC file: a column of times, and one
// for each signal that is null where the signal has no sample.
func encode(s Samples) ([]byte, error) {
	times := s.times()
	if len(s) > MaxSignals || len(times)*len(s) > MaxCells {
		return nil, ErrTooLarge
	}
	signals := s.Signals()
	fields := []arrow.Field{{Name: timeColumn, Type: arrow.FixedWidthTypes.Timestamp_ms}}
	for _, signal := range signals {
		fields = append(fields, arrow.Field{Name: string(signal), Type: arrow.PrimitiveTypes.Float64, Nullable: true})
	}
	metadata := arrow.NewMetadata([]string{formatKey}, []string{strconv.Itoa(document.Format)})
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, &metadata))
	defer builder.Release()
	builder.Field(0).(*array.TimestampBuilder).AppendValues(times, nil)
	for i, signal := range signals {
		appendColumn(builder.Field(i+1).(*array.Float64Builder), times, s[signal])
	}
	record := builder.NewRecord()
	defer record.Release()

	var file appendOnly
	writer, err := ipc.NewFileWriter(&file, ipc.WithSchema(record.Schema()), ipc.WithZstd())
	if err == nil {
		err = errors.Join(writer.Write(record), writer.Close())
	}
	return file.Bytes(), err
}

func (s Samples) times() []arrow.Timestamp {
	times := make([]arrow.Timestamp, 0, s.Count())
	for _, samples := range s {
		for _, sample := range samples {
			times = append(times, arrow.Timestamp(sample.UnixMilli))
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

func appendColumn(column *array.Float64Builder, times []arrow.Timestamp, samples []series.Sample) {
	values, valid := make([]float64, len(times)), make([]bool, len(times))
	for i, t := range times {
		if len(samples) > 0 && samples[0].UnixMilli == int64(t) {
			values[i], valid[i], samples = samples[0].Value, true, samples[1:]
		}
	}
	column.AppendValues(values, valid)
}

// appendOnly is a buffer for Arrow's file writer, which seeks only to ask where it is.
type appendOnly struct{ bytes.Buffer }

func (b *appendOnly) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return int64(b.Len()), nil
}

// limits leave room for MaxCells times and as many values, both packed and unpacked.
var limits = arrowguard.Limits{Bytes: 40 * MaxCells, Columns: MaxSignals + 1, TooLarge: ErrTooLarge, TooManyColumns: ErrTooLarge}

// decode reads the wanted signals of what encode wrote.
func decode(data []byte, wanted func(series.Signal) bool) (s Samples, err error) {
	defer func() {
		if cause := recover(); cause != nil { // how Arrow reports a malformed file
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && !errors.Is(err, bucket.ErrUnknownFormat) {
			err = fmt.Errorf("%w: %w", bucket.ErrDamaged, err)
		}
	}()
	if err := limits.CheckFile(data); err != nil {
		return nil, err
	}
	reader, err := ipc.NewFileReader(bytes.NewReader(data), ipc.WithAllocator(limits.Allocator()))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if format, _ := reader.Schema().Metadata().GetValue(formatKey); format != strconv.Itoa(document.Format) {
		return nil, document.UnknownFormat(format)
	}
	s = Samples{}
	cells := int64(0)
	for i := range reader.NumRecords() {
		record, err := reader.Record(i)
		if err != nil {
			return nil, err
		}
		if cells += min(record.NumRows(), MaxCells+1) * max(1, record.NumCols()-1); cells > MaxCells {
			return nil, ErrTooLarge
		}
		if err := s.appendRecord(record, wanted); err != nil {
			return nil, err
		}
	}
	return s, s.Validate()
}

func (s Samples) appendRecord(record arrow.Record, wanted func(series.Signal) bool) error {
	if !arrow.TypeEqual(record.Column(0).DataType(), arrow.FixedWidthTypes.Timestamp_ms) {
		return errors.New("the first column is not of UTC timestamps in milliseconds")
	}
	times := record.Column(0).(*array.Timestamp).TimestampValues()
	for c := 1; c < int(record.NumCols()); c++ {
		signal := series.Signal(record.ColumnName(c))
		column, isFloat := record.Column(c).(*array.Float64)
		if !isFloat {
			return fmt.Errorf("column %q is not of float64", signal)
		}
		if !wanted(signal) {
			continue
		}
		samples := slices.Grow(s[signal], len(times))
		for i, t := range times {
			if column.IsValid(i) {
				samples = append(samples, series.Sample{UnixMilli: int64(t), Value: column.Value(i)})
			}
		}
		s[signal] = samples
	}
	return nil
}
