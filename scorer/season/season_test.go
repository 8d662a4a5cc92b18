package season

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestClockAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		clock, at := NewClock(zone), time.Date(1969, 1, 1, 0, 0, 0, 0, time.UTC)
		for range 20000 {
			at = at.Add(time.Duration(random.IntN(300_000)-50_000) * time.Second)
			local := at.In(zone)
			hour, minute, second := local.Clock()
			want := time.Duration((local.Weekday()+6)%7)*Day + time.Duration(3600*hour+60*minute+second)*time.Second
			if got := clock.Wall(at); got != want {
				t.Fatalf("%s is %s into its week, want %s", local, got, want)
			}
		}
	}
}

func TestProfileGivesMeanAndDeviation(t *testing.T) {
	p := NewProfile(Day, Hour, Hour, math.Inf(1))
	for day, v := range []float64{2, 4, 4, 4, 5, 5, 7, 9} {
		p.Add(time.Duration(day%7)*Day+9*Hour, v)
	}
	if mean, deviation, known := p.At(9*Hour + 30*time.Minute); !known || math.Abs(mean-5) > 1e-5 || math.Abs(deviation-2) > 1e-5 {
		t.Errorf("got %v ± %v, want 5 ± 2", mean, deviation)
	}
	if _, _, known := p.At(10 * Hour); known {
		t.Error("an hour that was never seen is known")
	}
}

func TestDaysLooksBackAcrossTheWeeksEnd(t *testing.T) {
	week := NewDays(time.Minute)
	week.Set(6*Day+9*Hour, 60)
	week.Set(9*Hour, 10)
	tuesday := week.Before(Day + 9*Hour)
	if tuesday[0] != 10 || tuesday[1] != 60 || !math.IsNaN(float64(tuesday[2])) {
		t.Errorf("got %v, want Monday's 10, Sunday's 60, then nothing", tuesday)
	}
}
