package workload

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/foresail-dev/foresail/artifacts/bucket"
	"github.com/foresail-dev/foresail/artifacts/internal/document"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/scorer/settings"
)

const (
	manifestArea = "workloads"
	manifestFile = "manifest.json"
)

// Manifest says what to train for a workload, so that the trainer needs no
// cluster. Whatever it says, CPU and memory in the history get a cheap forecast
// for the scheduler.
type Manifest struct {
	Step    Duration        `json:"step"`
	Horizon int             `json:"horizon,omitempty"` // steps ahead; zero takes the trainer's default
	Zone    string          `json:"zone,omitempty"`    // an IANA name; empty is UTC
	Load    series.Signal   `json:"load,omitempty"`    // the signal that Model forecasts; empty for none
	Inputs  []series.Signal `json:"inputs,omitempty"`  // further signals for a model that can use them
	Model   Choice          `json:"model,omitzero"`
	Policy  Policy          `json:"policy,omitzero"`
	Memory  bool            `json:"memory,omitempty"`  // its memory is sized, so it feeds the namespace's model
	Retired bool            `json:"retired,omitempty"` // the workload is gone: keep its history, train nothing
}

// Choice is a model or a policy, by name. The empty name is the default one.
type Choice struct {
	Name     string        `json:"name,omitempty"`
	Settings settings.Text `json:"settings,omitempty"`
}

// Policy is the replica policy, and what the simulator needs to train one that is learned.
type Policy struct {
	Choice
	Capacity     float64  `json:"replicaCapacity,omitempty"`
	Startup      Duration `json:"startup,omitempty"`
	Min          int      `json:"minReplicas,omitempty"`
	Max          int      `json:"maxReplicas,omitempty"`
	ServiceLevel float64  `json:"serviceLevel,omitempty"`
}

// Duration is stored as text, such as "1m0s".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// Validate reports what no trainer could work with.
func (m Manifest) Validate() error {
	if time.Duration(m.Step) < time.Millisecond {
		return fmt.Errorf("a step of %s is too short", time.Duration(m.Step))
	}
	if m.Horizon < 0 {
		return fmt.Errorf("a horizon of %d steps is negative", m.Horizon)
	}
	if _, err := time.LoadLocation(m.Zone); err != nil {
		return err
	}
	for _, signal := range m.Inputs {
		if err := ValidateSignal(signal); err != nil {
			return err
		}
	}
	if m.Load == "" {
		return nil
	}
	return ValidateSignal(m.Load)
}

// Encode returns the stored form of a valid manifest.
func (m Manifest) Encode() ([]byte, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return document.Encode(m)
}

// DecodeManifest reads what Encode wrote.
func DecodeManifest(data []byte) (Manifest, error) {
	var stored struct {
		Format int
		Manifest
	}
	if err := document.Decode(data, &stored); err != nil {
		return Manifest{}, err
	}
	// No checksum covers a manifest, and a field with a damaged name must not pass for an absent one.
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := cmp.Or(strict.Decode(&stored), stored.Validate()); err != nil {
		return Manifest{}, fmt.Errorf("%w: %w", bucket.ErrDamaged, err)
	}
	return stored.Manifest, nil
}

// WriteManifest stores a workload's manifest, unless it is already so. Write
// the first history before it: the manifest is what makes a workload visible.
func WriteManifest(ctx context.Context, b bucket.Bucket, key Key, m Manifest) error {
	if err := key.Validate(); err != nil {
		return err
	}
	data, err := m.Encode()
	if err != nil {
		return fmt.Errorf("manifest of %s: %w", key, err)
	}
	path := key.Folder(manifestArea) + manifestFile
	stored, err := b.Get(ctx, path)
	if bytes.Equal(stored, data) || err != nil && !errors.Is(err, bucket.ErrNotFound) {
		return err
	}
	if _, err := DecodeManifest(stored); errors.Is(err, bucket.ErrUnknownFormat) {
		return fmt.Errorf("%s: %w", path, err)
	}
	return b.Put(ctx, path, data)
}

// ReadManifest returns a workload's manifest, or bucket.ErrNotFound.
func ReadManifest(ctx context.Context, b bucket.Bucket, key Key) (Manifest, error) {
	if err := key.Validate(); err != nil {
		return Manifest{}, err
	}
	path := key.Folder(manifestArea) + manifestFile
	data, err := b.Get(ctx, path)
	if err != nil {
		return Manifest{}, err
	}
	m, err := DecodeManifest(data)
	if err != nil {
		return Manifest{}, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// DeleteManifest makes a workload unknown.
func DeleteManifest(ctx context.Context, b bucket.Bucket, key Key) error {
	return b.Delete(ctx, key.Folder(manifestArea)+manifestFile)
}

// List returns the workloads of a site that have a manifest, by namespace and name.
func List(ctx context.Context, b bucket.Bucket, site string) ([]Key, error) {
	if err := ValidateLabel("site", site); err != nil {
		return nil, err
	}
	folder := site + "/" + manifestArea + "/"
	objects, err := b.List(ctx, folder)
	var keys []Key
	for _, object := range objects {
		text, isManifest := strings.CutSuffix(strings.TrimPrefix(object.Key, folder), "/"+manifestFile)
		if key, err := ParseKey(site, text); isManifest && err == nil && key.String() == text {
			keys = append(keys, key)
		}
	}
	return keys, err
}
