//go:build e2e

package replay

import (
	_ "embed"
	"encoding/json"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/foresail-dev/foresail/test/harness"
)

//go:embed testdata/visit.js
var visitJS string

// visit is what testdata/visit.js saw.
type visit struct {
	Errors      []string
	Headlines   []string
	Charts      []string // the titles of those with something drawn
	DrawnAtLoad int
	MostPoints  int
	Zoomed      bool // every button narrowed all the charts of its group alike, and the first undid that
	Toggled     bool // a click on a hidden line's name showed it
	Overflows   bool
	Images      int
}

var findings = regexp.MustCompile(`data-visit="([^"]*)"`)

// browse opens a report in Chromium, in a window of that width, and uses every control.
func browse(t *testing.T, path, width string) (v visit) {
	t.Helper()
	page, err := os.ReadFile(path)
	harness.Check(t, err)
	watched := strings.Replace(string(page), "</head>", "<script>"+visitJS+"</script></head>", 1)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=" + width + ",900", "--virtual-time-budget=60000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	found := findings.FindStringSubmatch(harness.Run(t, "chromium", append(args, "file://"+harness.WriteFile(t, "page.html", watched))...))
	if found == nil {
		t.Fatal("the page never finished")
	}
	harness.Check(t, json.Unmarshal([]byte(html.UnescapeString(found[1])), &v))
	if len(v.Errors) > 0 || !v.Zoomed || v.Overflows || v.Images > 0 {
		t.Errorf("the page misbehaves: %+v", v)
	}
	return v
}

func TestDemoReportInABrowser(t *testing.T) {
	dir := t.TempDir()
	printed := harness.Foresail(t, "demo", "--out", dir)
	v := browse(t, filepath.Join(dir, "report.html"), "1200")
	want := []string{"Load and forecast", "Ready replicas", "Unserved load", "Memory and limits", "Cost against shortfall", "Memory against kills"}
	if !slices.Equal(v.Charts, want) || !v.Toggled || len(v.Headlines) != 2 || !strings.HasPrefix(printed, v.Headlines[0]) {
		t.Errorf("saw %+v beside\n%s", v, printed)
	}
	if again := harness.Foresail(t, "replay", "shop", "--bucket", filepath.Join(dir, "bucket"), "--model", "linear"); !strings.Contains(again, "9,072 samples") {
		t.Errorf("replaying the demo's bucket gave\n%s", again)
	}
}

func TestNinetyDaysOfMinutesAreDrawnWhole(t *testing.T) {
	page := filepath.Join(t.TempDir(), "report.html")
	harness.Foresail(t, "replay", trace(t, "long.csv", 91), "--train-fraction", "0.01", "--model", "linear", "--compare=false", "--report", page)
	if v := browse(t, page, "1200"); v.MostPoints < 90*24*60 {
		t.Errorf("saw %+v", v)
	}
}

func TestAFleetOnAPhoneDrawsEachWorkloadWhenItIsOpened(t *testing.T) {
	const name = `<img src=x onerror=alert(1)>`
	page := filepath.Join(t.TempDir(), "report.html")
	harness.Foresail(t, "replay", trace(t, "web.csv", 2), trace(t, name+".csv", 2), "--model", "linear", "--report", page)
	if v := browse(t, page, "500"); v.DrawnAtLoad != 1 || len(v.Charts) != 1+2*6 {
		t.Errorf("saw %+v", v)
	}
}

func TestBacktestReportInABrowser(t *testing.T) {
	page := filepath.Join(t.TempDir(), "report.html")
	harness.Foresail(t, "backtest", trace(t, "web.csv", 3), "--model", "naive,seasonal,linear", "--report", page)
	if v := browse(t, page, "1200"); !slices.Equal(v.Charts, []string{"Error by steps ahead", "One step ahead"}) {
		t.Errorf("saw %+v", v)
	}
}
