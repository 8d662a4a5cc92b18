package files

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/shared"
)

var start = time.Date(2026, 3, 13, 23, 0, 0, 0, time.UTC)

func mustRead(t *testing.T, text string, options Options) *File {
	t.Helper()
	file, err := Read("f", strings.NewReader(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// summary prints each series as its name and its samples, in minutes from start.
func summary(file *File) string {
	var lines []string
	for _, s := range file.Series {
		line := s.Name + ":"
		for _, sample := range s.Samples {
			line += fmt.Sprintf(" %g=%.10g", sample.Time().Sub(start).Minutes(), sample.Value)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v, want one line with %q", err, want)
	}
}

func TestFilesAsSavedReadLikeTheCleanOne(t *testing.T) {
	folder := shared.Path(t, "files/as-saved")
	clean, err := Open(filepath.Join(folder, "clean.csv"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := clean.Series[0].Samples
	if len(want) != 24 || want[0].Time().Format(time.RFC3339) != "2026-03-12T23:00:00Z" || want[1].UnixMilli-want[0].UnixMilli != 300_000 || want[1].Value != 420.5 {
		t.Fatalf("clean.csv read as %v", want)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, path := range paths {
		file, err := Open(path, Options{})
		factor := 1.0
		switch filepath.Base(path) {
		case "ambiguous-dates.csv":
			wantError(t, err, "March or December: say which with --date-order")
			continue
		case "grafana-mib.csv":
			factor = 1 << 20
		}
		same := func(a, b series.Sample) bool { return a.UnixMilli == b.UnixMilli && a.Value == b.Value*factor }
		if err != nil || len(file.Series) != 1 || !slices.EqualFunc(file.Series[0].Samples, want, same) {
			t.Errorf("%s: got %v, %v", path, file, err)
		}
	}
}

func TestBitbrainsKeepsRepeatsAndConvertsKilobytes(t *testing.T) {
	for name, want := range map[string]struct {
		samples int
		memory  float64
	}{"1.csv": {8634, 6129274.4 * 1024}, "2.csv": {16142, 0}} {
		file, err := Open(shared.Path(t, "files/bitbrains-irregular/"+name), Options{})
		if err != nil {
			t.Fatal(err)
		}
		memory := file.Series[5]
		if len(file.Series) != 10 || memory.Name != "Memory usage [KB]" || memory.Unit != Bytes || len(memory.Samples) != want.samples ||
			memory.Samples[0] != (series.Sample{UnixMilli: 1376314846000, Value: want.memory}) {
			t.Errorf("%s: %q has %d samples from %v", name, memory.Name, len(memory.Samples), memory.Samples[0])
		}
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	_ = w.Close() // a buffer cannot fail
	return packed.String()
}

func TestGzipAndPrometheus(t *testing.T) {
	reply := `{"status":"success","data":{"resultType":"matrix","result":[
		{"metric":{"__name__":"up","job":"a"},"values":[[1773442860,"2"],[1773442800,"1"],[1773442920,"NaN"]]},
		{"metric":{},"values":[[1773442830.0,"+Inf"],[1773442800,"3"]]}]}}`
	if got, want := summary(mustRead(t, gzipped(reply), Options{})), `up{job="a"}: 0=1 1=2; value: 0=3`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	const head = "time,value\n2026-03-13 23:00,1\n2026-03-13 23:01,2\n"
	for _, c := range [][2]string{
		{"", "f: is empty"},
		{"time,value\n", "holds no samples"},
		{"a,b\nc,d\n", "no column of times"},
		{head + "2026-03-13 23:02,\"12,5,1\"\n", `f:4: "12,5,1" is not a number`},
		{head + "2026-03-13 23:02,12abc\n", `f:4: "12abc" is not a number`},
		{head + "2026-03-13 23:02,12,5\n", "f:4: the row has 3 cells"},
		{head + "2026-02-30 23:02,1\n", `f:4: "2026-02-30 23:02" is not a date`},
		{head + "2026-03-13 2", "f:4:"},
		{head + "2026-03-13 23:02,1e999\n", "too large"},
		{head + "2026-03-13 23:02 CET,1\n", "--time-zone"},
		{"time,value\nnoon,1\n2026-03-13 23:01,2\n", `f:2: "noon" is not a date`},
		{"time,value\n2026-03-13 23:00,1 MiB\n2026-03-13 23:01,2 ms\n", `f:3: "2 ms"`},
		{"time,value\n13/03/2026,1\n03/14/2026,2\n", "f:3: \"03/14/2026\" is month-first"},
		{"time;value\n2026-03-13;1.234\n2026-03-14;2.345\n", "--decimal"},
		{"time,value\n2026-03-13,987\n2026-03-14,2.345\n", "--decimal"},
		{"time,value\n1.77336E+12,1\n1.77336E+12,2\n", "lost its last digits"},
		{"time,value,note\n2026-03-13,1,\"open\n2026-03-14,2,a\n2026-03-15,2,a\n", "f:2: a quote is opened"},
		{head + strings.Repeat("1", MaxLine+1), "f:4: the line is longer"},
		{"time" + strings.Repeat(",a", MaxSeries+1) + "\n", "limit of 10000 columns"},
		{"time" + strings.Repeat(",a", 5000) + "\n" + strings.Repeat("2026-03-13,1\n", 10_001), "limit of 50000000 cells"},
		{gzipped(head)[:30], "damaged gzip"},
		{"PK\x03\x04rest", "save the sheet as CSV"},
		{`{"status":"error","error":"bad"}`, `the query failed: "bad"`},
		{`{"data":` + strings.Repeat("[", 20_000), "not a Prometheus"},
	} {
		_, err := Read("f", strings.NewReader(c[0]), Options{})
		wantError(t, err, c[1])
	}
}

func TestFilesPastTheSizeLimitAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large.csv")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := Open(path, Options{})
	wantError(t, err, "limit of 512 MiB")

	bomb := strings.Repeat(gzipped(strings.Repeat("0", 1<<20)), MaxBytes>>20+1)
	_, err = Read("f", strings.NewReader(bomb), Options{})
	wantError(t, err, "limit of 512 MiB")
}

// FuzzRead checks that any input gives a one-line error, or series that keep their promises.
func FuzzRead(f *testing.F) {
	for _, c := range layouts {
		f.Add([]byte(c.text))
	}
	f.Add([]byte(`{"data":{"resultType":"vector","result":[{"value":[1773442800,"1"]}]}}`))
	for _, data := range typedFiles(f) {
		f.Add(data)
	}
	f.Fuzz(checkAnyInput)
}

func checkAnyInput(t *testing.T, data []byte) {
	file, err := Read("f", bytes.NewReader(data), Options{})
	if err != nil {
		wantError(t, err, "f:")
		return
	}
	for _, s := range file.Series {
		last := int64(math.MinInt64)
		for _, sample := range s.Samples {
			if !series.Present(sample.Value) || sample.UnixMilli < last {
				t.Fatalf("%q has the sample %v after %d", s.Name, sample, last)
			}
			last = sample.UnixMilli
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for name, write := range map[string]func(io.Writer, time.Time, int){
		"rfc3339": func(w io.Writer, t time.Time, i int) { fmt.Fprintf(w, "%s,%d.25\n", t.Format(time.RFC3339), i%9973) },
		"epoch":   func(w io.Writer, t time.Time, i int) { fmt.Fprintf(w, "%d,%d\n", t.UnixMilli(), i%9973) },
		"units":   func(w io.Writer, t time.Time, i int) { fmt.Fprintf(w, "%s,%d MiB\n", t.Format(time.DateTime), i%997) },
		"excel": func(w io.Writer, t time.Time, i int) {
			fmt.Fprintf(w, "%s,\"%d,500\"\n", t.Format("1/2/2006 3:04 PM"), i%997)
		},
	} {
		text := bytes.NewBufferString("time,value\n")
		for i := range 1_000_000 {
			write(text, start.Add(time.Duration(i)*time.Minute), i)
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				if _, err := Read("f", bytes.NewReader(text.Bytes()), Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
