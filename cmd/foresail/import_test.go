package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

const importedCSV = "time,requests,memory_mib\n2026-03-13 23:58,1,5\n2026-03-13 23:59,2,6\n2026-03-14 00:00,3,7\n2026-03-14 00:02,4,\n"

func runWithStdin(t *testing.T, stdin string, args ...string) (string, error) {
	var out bytes.Buffer
	root := newRootCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return strings.Join(strings.Fields(out.String()), " "), err
}

func modificationTimes(t *testing.T, dir string) map[string]time.Time {
	times := map[string]time.Time{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			times[path] = info.ModTime()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return times
}

func TestImportTwiceChangesNothing(t *testing.T) {
	dir := t.TempDir()
	args := []string{"import", "-", "--bucket", dir, "--workload", "prod/shop", "-o", "json"}
	out, err := runWithStdin(t, importedCSV, append(args, "--model", "linear")...)
	if err != nil || !strings.Contains(out, `"samples": 7, "new": 7`) {
		t.Fatal(out, err)
	}
	before := modificationTimes(t, dir)
	if out, err = runWithStdin(t, importedCSV, args...); err != nil || !strings.Contains(out, `"new": 0`) || !maps.Equal(before, modificationTimes(t, dir)) {
		t.Fatal(out, err)
	}
	m, err := workload.ReadManifest(t.Context(), bucket.NewDir(dir), workload.Key{Site: "default", Namespace: "prod", Name: "shop"})
	if err != nil || m.Load != series.Requests || !m.Memory || m.Model.Name != "linear" || time.Duration(m.Step) != time.Minute {
		t.Errorf("the manifest is %+v, %v", m, err)
	}
	// A stored workload is an input like any other, with its gap.
	out, err = runWithStdin(t, "", "import", "prod/shop", "--bucket", dir, "--workload", "copy")
	if err != nil || !strings.HasSuffix(out, "prod/copy [memory requests] 2026-03-13T23:58:00Z 2026-03-14T00:02:00Z 1m0s 7 7 0") {
		t.Error(out, err)
	}
}

func TestBadInputStoresNothing(t *testing.T) {
	dir, empty := t.TempDir(), filepath.Join(t.TempDir(), "empty.csv")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"empty.csv: is empty":           {empty},
		"absent.csv: no such file":      {"absent.csv"},
		`workload name "../up" must be`: {"--workload", "a/../up"},
		`unknown model "best"`:          {"--model", "best"},
		"need --prometheus":             {"--query", "up"},
	} {
		_, err := runWithStdin(t, importedCSV, append([]string{"import", "--bucket", dir, "-"}, args...)...)
		if err == nil || !strings.Contains(err.Error(), want) || len(modificationTimes(t, dir)) > 0 {
			t.Errorf("got %v, want %q and an empty bucket", err, want)
		}
	}
}

func TestInspectKeepsItsContract(t *testing.T) {
	out, err := runWithStdin(t, importedCSV, "inspect", "-", "-o", "json")
	want := `"name": "requests", "samples": 4, "start": "2026-03-13T23:58:00Z", "end": "2026-03-14T00:02:00Z", "stepSeconds": 60, "sum": 10,`
	if err != nil || !strings.Contains(out, want) {
		t.Error(out, err)
	}
	if out, err = runWithStdin(t, "t,a\x1b[2J\n2026-03-13,1\n", "inspect", "-"); err != nil || !strings.Contains(out, `a\x1b[2J`) {
		t.Errorf("%q, %v", out, err)
	}
}

func TestImportCorrectsSamplesButKeepsThemFromAnotherThing(t *testing.T) {
	args := []string{"import", "-", "--bucket", t.TempDir()}
	for _, c := range []struct{ values, flag, want string }{
		{"1,2", "-otable", "2 2 0"},
		{"1,3", "-otable", "2 0 1"},
		{"400,410", "-otable", "has a load of 2 on average at these times, and the input one of 405"},
		{"1,3", "-otable", "2 0 0"},
		{"400,410", "--replace", "2 0 2"},
	} {
		first, second, _ := strings.Cut(c.values, ",")
		out, err := runWithStdin(t, "t,value\n2026-03-13,"+first+"\n2026-03-14,"+second, append(args, c.flag)...)
		if !strings.Contains(fmt.Sprint(out, err), c.want) {
			t.Errorf("%v: got %q and %v", c, out, err)
		}
	}
}
