package files

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/foresail-dev/foresail/scorer/series"
)

// In these texts @0, @1 and @2 stand for minutes from start.
var layouts = func() []struct{ name, text, want string } {
	cases := []struct{ name, text, want string }{
		{"no header", "@0,1\n@1,2", "value: 0=1 1=2"},
		{"time last", "v;t\n1;@0\n2;@1\n", "v: 0=1 1=2"},
		{"old Macintosh", "t,v\r@0,1\r@1,2\r", "v: 0=1 1=2"},
		{"spaces", "1773442800  1\n1773442860  2\n", "value: 0=1 1=2"},
		{"comma and tab", "t,\ta,\tb\n1773442800,\t1,\t2\n", "a: 0=1; b: 0=2"},
		{"disorder and repeats", "t,v\n@1,2\n@0,1\n@2,4\n@1,3\n", "v: 0=1 1=2 1=3 2=4"},
		{"gaps", "t,a,b\n@0,1,\n@1,NaN,2\n@2,#N/A\n", "a: 0=1; b: 1=2"},
		{"title and totals", "Report\nExported,2026-04-01\n\nt,v\n-,-\n@0,1\n# remark\nt,v\n@1,2\nTotal,3\nEnd of report\n", "v: 0=1 1=2"},
		{"row of units", "time,memory\n,MiB\n@0,1\n", "memory [MiB]: 0=1048576"},
		{"unit in the header", "t,a_mib,b (ms),C [KB/S],d [Mb/s]\n@0,1,1,1,1\n", "a_mib: 0=1048576; b (ms): 0=0.001; C [KB/S]: 0=1024; d [Mb/s]: 0=125000"},
		{"date and clock apart", "Date,Time,v\n2026-03-13,23:00,1\n2026-03-13,11:01 PM,2\n", "v: 0=1 1=2"},
		{"data frame index", ",t,v\n0,@0,1\n1,@1,2\n", "v: 0=1 1=2"},
		{"numbers as headers", "time,200,500\n@0,1,2\n", "200: 0=1; 500: 0=2"},
		{"values as large as times", "bytes,when\n1773442800,@0\n1873442800,@1\n", "bytes: 0=1773442800 1=1873442800"},
		{"series as rows", "app,t,value\na,@0,1\nb,@1,2\na,@1,3\n", "a: 0=1 1=3; b: 1=2"},
		{"codes as labels", "t,code,n\n@0,200,1\n@0,500,2\n@1,200,3\n@1,500,4\n", "200 n: 0=1 1=3; 500 n: 0=2 1=4"},
		{"remarks", "t,v,remark\n@0,1,deploy\n@1,2,\n@2,3,\"a, b\"\n", "v: 0=1 1=2 2=3"},
		{"InfluxDB", "#group,false,false\n,result,table,_start,_time,_value,_field\n,,0,@0,@1,1,cpu\n,,0,@0,@2,2,cpu\n", "cpu: 1=1 2=2"},
		{"mark shown later", "t;v\n@0;1.234\n@1;2,5\n", "v: 0=1234 1=2.5"},
		{"three decimals", "t,v\n@0,1.234\n@1,2.500\n", "v: 0=1.234 1=2.5"},
		{"quoted thousands", "t,v\n@0,987\n@1,\"2,500\"\n", "v: 0=987 1=2500"},
		{"order shown later", "t,v\n03/12/2026 23:00,1\n03/13/2026 23:00,2\n", "v: -1440=1 0=2"},
	}
	times := strings.NewReplacer("@0", "2026-03-13T23:00:00Z", "@1", "2026-03-13T23:01:00Z", "@2", "2026-03-13T23:02:00Z")
	for i := range cases {
		cases[i].text = times.Replace(cases[i].text)
	}
	return cases
}()

