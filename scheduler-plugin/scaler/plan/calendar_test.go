package plan

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

func calendar(t *testing.T, zone, schedule string, length time.Duration) Calendar {
	t.Helper()
	e := v1alpha1.Event{Name: "sale", Schedule: schedule, Duration: metav1.Duration{Duration: length}, Replicas: 12}
	if !strings.Contains(schedule, " ") {
		e.At, e.Schedule = schedule, ""
	}
	c, err := NewCalendar([]v1alpha1.Event{e}, zone)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func checkOn(t *testing.T, c Calendar, want map[string]bool) {
	t.Helper()
	for text, on := range want {
		at, err := time.Parse(time.RFC3339, text)
		if err != nil {
			t.Fatal(err)
		}
		if _, count := c.Floor(at, 0); (count > 0) != on {
			t.Errorf("at %s: got %d replicas, want the event on: %t", text, count, on)
		}
	}
}

func TestNineStaysNineAcrossAClockChange(t *testing.T) {
	checkOn(t, calendar(t, "Europe/Berlin", "0 9 * * *", time.Hour), map[string]bool{
		"2026-03-28T07:30:00Z": false, "2026-03-28T08:00:00Z": true,
		"2026-03-29T07:00:00Z": true, "2026-03-29T08:00:00Z": false,
	})
}

func TestAWeekdayWindowIsOffOnSaturday(t *testing.T) {
	checkOn(t, calendar(t, "", "0 9 * * MON-FRI", 9*time.Hour), map[string]bool{
		"2026-03-06T17:59:00Z": true, "2026-03-06T18:00:00Z": false,
		"2026-03-07T12:00:00Z": false, "2026-03-08T12:00:00Z": false, "2026-03-09T09:00:00Z": true,
	})
}

func TestASingleEventHappensOnce(t *testing.T) {
	checkOn(t, calendar(t, "America/New_York", "2026-11-27T22:00", 4*time.Hour), map[string]bool{
		"2026-11-28T02:59:00Z": false, "2026-11-28T06:59:00Z": true, "2026-11-28T07:00:00Z": false, "2027-11-28T04:00:00Z": false,
	})
}

func TestBadEventsAreNamed(t *testing.T) {
	for _, e := range []v1alpha1.Event{
		{Schedule: "0 25 * * *"}, {Schedule: "0 9 30 2 *"}, {At: "2026-13-01T00:00"}, {Schedule: "0 9 * * *", TimeZone: "Mars/Olympus"},
	} {
		e.Name = "sale"
		if _, err := NewCalendar([]v1alpha1.Event{e}, ""); err == nil || !strings.Contains(err.Error(), `"sale"`) {
			t.Errorf("%+v: got %v", e, err)
		}
	}
}
