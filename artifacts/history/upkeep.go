package history

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

// Compact merges the parts of each day into one. Damaged parts are left as they are.
func (s *Store) Compact(ctx context.Context, key workload.Key) error {
	_, err := s.Maintain(ctx, key, 0)
	return err
}

// Maintain compacts a workload's history, applies retention, and returns a
// fingerprint that changes whenever the history does.
//
// A day is deleted once it is not among the newest keepDays that have samples
// and was also stored more than keepDays ago. So neither a wrong clock nor the
// import of an old trace loses anything. Zero keeps all.
func (s *Store) Maintain(ctx context.Context, key workload.Key, keepDays int) (fingerprint string, err error) {
	days, err := s.list(ctx, key)
	if err != nil {
		return "", err
	}
	changed := false
	for i, parts := range days {
		switch {
		case keepDays > 0 && i < len(days)-keepDays && parts.storedBefore(time.Now().AddDate(0, 0, -keepDays)):
			err = s.delete(ctx, parts)
		case len(parts) > 1:
			err = s.merge(ctx, key, parts)
		default:
			continue
		}
		if changed = true; err != nil {
			return "", err
		}
	}
	if changed {
		days, err = s.list(ctx, key)
	}
	return days.fingerprint(), err
}

// Expire deletes all of a workload's history if nothing was stored in the last
// keepDays, and reports whether there is none now.
func (s *Store) Expire(ctx context.Context, key workload.Key, keepDays int) (bool, error) {
	days, err := s.list(ctx, key)
	all := slices.Concat(days...)
	if err != nil || !all.storedBefore(time.Now().AddDate(0, 0, -keepDays)) {
		return false, err
	}
	return true, s.delete(ctx, all)
}

// fingerprint leaves out the ranks, which can differ for the same content.
func (l listing) fingerprint() string {
	var checksums []byte
	for _, parts := range l {
		for _, p := range parts {
			checksums = append(checksums, p.checksum...)
		}
	}
	return bucket.Checksum(checksums)
}

func (d dayParts) storedBefore(t time.Time) bool {
	for _, p := range d {
		if !p.Modified.Before(t) {
			return false
		}
	}
	return true
}

func (s *Store) merge(ctx context.Context, key workload.Key, parts dayParts) error {
	content, err := s.readDay(ctx, parts, everySignal)
	if errors.Is(err, bucket.ErrNotFound) {
		return nil // another process is merging this day
	}
	if err != nil || len(content.sound) < 2 {
		return err
	}
	data, err := encode(content.samples)
	if errors.Is(err, ErrTooLarge) {
		return nil // it stays readable in parts
	}
	if err != nil {
		return err
	}
	top := content.sound.top()
	if err := s.putPart(ctx, key, parts.day(), rank{top.generation, top.level + 1}, data); err != nil {
		return err
	}
	return s.delete(ctx, content.sound)
}

func (s *Store) delete(ctx context.Context, parts dayParts) error {
	for _, p := range parts {
		if err := s.bucket.Delete(ctx, p.Key); err != nil {
			return err
		}
	}
	return nil
}
