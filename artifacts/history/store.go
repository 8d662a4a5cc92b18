// Package history keeps workloads' samples in the bucket, as compressed Arrow
// files by site, workload and UTC day.
//
// Objects are immutable and named by their content, and a reader merges all
// those of a day. So writers need no lock, and one that is killed leaves at
// most a sample stored twice. docs/formats.md specifies the layout.
package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
)

const (
	// crowded is how many parts a day may have before the next writer merges them.
	crowded = 32
	// correctionLead is how many generations a write that changes stored values
	// skips. Else a merge of the old values with a concurrent append could outrank it.
	correctionLead = 100
)

// Store is the history in one bucket. It is safe for concurrent use.
type Store struct{ bucket bucket.Bucket }

// New returns the history in b.
func New(b bucket.Bucket) *Store { return &Store{b} }

// Write stores the samples that are new or have another value, leaves each day
// that it changed as one object, and returns how many samples it stored.
// Writing the same again changes nothing. Samples may be in any order; missing
// values are left out, and erase nothing.
func (s *Store) Write(ctx context.Context, key workload.Key, samples Samples) (int, error) {
	if err := samples.Validate(); err != nil {
		return 0, err
	}
	days, written := samples.byDay(), 0
	var stored listing
	var changes map[day]Samples
	lead := 1
	err := s.withListing(ctx, key, func(l listing) error {
		stored, changes, written = l, map[day]Samples{}, 0
		for d, samples := range days {
			old, err := s.readDay(ctx, l.find(d), everySignal)
			if err != nil {
				return err
			}
			changed, corrects := samples.without(old.samples)
			if len(changed) > 0 {
				changes[d] = changed
				written += changed.Count()
			}
			if corrects {
				lead = correctionLead
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return written, s.add(ctx, key, stored, changes, lead, 1)
}

// Append stores samples without reading what is there, which suits a recorder.
func (s *Store) Append(ctx context.Context, key workload.Key, samples Samples) error {
	if err := samples.Validate(); err != nil {
		return err
	}
	stored, err := s.list(ctx, key)
	if err != nil {
		return err
	}
	return s.add(ctx, key, stored, samples.byDay(), 1, crowded)
}

// add writes one part for each day, lead generations above what is stored, and
// compacts if a day then has more than mostParts.
func (s *Store) add(ctx context.Context, key workload.Key, stored listing, days map[day]Samples, lead, mostParts int) error {
	// All are encoded first, so that input that is refused stores nothing.
	files := make(map[day][]byte, len(days))
	for d, samples := range days {
		var err error
		if files[d], err = encode(samples); err != nil {
			return fmt.Errorf("history of %s: %w", key, err)
		}
	}
	merge := false
	for _, d := range slices.Sorted(maps.Keys(files)) {
		parts := stored.find(d)
		if err := s.putPart(ctx, key, d, rank{generation: parts.top().generation + lead}, files[d]); err != nil {
			return err
		}
		merge = merge || len(parts) >= mostParts
	}
	if !merge {
		return nil
	}
	return s.Compact(ctx, key)
}

// withListing calls use with a current listing, and again with a newer one
// whenever a listed part has been merged away meanwhile.
func (s *Store) withListing(ctx context.Context, key workload.Key, use func(listing) error) (err error) {
	const attempts = 50
	for range attempts {
		var days listing
		if days, err = s.list(ctx, key); err != nil {
			return err
		}
		if err = use(days); !errors.Is(err, bucket.ErrNotFound) {
			break
		}
	}
	return err
}
