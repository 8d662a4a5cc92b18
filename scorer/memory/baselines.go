package memory

import (
	"cmp"
	"errors"
	"flag"
	"math"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/scorer/series"
)

// krr is Robusta KRR's simple strategy: the peak of 14 days, with a margin.
type krr struct {
	margin float64

	Peaks []hourPeak // falling, so the first is the window's peak
}

type hourPeak struct {
	_     struct{} `cbor:",toarray"`
	Hour  int64
	Bytes float64
}

const (
	krrHours = 14 * 24
	krrFloor = 100 * mebibyte
)

func newKRR(Config) rule { return &krr{margin: 1.15} }

func (k *krr) declare(set *flag.FlagSet) {
	set.Float64Var(&k.margin, "margin", k.margin, "factor on the peak of 14 days")
}

func (k *krr) check() error {
	err := within("margin", k.margin, 0.1, 100)
	for _, peak := range k.Peaks {
		err = cmp.Or(err, checkSizes(peak.Bytes))
	}
	return err
}

func (k *krr) decide(now Observation, need float64) Decision {
	hour := periodOf(now.Time, time.Hour)
	for len(k.Peaks) > 0 && k.Peaks[len(k.Peaks)-1].Bytes <= need {
		k.Peaks = k.Peaks[:len(k.Peaks)-1]
	}
	if len(k.Peaks) == 0 || k.Peaks[len(k.Peaks)-1].Hour < hour {
		k.Peaks = append(k.Peaks, hourPeak{Hour: hour, Bytes: need})
	}
	for k.Peaks[0].Hour < hour-krrHours {
		k.Peaks = k.Peaks[1:]
	}
	limit := max(krrFloor, k.margin*k.Peaks[0].Bytes)
	return Decision{limit, limit, ReasonUsage}
}

// showar is the vertical scaler of SHOWAR (Baarzi and Kesidis, SoCC 2021): the
// mean and three deviations of a window, applied when that has moved by 15%.
type showar struct {
	window time.Duration
	sigmas float64

	Parts []moments // the window, oldest first
	Limit float64
}

type moments struct {
	_                   struct{} `cbor:",toarray"`
	Part                int64
	Count, Sum, Squares float64
}

const (
	showarParts  = 24
	showarChange = 0.15
)

func newSHOWAR(Config) rule { return &showar{window: day, sigmas: 3} }

func (s *showar) declare(set *flag.FlagSet) {
	set.DurationVar(&s.window, "window", s.window, "how much recent usage counts")
	set.Float64Var(&s.sigmas, "sigmas", s.sigmas, "standard deviations above the mean")
}

func (s *showar) check() error {
	err := cmp.Or(within("window, in seconds,", s.window.Seconds(), 1, (90*day).Seconds()),
		within("sigmas", s.sigmas, 0, 100), checkSizes(s.Limit))
	for _, m := range s.Parts {
		err = cmp.Or(err, within("a count", m.Count, 1, math.MaxUint32), checkSizes(m.Sum/m.Count, math.Sqrt(m.Squares/m.Count)))
	}
	return err
}

func (s *showar) decide(now Observation, need float64) Decision {
	part := periodOf(now.Time, s.window/showarParts)
	if len(s.Parts) == 0 || s.Parts[len(s.Parts)-1].Part != part {
		s.Parts = slices.DeleteFunc(s.Parts, func(m moments) bool { return m.Part < part-showarParts })
		s.Parts = append(s.Parts, moments{Part: part})
	}
	s.Parts[len(s.Parts)-1].add(moments{Count: 1, Sum: need, Squares: need * need})
	var all moments
	for _, m := range s.Parts {
		all.add(m)
	}
	mean := all.Sum / all.Count
	wish := max(mebibyte, mean+s.sigmas*math.Sqrt(max(0, all.Squares/all.Count-mean*mean)))
	if math.Abs(wish-s.Limit) > showarChange*s.Limit {
		s.Limit = wish
	}
	return Decision{s.Limit, s.Limit, ReasonUsage}
}

func (m *moments) add(other moments) {
	m.Count += other.Count
	m.Sum += other.Sum
	m.Squares += other.Squares
}

// static keeps the limit in force. Where there is none it does what a person
// would, once: the peak so far, with a margin.
type static struct {
	margin float64

	Peak float64
}

func newStatic(Config) rule { return &static{margin: 1.15} }

func (s *static) declare(set *flag.FlagSet) {
	set.Float64Var(&s.margin, "margin", s.margin, "factor on the peak, where no limit is in force")
}

func (s *static) check() error {
	return cmp.Or(within("margin", s.margin, 0.1, 100), checkSizes(s.Peak))
}

func (s *static) decide(now Observation, need float64) Decision {
	s.Peak = max(s.Peak, need)
	limit := cmp.Or(now.Limit, max(mebibyte, s.margin*s.Peak))
	return Decision{limit, limit, ReasonUsage}
}

// oracle sets exactly what the next sample needs.
type oracle struct {
	future series.Series
}

func newOracle(config Config) rule { return &oracle{config.future} }

func (o *oracle) declare(*flag.FlagSet) {}

func (o *oracle) check() error {
	if o.future.Values == nil {
		return errors.New("it sees the future, so it exists in replay only")
	}
	return nil
}

func (o *oracle) decide(now Observation, need float64) Decision {
	later := o.future.Values[o.future.Index(now.Time)+1:]
	if next := slices.IndexFunc(later, series.Present); next >= 0 {
		need = later[next]
	}
	return Decision{max(1, need), max(1, need), ReasonForecast}
}

// periodOf numbers the periods of the given length, from the Unix epoch.
func periodOf(t time.Time, length time.Duration) int64 {
	return floorDiv(t.UnixMilli(), length.Milliseconds())
}

func floorDiv(a, b int64) int64 {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}
