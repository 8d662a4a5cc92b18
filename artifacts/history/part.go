package history

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	area           = "history"
	checksumDigits = 32
)

var partPattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)_(\d{8})_(\d{4})_([0-9a-f]{32})\.arrow$`)

// day counts UTC days from 1970.
type day int

func (d day) start() time.Time { return time.UnixMilli(int64(d) * milliPerDay).UTC() }

// rank orders the parts of a day: where two have a sample for one time, the higher wins.
//
// A write takes the next generation. A merge keeps the highest generation among
// its inputs and takes the next level, so it outranks all that it replaces, and
// no write that began after them.
type rank struct{ generation, level int }

// part is one immutable object.
type part struct {
	bucket.Object
	rank
	day      day
	checksum string
}

func parsePart(folder string, object bucket.Object) (part, bool) {
	fields := partPattern.FindStringSubmatch(strings.TrimPrefix(object.Key, folder))
	if fields == nil {
		return part{}, false
	}
	date, err := time.Parse(time.DateOnly, fields[1])
	generation, _ := strconv.Atoi(fields[2])
	level, _ := strconv.Atoi(fields[3])
	return part{object, rank{generation, level}, day(date.UnixMilli() / milliPerDay), fields[4]}, err == nil
}

// dayParts is the parts of one day, lowest rank first.
type dayParts []part

func (d dayParts) day() day { return d[0].day }

// top returns the highest rank, which is zero for a day with no parts.
func (d dayParts) top() rank {
	if len(d) == 0 {
		return rank{}
	}
	return d[len(d)-1].rank
}

// listing is a workload's days, oldest first.
type listing []dayParts

func (l listing) find(d day) dayParts {
	if i, found := slices.BinarySearchFunc(l, d, func(p dayParts, d day) int { return int(p.day() - d) }); found {
		return l[i]
	}
	return nil
}

func (s *Store) list(ctx context.Context, key workload.Key) (listing, error) {
	if err := key.Validate(); err != nil {
		return nil, err
	}
	folder := key.Folder(area)
	objects, err := s.bucket.List(ctx, folder)
	var days listing
	for _, object := range objects {
		p, isPart := parsePart(folder, object)
		switch last := len(days) - 1; {
		case !isPart:
		case last >= 0 && days[last].day() == p.day:
			days[last] = append(days[last], p)
		default:
			days = append(days, dayParts{p})
		}
	}
	return days, err
}

func (s *Store) putPart(ctx context.Context, key workload.Key, d day, r rank, data []byte) error {
	name := fmt.Sprintf("%s_%08d_%04d_%s.arrow", d.start().Format(time.DateOnly), r.generation, r.level, bucket.Checksum(data)[:checksumDigits])
	return s.bucket.Put(ctx, key.Folder(area)+name, data)
}

func (s *Store) getPart(ctx context.Context, p part, wanted func(series.Signal) bool) (Samples, error) {
	data, err := s.bucket.Get(ctx, p.Key)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(bucket.Checksum(data), p.checksum) {
		return nil, fmt.Errorf("%s: %w: its checksum does not match its name", p.Key, bucket.ErrDamaged)
	}
	samples, err := decode(data, wanted)
	if err == nil && !samples.within(p.day) {
		err = fmt.Errorf("%w: it has samples of another day", bucket.ErrDamaged)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Key, err)
	}
	return samples, nil
}
