// Package files reads time series from files as people save them: delimited
// text, Prometheus JSON, Arrow and Parquet, each of them gzipped or not. The
// content decides the format. What could mean two things is refused, with the
// option that settles it.
package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/foresail-dev/foresail/artifacts/arrowguard"
	"github.com/foresail-dev/foresail/scorer/series"
)

// The limits of one file.
const (
	MaxBytes  = 512 << 20  // also after decompression
	MaxCells  = 50_000_000 // rows times the columns that are read
	MaxSeries = 10_000     // and columns
	MaxLine   = 1 << 20    // bytes
)

var (
	errTooManyBytes  = fmt.Errorf("larger than the limit of %d MiB: split the file", MaxBytes>>20)
	errTooManyCells  = fmt.Errorf("more than the limit of %d cells: split the file", MaxCells)
	errTooManySeries = fmt.Errorf("more than the limit of %d columns or series: split the file", MaxSeries)
	errNoSamples     = errors.New("holds no samples")
)

// Options settles what a file leaves open. The zero value guesses nothing.
type Options struct {
	Zone       *time.Location // of times that name none; nil is UTC
	DateOrder  DateOrder
	Decimal    DecimalMark
	TimeColumn string // empty takes the likeliest
}

// File is what was understood of one file.
type File struct {
	Format string
	Series []Series
	Notes  []string // what was left out or assumed
}

// Series is one measure of one thing.
type Series struct {
	Name    string
	Measure string  // the column or the metric
	Labels  []Label // what tells it from other series of that measure
	Unit    Unit
	Samples []series.Sample // in time order, with repeats, without missing values
}

// Label is a text column's value, or a Prometheus label.
type Label struct{ Name, Value string }

// lineError is a fault at one line of a text file.
type lineError struct {
	line int
	error
}

// Open reads the file at path.
func Open(path string, options Options) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, locate(path, err)
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, locate(path, err)
	case info.Size() > MaxBytes:
		return nil, locate(path, errTooManyBytes)
	}
	return read(path, f, info.Size(), options)
}

// Read reads a file from r. Errors start with name.
func Read(name string, r io.Reader, options Options) (*File, error) { return read(name, r, 0, options) }

func read(name string, r io.Reader, size int64, options Options) (*File, error) {
	data, err := readAll(r, size)
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = gunzip(data)
	}
	if err != nil {
		return nil, locate(name, err)
	}
	file, err := decode(data, options)
	if err == nil {
		err = file.tidy()
	}
	if err != nil {
		return nil, locate(name, err)
	}
	return file, nil
}

func locate(name string, err error) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, at.line, at.error)
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func readAll(r io.Reader, expected int64) (data []byte, err error) {
	r = io.LimitReader(r, MaxBytes+1)
	if expected == 0 {
		data, err = io.ReadAll(r)
	} else {
		buffer := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
		_, err = buffer.ReadFrom(r)
		data = buffer.Bytes()
	}
	if len(data) > MaxBytes {
		return nil, errTooManyBytes
	}
	return data, err
}

// gunzip measures the content first, so that a bomb takes no memory.
func gunzip(data []byte) ([]byte, error) {
	var size int64
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(r, MaxBytes+1))
	}
	if err == nil {
		err = r.Reset(bytes.NewReader(data))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("damaged gzip: %w", err)
	case size > MaxBytes:
		return nil, errTooManyBytes
	}
	return readAll(r, size)
}

func decode(data []byte, options Options) (*File, error) {
	switch {
	case bytes.HasPrefix(data, []byte("PAR1")):
		return decodeTyped("Parquet", readParquet, data, options)
	case bytes.HasPrefix(data, []byte("ARROW1")):
		return decodeTyped("Arrow file", readArrowFile, data, options)
	case arrowguard.IsStream(data):
		return decodeTyped("Arrow stream", readArrowStream, data, options)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")), bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("is a spreadsheet or a zip archive: save the sheet as CSV, or unpack it")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	switch content := bytes.TrimSpace(text); {
	case err != nil:
		return nil, err
	case len(content) == 0:
		return nil, errors.New("is empty")
	case content[0] == '{' && content[len(content)-1] == '}', bytes.HasPrefix(content, []byte(`{"`)):
		return decodePrometheus(content)
	}
	return decodeDelimited(text, options)
}

// tidy puts each series in time order, and drops those without samples.
func (f *File) tidy() error {
	byTime := func(a, b series.Sample) int { return cmp.Compare(a.UnixMilli, b.UnixMilli) }
	f.Series = slices.DeleteFunc(f.Series, func(s Series) bool { return len(s.Samples) == 0 })
	for _, s := range f.Series {
		if byTime(s.Samples[0], s.Samples[len(s.Samples)-1]) > 0 {
			slices.Reverse(s.Samples)
		}
		if !slices.IsSortedFunc(s.Samples, byTime) {
			slices.SortFunc(s.Samples, func(a, b series.Sample) int { return cmp.Or(byTime(a, b), cmp.Compare(a.Value, b.Value)) })
		}
		if s.Samples[0].UnixMilli < firstMilli || s.Samples[len(s.Samples)-1].UnixMilli >= endMilli {
			return fmt.Errorf("%.80q has a time outside the years 1 to 9999", s.Name)
		}
	}
	if len(f.Series) == 0 {
		return errNoSamples
	}
	return nil
}

// Newest cuts the file to that much time before its last sample, unless that is zero, and returns it.
func (f *File) Newest(length time.Duration) *File {
	if length > 0 {
		end := int64(firstMilli)
		for _, s := range f.Series {
			end = max(end, s.Samples[len(s.Samples)-1].UnixMilli)
		}
		for i := range f.Series {
			f.Series[i].Samples = slices.DeleteFunc(f.Series[i].Samples, func(s series.Sample) bool { return s.UnixMilli <= end-length.Milliseconds() })
		}
		_ = f.tidy() // the last sample stays
	}
	return f
}

func (f *File) notef(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}
