package ingest

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/pipelines/files"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/shared"
)

// sortOut reads CSV in which @0 to @4 stand for minutes and #a and #b for pods, and prints the workloads.
func sortOut(text string, o Options) string {
	text = strings.NewReplacer("@0", "1773442800", "@1", "1773442860", "@2", "1773442920", "@4", "1773443040", "#a", "web-7d9f8b6c5d-x7k2p", "#b", "web-5c6b7f9d84-h2j4k").Replace(text)
	file, err := files.Read("f", strings.NewReader(text), files.Options{})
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
		{"t,value [B]\n@0,1\n@0,3\n@1,2", Options{Signal: series.Memory}, "Shop[memory] [[3 2]]"},
		{"t,cpu [%]\n@0,1\n@1,2", Options{}, "Shop[load] [[1 2]]"},
		{"t,memory [B],cpu_cores,heat\n@0,1,,5\n@1,2,3,5\n@2,3,4,5", Options{}, "Shop[cpu memory] [[3 4] [2 3]]"},
		{"t,memory [B],cpu\n@0,1,3\n@1,2,4", Options{Signal: series.Memory}, "Shop[memory cpu] [[1 2] [3 4]]"},
		{"t,a,b\n@0,1,3\n@1,2,4", Options{}, "a[load] [[1 2]] b[load] [[3 4]]"},
		{"t,a cpu,a memory [B],b cpu\n@0,1,3,5\n@1,2,4,6", Options{}, "a[cpu memory] [[1 2] [3 4]] b[cpu] [[5 6]]"},
		{"t,a,b\n@0,1,3\n@1,2,4", Options{Columns: []string{"B"}}, "Shop[load] [[3 4]]"},
		{"t,a,b\n@0,1 B,3\n@1,2 B,4", Options{Columns: []string{"memory=a", "load=b"}}, "Shop[load memory] [[3 4] [1 2]]"},
		{"t,namespace,app,metric,value\n@0,n,a,cpu,1\n@1,n,a,cpu,2\n@0,n,cpu-hog,requests,3\n@1,n,cpu-hog,requests,4", Options{},
			"n/a[cpu] [[1 2]] n/cpu-hog[requests] [[3 4]]"},
		{"t,{job=\"a\"},{job=\"b\"}\n@0,1,3\n@1,2,4", Options{}, "a[load] [[1 2]] b[load] [[3 4]]"},
		{"t,cpu,cpu usage\n@0,1,3\n@1,2,4", Options{}, `dir/Shop.csv.gz: "cpu usage" is not the only series for cpu: pick one with --column, or add them up with --sum`},
		{"t,cpu,errors\n@0,1,3\n@1,2,4", Options{Signal: series.Memory}, "dir/Shop.csv.gz: has no memory, only cpu, errors: choose one with --signal"},
		{"t,web\n@0,1 B\n@1,2 B", Options{}, "Shop[memory] [[1 2]]"},
		{"t,web\n@0,1 B\n@1,2 B", Options{Columns: []string{"load=web"}}, "Shop[load] [[1 2]]"},
		{"t,web,requests,limits\n@0,1 B,5 B,9 B\n@1,2 B,5 B,9 B", Options{}, "Shop[memory] [[1 2]]"},
		{"t,web,requests,limits\n@0,1,5,9\n@1,2,5,9", Options{}, "Shop[load] [[1 2]]"},
		{"t,requests,memory [B],memory limit\n@0,1,5,9\n@1,2,6,9", Options{}, "Shop[requests memory] [[1 2] [5 6]]"},
		{"t,cpu,memory\n@0,1,400\n@1,2,410", Options{}, "Shop[cpu] [[1 2]]"},
		{"t,value\n@0,400\n@1,410", Options{Signal: series.Memory}, `dir/Shop.csv.gz: "value" peaks at 410, too little to be memory in bytes: put its unit in the header, as in "memory [MiB]"`},
		{"t,value\n@0,4 req/s\n@1,5 req/s", Options{Signal: series.Memory}, `dir/Shop.csv.gz: "value" is in "req/s", and memory must be a size`},
		{"t,#a,#b\n@0,1,\n@1,2,3\n@2,,4\n@4,,5", Options{}, "Shop[load] [[1 5 4 NaN 5]]"},
		{"t,#a,#b\n@0,1 B,\n@1,7 B,3 B\n@2,,4 B", Options{}, "Shop[memory] [[1 7 4]]"},
		{"t,pod,node,cpu\n@0,db-0,x,1\n@1,db-0,x,2\n@0,db-1,y,3\n@1,db-1,y,4\n@0,#a,x,5\n@1,#a,x,6", Options{}, "db[cpu] [[4 6]] web[cpu] [[5 6]]"},
		{"t,pod,container,memory [B]\n@0,#a,,99\n@0,#a,POD,1\n@0,#a,app,5\n@0,#a,proxy,1\n@0,#b,app,3\n@0,#b,proxy,4\n@1,#b,app,2", Options{Step: time.Minute},
			"Shop[memory memory:app memory:proxy] [[7 2] [5 2] [4 NaN]]"},
		{"t,web,rate-limit\n@0,1,3\n@1,2,4", Options{}, "web[load] [[1 2]] rate-limit[load] [[3 4]]"},
		{"t,ok,failed\n@0,1,3\n@1,2,4", Options{Sum: true}, "Shop[load] [[4 6]]"},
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

func TestACounterIsRefusedAndItsRateIsNot(t *testing.T) {
	for want, value := range map[string]func(i int) int{"is a counter": func(i int) int { return 7 * (i % 200) }, "[requests]": func(i int) int { return 50 + i%9 }} {
		text := "t,http_requests_total\n"
		for i := range 300 {
			text += fmt.Sprint(1773442800+60*i, ",", value(i), "\n")
		}
		if got := sortOut(text, Options{}); !strings.Contains(got, want) {
			t.Errorf("got %.100s, want %s", got, want)
		}
	}
}
