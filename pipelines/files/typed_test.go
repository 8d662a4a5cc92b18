package files

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/shared"
)

// typedFiles returns what testdata/generate.py wrote with pyarrow, by name.
func typedFiles(tb testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/generated*")
	if len(paths) == 0 {
		tb.Fatal("testdata is empty")
	}
	all := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		all[filepath.Base(path)] = data
	}
	return all
}

func TestFilesFromPyArrow(t *testing.T) {
	const want = "a cpu: 0=1.5 1=2.5; b cpu: 1=4; a memory_mib: 0=1048576 1=3145728; b memory_mib: 0=2097152 1=4194304; a cost: 0=-1.25; b cost: 0=2.5"
	for name, data := range typedFiles(t) {
		file, err := Read(name, bytes.NewReader(data), Options{})
		if err != nil {
			t.Errorf("%v", err)
		} else if got := summary(file); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	for name, data := range typedFiles(t) {
		if _, err := Read(name, bytes.NewReader(data[:len(data)-20]), Options{}); err == nil {
			t.Errorf("%s was read though cut short", name)
		}
		for i := 0; i < len(data); i += 13 {
			damaged := slices.Clone(data)
			damaged[i] ^= 0x7f
			checkAnyInput(t, damaged)
		}
	}
}

// Arrow's integration files have no time beside a number, so each is refused.
// Their columns are compared with the expected values one level down.
func TestArrowIntegrationFiles(t *testing.T) {
	expectations, _ := filepath.Glob(filepath.Join(shared.Path(t, "files/arrow"), "*", "*.json.gz"))
	compared := 0
	for _, expectation := range expectations {
		want := expectedColumns(t, expectation)
		for extension, read := range map[string]typedReader{".arrow_file": readArrowFile, ".stream": readArrowStream} {
			path := strings.TrimSuffix(expectation, ".json.gz") + extension
			_, err := Open(path, Options{})
			wantError(t, err, "has no column of")
			data, _ := os.ReadFile(path)
			columns, err := readGuarded(read, data, "")
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range columns {
				got := c.numbers
				if c.name == "f7" || c.name == "f12" { // the timestamps in milliseconds
					for _, milli := range c.times {
						if got = append(got, float64(milli)); milli == noTime {
							got[len(got)-1] = series.Missing()
						}
					}
				}
				if len(got) == 0 || strings.HasPrefix(c.name, "dict") { // for those the file lists indexes
					continue
				}
				compared++
				if !slices.EqualFunc(got, want[c.name], func(a, b float64) bool {
					return a == b || a == float64(float32(b)) || !series.Present(a) && !series.Present(b)
				}) {
					t.Errorf("%s: %s is %v, want %v", path, c.name, got, want[c.name])
				}
			}
		}
	}
	if compared < 50 {
		t.Errorf("only %d columns were compared", compared)
	}
}

func expectedColumns(t *testing.T, path string) map[string][]float64 {
	packed, _ := os.ReadFile(path)
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Batches []struct {
			Columns []struct {
				Name     string
				Validity []int
				Data     []json.RawMessage
			}
		}
	}
	if err := json.NewDecoder(text).Decode(&file); err != nil {
		t.Fatal(err)
	}
	columns := map[string][]float64{}
	for _, batch := range file.Batches {
		for _, c := range batch.Columns {
			for i, cell := range c.Data {
				v, err := strconv.ParseFloat(strings.Trim(string(cell), `"`), 64)
				if err != nil || c.Validity[i] == 0 {
					v = series.Missing()
				}
				columns[c.Name] = append(columns[c.Name], v)
			}
		}
	}
	return columns
}
