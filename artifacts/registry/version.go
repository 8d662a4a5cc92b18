package registry

import (
	"cmp"
	"fmt"
	"regexp"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/internal/document"
)

const (
	idDigits   = 12
	maxOrdinal = 99_999_999
	nameTime   = "20060102T150405Z"
)

var checksumPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Version describes one immutable model.
type Version struct {
	Ref
	// Sequence orders a slot's versions. A trainer takes it before it reads the
	// history, so a slow one cannot pass for newer. Overlapping runs may share one.
	Sequence int       `json:"sequence"`
	SHA256   string    `json:"sha256"`
	Size     int       `json:"size"`
	Model    string    `json:"model"`
	Recipe   string    `json:"recipe,omitempty"` // a digest of the settings it was trained with
	Through  time.Time `json:"through"`          // the last sample that it saw
	Created  time.Time `json:"created"`          // for people: nothing is ordered by it
	Samples  int       `json:"samples"`
	// Scores is how it did on held-out data, by the name of the measure.
	Scores   map[string]float64 `json:"scores,omitempty"`
	Promoted bool               `json:"promoted"`
	Reason   string             `json:"reason,omitempty"` // why it was or was not promoted
}

// ID names the version within its slot, as in "7-3f9a1c0b22de".
func (v Version) ID() string { return fmt.Sprintf("%d-%.*s", v.Sequence, idDigits, v.SHA256) }

// name sorts as versions do. Of those with one sequence, the one that saw later samples is the newer.
func (v Version) name() string {
	return fmt.Sprintf("%08d_%s_%.*s", v.Sequence, v.Through.UTC().Format(nameTime), idDigits, v.SHA256)
}

// newerThan also knows a run that overlapped with other's: it can take its
// sequence first and yet read the history last.
func (v Version) newerThan(other Version) bool {
	overlapped := v.Sequence+1 == other.Sequence && v.Recipe == other.Recipe
	return v.name() > other.name() || overlapped && v.Through.After(other.Through)
}

// Verify reports whether payload is this version's.
func (v Version) Verify(payload []byte) error {
	if len(payload) != v.Size || bucket.Checksum(payload) != v.SHA256 {
		return fmt.Errorf("version %s of %s is %w: its checksum does not match", v.ID(), v.Ref, bucket.ErrDamaged)
	}
	return nil
}

func (v Version) validate() error {
	if v.Sequence < 1 || v.Sequence > maxOrdinal || v.Size < 0 || v.Size > bucket.MaxObjectBytes || !checksumPattern.MatchString(v.SHA256) {
		return fmt.Errorf("%w: the sequence, size or checksum is out of range", bucket.ErrDamaged)
	}
	if err := v.Validate(); err != nil {
		return fmt.Errorf("%w: %w", bucket.ErrDamaged, err)
	}
	return nil
}

// Pointer is a decision that a version is live. Of a slot's pointers the last by Name holds.
type Pointer struct {
	Version
	// Epoch counts pins and unpins. Trainers never raise it, so a person's
	// decision outranks that of any run that was under way.
	Epoch  int  `json:"epoch"`
	Pinned bool `json:"pinned"`
}

// Name identifies the decision within its slot, and sorts as decisions do.
func (p Pointer) Name() string { return fmt.Sprintf("%08d_%s", p.Epoch, p.name()) }

// Encode returns the stored form.
func (p Pointer) Encode() ([]byte, error) { return document.Encode(p) }

// DecodePointer reads what Encode wrote.
func DecodePointer(data []byte) (Pointer, error) {
	var p Pointer
	err := document.Decode(data, &p)
	if err == nil && (p.Epoch < 0 || p.Epoch > maxOrdinal) {
		err = fmt.Errorf("%w: the epoch is out of range", bucket.ErrDamaged)
	}
	if err = cmp.Or(err, p.validate()); err != nil {
		return Pointer{}, err
	}
	return p, nil
}
