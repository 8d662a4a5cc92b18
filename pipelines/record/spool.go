package record

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/codec"
)

const (
	// blockBytes is the least that a file takes of a disk.
	blockBytes = 4096
	// heldBytes bounds the segments kept in memory because the disk refused them.
	heldBytes = 16 << 20
)

// segment is what was recorded between two writes to the disk.
type segment struct {
	number int
	size   int64
	held   []byte // its content, if that is not on the disk
}

// spool is a queue of segments, within a bound. It is safe for one writer and one reader.
type spool struct {
	files    bucket.Bucket
	site     string
	maxBytes int64

	mutex                sync.Mutex
	segments             []segment // oldest first
	last                 int
	bytes, held, dropped int64
}

func openSpool(ctx context.Context, files bucket.Bucket, site string, maxBytes int64) (*spool, error) {
	s := &spool{files: files, site: site, maxBytes: maxBytes}
	objects, err := files.List(ctx, s.folder())
	for _, object := range objects {
		if number, err := strconv.Atoi(strings.TrimPrefix(object.Key, s.folder())); err == nil && number > s.last {
			s.segments, s.last = append(s.segments, segment{number: number, size: onDisk(object.Size)}), number
			s.bytes += onDisk(object.Size)
		}
	}
	return s, err
}

func onDisk(size int64) int64 { return (size + blockBytes - 1) / blockBytes * blockBytes }

func (s *spool) folder() string       { return s.site + "/segments/" }
func (s *spool) key(g segment) string { return fmt.Sprintf("%s%012d", s.folder(), g.number) }

// push queues a segment, in memory if the disk refuses it, and then returns the disk's error.
func (s *spool) push(ctx context.Context, all parcels) error {
	data, err := encodeSegment(all)
	if err != nil {
		return err
	}
	s.last++
	g := segment{number: s.last, size: onDisk(int64(len(data)))}
	if err = s.files.Put(ctx, s.key(g), data); err != nil {
		g.held = data
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.segments = append(s.segments, g)
	s.bytes += g.size
	s.held += int64(len(g.held))
	// The oldest go first: recent history says most about what comes next.
	for len(s.segments) > 1 && s.bytes > s.maxBytes {
		s.dropped += s.segments[0].size
		err = cmp.Or(err, s.removeAt(ctx, 0))
	}
	for s.held > heldBytes {
		oldest := slices.IndexFunc(s.segments, func(g segment) bool { return g.held != nil })
		s.dropped += s.segments[oldest].size
		err = cmp.Or(err, s.removeAt(ctx, oldest))
	}
	return err
}

func (s *spool) removeAt(ctx context.Context, i int) error {
	g := s.segments[i]
	if i == 0 {
		s.segments[0], s.segments = segment{}, s.segments[1:]
	} else {
		s.segments = slices.Delete(s.segments, i, i+1)
	}
	s.bytes -= g.size
	s.held -= int64(len(g.held))
	if g.held != nil {
		return nil
	}
	return s.files.Delete(ctx, s.key(g))
}

// removeThrough deletes the segments up to and including last.
func (s *spool) removeThrough(ctx context.Context, last int) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.segments) > 0 && s.segments[0].number <= last {
		err = cmp.Or(err, s.removeAt(ctx, 0))
	}
	return err
}

func (s *spool) waiting() []segment {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.segments)
}

func (s *spool) sizes() (bytes, dropped int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.bytes, s.dropped
}

// read returns a segment's parcels, which are none if it was dropped meanwhile.
func (s *spool) read(ctx context.Context, g segment) (parcels, error) {
	data := g.held
	if data == nil {
		var err error
		if data, err = s.files.Get(ctx, s.key(g)); errors.Is(err, bucket.ErrNotFound) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	all, err := decodeSegment(s.site, data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w: %w", s.key(g), bucket.ErrDamaged, err)
	}
	return all, nil
}

func encodeSegment(all parcels) (data []byte, err error) {
	byName := make(map[string]codec.Raw, len(all))
	for key, p := range all {
		if byName[key.String()], err = p.encode(); err != nil {
			return nil, err
		}
	}
	if data, err = codec.MarshalVersion(formatVersion, byName); err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(data)
	err = cmp.Or(err, writer.Close())
	return packed.Bytes(), err
}

func decodeSegment(site string, packed []byte) (parcels, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, bucket.MaxObjectBytes))
	if err != nil {
		return nil, err
	}
	var byName map[string]codec.Raw
	if err := codec.UnmarshalVersion(data, formatVersion, &byName); err != nil {
		return nil, err
	}
	all := make(parcels, len(byName))
	for name, raw := range byName {
		key, err := workload.ParseKey(site, name)
		if err != nil {
			return nil, err
		}
		if all[key], err = decodeParcel(raw); err != nil {
			return nil, err
		}
	}
	return all, nil
}
