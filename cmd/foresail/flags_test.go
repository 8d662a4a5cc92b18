package main

import (
	"strings"
	"testing"
)

func TestAMistypedFlagIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		"replay - --capacity 3":              "did you mean --replica-capacity?",
		"replay - --retrain 1d":              "takes a time such as 90s",
		"backtest - --horizon 30m":           "takes a whole number, not \"30m\": how many steps",
		"replay - --replica-capacity plenty": "such as 250, 0.5 or 500m",
	} {
		if _, err := runWithStdin(t, importedCSV, strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestDaysKeepTheEndOfAFile(t *testing.T) {
	out, err := runWithStdin(t, "t,value\n2026-03-11,1\n2026-03-12,2\n2026-03-13,3\n", "import", "-", "--bucket", t.TempDir(), "--days", "2")
	if err != nil || !strings.Contains(out, "2026-03-12T00:00:00Z 2026-03-13T00:00:00Z") {
		t.Error(out, err)
	}
}