func TestLayouts(t *testing.T) {
	for _, c := range layouts {
		t.Run(c.name, func(t *testing.T) {
			if got := summary(mustRead(t, c.text, Options{})); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestSpellingsOfATime(t *testing.T) {
	for _, cell := range []string{
		"2026-03-14T04:30:00+05:30", "2026-03-13 18:00:00.000 -0500", "2026-03-13 23:00:00+00", "2026-03-13 23:00:00 +0000 UTC",
		"2026/03/13 23:00", "13.03.26 23:00", "13-03-2026 23:00:00", "3/13/2026 11:00 PM", "3/13/2026, 11:00:00\u202fp.m.", "13-Mar-26 23:00",
		"Mar 13, 2026 @ 23:00:00.000", "Fri, 13 Mar 2026 23:00:00 GMT", "March 13th 2026 23:00", "14/Mar/2026:00:00:00 +0100",
		"20260313T230000Z", "202603132300", "1773442800", "1773442800.0", "1773442800000", "1773442800000000", "1773442800000000000",
		"1.7734428e9", "1,773,442,800", "46094.958333333",
	} {
		file, err := Read("f", strings.NewReader("time\tv\n"+cell+"\t1\n"), Options{})
		if err != nil || summary(file) != "v: 0=1" {
			t.Errorf("%s: got %v, %v", cell, file, err)
		}
	}
}

func TestSpellingsOfANumber(t *testing.T) {
	for cell, want := range map[string]float64{
		"1,234.5": 1234.5, "1.234,5": 1234.5, "1\u00a0234,5": 1234.5, "1'234.5": 1234.5, "1 234": 1234, "12,34,567": 1234567, "0,125": 0.125, ".5": 0.5,
		"4.000E+02": 400, "\u22123": -3, "(3)": -3, "3-": -3, "１２": 12, "45%": 45, "1.5 K": 1500, "1.5K req/s": 1500, "250m": 0.25,
		"2Gi": 2 << 30, "1 kB": 1000, "8 Mb/s": 1e6, "20 ms": 0.02, "3 widgets": 3,
	} {
		file, err := Read("f", strings.NewReader("time\tv\n2026-03-13\t"+cell+"\n"), Options{})
		if err != nil || file.Series[0].Samples[0].Value != want {
			t.Errorf("%s: got %v, %v, want %v", cell, file, err, want)
		}
	}
}

func TestOptionsSettleWhatIsOpen(t *testing.T) {
	text := "sent;seen;v\n01/01/2026 00:00;04/03/2026 23:00;1.234\n"
	got := mustRead(t, text, Options{DateOrder: DayFirst, Decimal: Comma, TimeColumn: "Seen"})
	if want := "v: -12960=1234"; summary(got) != want {
		t.Errorf("got %s, want %s", summary(got), want)
	}
}

func TestLocalTimesRunOnThroughAClockChange(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for _, first := range []time.Time{time.Date(2026, 10, 24, 21, 0, 0, 0, time.UTC), time.Date(2026, 3, 28, 21, 0, 0, 0, time.UTC)} {
		for _, step := range []time.Duration{time.Hour, 10 * time.Minute, -10 * time.Minute} {
			text, from := "time,v\n", first.Add(max(0, -48*step))
			for i := range 48 {
				at := from.Add(time.Duration(i) * step)
				text += fmt.Sprintf("%s,%d\n", at.In(berlin).Format(time.DateTime), at.UnixMilli())
			}
			for _, s := range mustRead(t, text, Options{Zone: berlin}).Series[0].Samples {
				if float64(s.UnixMilli) != s.Value {
					t.Fatalf("step %s: %s was read as %s", step, time.UnixMilli(int64(s.Value)).UTC(), s.Time())
				}
			}
		}
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		separator := []string{",", ";", "\t", "|"}[random.IntN(4)]
		layout := []string{time.RFC3339, time.DateTime, "02.01.2006 15:04:05", "2 Jan 2006 3:04:05 PM"}[random.IntN(4)]
		var want []series.Sample
		var lines []string
		at := time.Unix(random.Int64N(3e9), 0).UTC()
		for range 20 {
			at = at.Add(time.Duration(1+random.IntN(1e5)) * time.Second)
			v := random.NormFloat64() * 1e4
			want = append(want, series.Sample{UnixMilli: at.UnixMilli(), Value: v})
			number := strconv.FormatFloat(v, 'f', -1, 64)
			if separator == ";" {
				number = strings.Replace(number, ".", ",", 1)
			}
			lines = append(lines, at.Format(layout)+separator+number)
		}
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		text := strings.Join(lines, "\r\n")
		if got := mustRead(t, text, Options{}).Series[0].Samples; !slices.Equal(got, want) {
			t.Fatalf("%s\nwas read as %v", text, got)
		}
	}
}
