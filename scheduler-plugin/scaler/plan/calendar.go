package plan

import (
	"cmp"
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // zones must load in an image that has no zone files

	"github.com/robfig/cron/v3"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

// Calendar is a workload's scheduled events.
type Calendar []event

type event struct {
	name     string
	starts   cron.Schedule
	zone     *time.Location
	length   time.Duration
	replicas int
}

// NewCalendar reads events, which are in zone unless they name their own.
func NewCalendar(events []v1alpha1.Event, zone string) (Calendar, error) {
	calendar := make(Calendar, len(events))
	for i, e := range events {
		location, err := time.LoadLocation(cmp.Or(e.TimeZone, zone))
		if err != nil {
			return nil, fmt.Errorf("event %q: %w", e.Name, err)
		}
		starts, err := parseStarts(e, location)
		if err != nil {
			return nil, fmt.Errorf("event %q: %w", e.Name, err)
		}
		calendar[i] = event{e.Name, starts, location, e.Duration.Duration, int(e.Replicas)}
	}
	return calendar, nil
}

func parseStarts(e v1alpha1.Event, zone *time.Location) (cron.Schedule, error) {
	if e.At != "" {
		at, err := time.ParseInLocation("2006-01-02T15:04", e.At, zone)
		return once(at), err
	}
	starts, err := cron.ParseStandard(e.Schedule)
	if err == nil && starts.Next(time.Unix(0, 0)).IsZero() {
		err = errors.New("its schedule names a day that never comes")
	}
	return starts, err
}

// once is the schedule of an event that does not repeat.
type once time.Time

func (o once) Next(after time.Time) time.Time {
	if at := time.Time(o); at.After(after) {
		return at
	}
	return time.Time{}
}

// Floor returns the largest event that is on at now or starts within lead of it.
func (c Calendar) Floor(now time.Time, lead time.Duration) (name string, replicas int) {
	for _, e := range c {
		start := e.starts.Next(now.Add(-e.length).In(e.zone))
		if e.replicas > replicas && !start.IsZero() && !start.After(now.Add(lead)) {
			name, replicas = e.name, e.replicas
		}
	}
	return name, replicas
}
