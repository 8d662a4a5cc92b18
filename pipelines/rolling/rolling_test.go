package rolling

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/trainer"
)

func hours(n int) series.Frame {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i % 24)
	}
	return series.Series{Grid: series.Grid{Start: time.Unix(0, 0).UTC(), Step: time.Hour}, Values: values}.Frame(series.Load)
}

func TestTaperedScheduleIsShortAndIgnoresWhereTheHistoryEnds(t *testing.T) {
	plan := DefaultPlan()
	year, month := plan.Schedule(hours(365*24), 100), plan.Schedule(hours(30*24), 100)
	if year[1] != 124 || year[8]-year[7] != 48 || len(year) > 50 {
		t.Errorf("a year's schedule is %v", year)
	}
	if !slices.Equal(month, year[:len(month)]) {
		t.Errorf("a month's schedule %v does not begin the year's", month)
	}
	plan.Taper = false
	if got := plan.Schedule(hours(340), 100); len(got) != 10 || got[9] != 316 {
		t.Errorf("a daily schedule is %v", got)
	}
	plan.Every = 0
	if got := plan.Schedule(hours(340), 100); !slices.Equal(got, []int{100}) {
		t.Errorf("one training is %v", got)
	}
}

func TestEachTrainingEndsAtItsOwnStepAndAGapKeepsTheModel(t *testing.T) {
	history := hours(700)
	for i := 300; i < 500; i++ {
		history.Columns[0][i] = series.Missing()
	}
	plan := Plan{Options: trainer.Options{Model: "naive"}, History: 150 * time.Hour}
	trainings := plan.Start(t.Context(), history, []int{200, 510, 690})
	defer trainings.Close()
	for _, through := range []int{199, -1, 689} {
		trained, err := trainings.Next(0)
		switch {
		case err != nil:
			t.Fatal(err)
		case (trained == nil) != (through < 0):
			t.Fatalf("the training through step %d gave %v", through, trained)
		case trained != nil && !trained.Through().Equal(history.Time(through)):
			t.Errorf("trained through %s, want step %d", trained.Through(), through)
		}
	}
}

func TestCancelledTrainingGivesNoModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	trainings := Plan{Options: trainer.Options{Model: "naive"}}.Start(ctx, hours(300), []int{200, 250})
	defer trainings.Close()
	if _, err := trainings.Next(0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPeersAreCutAtTheTraining(t *testing.T) {
	early, late := hours(100), hours(100).Slice(60, 100)
	known := before([]series.Frame{early, late}, early.Time(49).Add(59*time.Minute))
	if len(known) != 1 || known[0].Len() != 50 {
		t.Errorf("known: %v", known)
	}
}
