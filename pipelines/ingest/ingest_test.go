package ingest

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/shared"
)

// sortOut reads CSV in which @0, @1 and @3 stand for minutes, and prints the workloads.
func sortOut(text string, o Options) string {
	text = strings.NewReplacer("@0", "1773442800", "@1", "1773442860", "@2", "1773442920", "@4", "1773443040").Replace(text)
	file, err := files.Read("f", strings.NewReader(text), o.Reading)
	if err != nil {
		return err.Error()
	}
	workloads, err := Workloads("dir/Shop.csv.gz", file, o)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, w := range workloads {
		lines = append(lines, strings.TrimPrefix(fmt.Sprint(w.Namespace, "/", w.Name, w.Signals, w.Columns), "/"))
	}
	return strings.Join(lines, " ")
}

func TestSeriesBecomeWorkloadsAndSignals(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"t,value\n@0,1\n@1,2\n@2,-1\n@4,4", Options{}, "Shop[load] [[1 2 NaN NaN 4]]"},
		{"t,value\n@0,1\n@0,3\n@1,2", Options{}, "Shop[load] [[2 2]]"},
		{"t,value\n@0,1\n@0,3\n@1,2", Options{Signal: series.Memory}, "Shop[memory] [[3 2]]"},
		{"t,cpu [%]\n@0,1\n@1,2", Options{}, "Shop[load] [[1 2]]"},
		{"t,memory,cpu_cores,heat\n@0,1,,5\n@1,2,3,5\n@2,3,4,5", Options{}, "Shop[cpu memory] [[3 4] [2 3]]"},
		{"t,memory,cpu\n@0,1,3\n@1,2,4", Options{Signal: series.Memory}, "Shop[memory cpu] [[1 2] [3 4]]"},
		{"t,a,b\n@0,1,3\n@1,2,4", Options{}, "a[load] [[1 2]] b[load] [[3 4]]"},
		{"t,a cpu,a memory,b cpu\n@0,1,3,5\n@1,2,4,6", Options{}, "a[cpu memory] [[1 2] [3 4]] b[cpu] [[5 6]]"},
		{"t,a,b\n@0,1,3\n@1,2,4", Options{Columns: []string{"B"}}, "Shop[load] [[3 4]]"},
		{"t,a,b\n@0,1,3\n@1,2,4", Options{Columns: []string{"memory=a", "load=b"}}, "Shop[load memory] [[3 4] [1 2]]"},
		{"t,namespace,app,metric,value\n@0,n,a,cpu,1\n@1,n,a,cpu,2\n@0,n,cpu-hog,requests,3\n@1,n,cpu-hog,requests,4", Options{},
			"n/a[cpu] [[1 2]] n/cpu-hog[requests] [[3 4]]"},
		{"t,{job=\"a\"},{job=\"b\"}\n@0,1,3\n@1,2,4", Options{}, "a[load] [[1 2]] b[load] [[3 4]]"},
		{"t,cpu,cpu usage\n@0,1,3\n@1,2,4", Options{}, `dir/Shop.csv.gz: "cpu usage" is not the only series for cpu: pick one with --column`},
		{"t,cpu,errors\n@0,1,3\n@1,2,4", Options{Signal: series.Memory}, "dir/Shop.csv.gz: has no memory, only cpu, errors: choose one with --signal"},
		{"t,a\n@0,1", Options{}, "dir/Shop.csv.gz: fewer than two samples with different times"},
	} {
		if got := sortOut(c.text, c.options); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestExtraSamplesDoNotShortenTheStep(t *testing.T) {
	all, err := File(shared.Path(t, "files/bitbrains-irregular/2.csv"), Options{})
	if err != nil || all[0].Step.Seconds() != 300 {
		t.Error(err, "or the step is not 300 s")
	}
}

func TestBitbrainsGivesCoresAndBytes(t *testing.T) {
	all, err := File(shared.Path(t, "files/bitbrains-irregular/1.csv"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	w := all[0]
	if got := fmt.Sprint(w.Name, w.Signals, w.Step); got != "1[cpu disk-read disk-write memory network-in network-out] 5m0s" {
		t.Fatal(got)
	}
	if cores, bytes := w.Columns[0][1], w.Columns[3][1]; math.Abs(cores-4*0.9305) > 1e-9 || bytes != 6755624*1024 {
		t.Errorf("the second sample has %v cores and %v bytes", cores, bytes)
	}
}
