package plan

import (
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scorer/series"
)

func TestComparison(t *testing.T) {
	var l Ledger
	l.Add(monday, time.Hour, 100, 10, Sizing{Asked: 12, Ready: 12, Memory: gibibyte}, Sizing{Asked: 8, Ready: 6, Memory: 4 * gibibyte})
	l.Add(monday, time.Hour, 100, 10, Sizing{Asked: 12, Ready: 9, Kills: 1}, Sizing{Asked: 20, Ready: 20})
	l.Add(monday, time.Hour, series.Missing(), 10, Sizing{Asked: 1}, Sizing{Asked: 2})
	got := l.Comparison()
	foresail := v1alpha1.Outcome{ReplicaHours: 25, ShortfallPercent: 5, MemoryGiBHours: 1, Kills: 1}
	actual := v1alpha1.Outcome{ReplicaHours: 30, ShortfallPercent: 20, MemoryGiBHours: 4}
	if got.Foresail != foresail || got.Actual != actual {
		t.Errorf("got %+v", got)
	}
}

func TestThePeakAndTheComparisonRoll(t *testing.T) {
	var l Ledger
	for hour := range 10 * 24 {
		count := 1
		if hour == 0 {
			count = 50
		}
		l.Add(monday.Add(time.Duration(hour+1)*time.Hour), time.Hour, 0, 0, Sizing{}, Sizing{Asked: count})
		if remembered := l.Peak() == 50; remembered != (hour <= 24) {
			t.Fatalf("hour %d: got a peak of %d", hour, l.Peak())
		}
	}
	if got := l.Comparison(); got.Actual.ReplicaHours != 7*24 || !got.Since.Time.Equal(monday.Add(3*day)) {
		t.Errorf("got %+v, want the last 7 days", got)
	}
}
