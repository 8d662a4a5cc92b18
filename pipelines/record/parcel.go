package record

import (
	"errors"
	"fmt"
	"slices"

	"github.com/foresail-dev/foresail/artifacts/history"
	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	formatVersion = 1
	// messageSamples keeps a message, at 18 bytes a sample, within NATS's 1 MiB.
	messageSamples = 40_000
)

// parcel is what there is to deliver for one workload.
type parcel struct {
	manifest *workload.Manifest // nil leaves the stored one
	samples  history.Samples
}

// parcels is what there is to deliver, by workload.
type parcels map[workload.Key]parcel

// add puts later after what the workload's parcel holds.
func (all parcels) add(key workload.Key, later parcel) {
	p := all[key]
	if p.samples == nil {
		p.samples = history.Samples{}
	}
	if later.manifest != nil {
		p.manifest = later.manifest
	}
	p.samples.Extend(later.samples)
	all[key] = p
}

// split returns parcels that each fit in a message. The manifest comes last, as
// it is what shows the trainer a workload.
func (p parcel) split() []parcel {
	pieces, room := []parcel{{samples: history.Samples{}}}, messageSamples
	for _, signal := range p.samples.Signals() {
		for chunk := range slices.Chunk(p.samples[signal], messageSamples) {
			if len(chunk) > room {
				pieces, room = append(pieces, parcel{samples: history.Samples{}}), messageSamples
			}
			pieces[len(pieces)-1].samples[signal] = chunk
			room -= len(chunk)
		}
	}
	pieces[len(pieces)-1].manifest = p.manifest
	return pieces
}

// wireParcel is a parcel on the bus and in the spool.
type wireParcel struct {
	Manifest []byte
	Signals  map[series.Signal]wireColumn
}

type wireColumn struct {
	Times  []int64
	Values []float64
}

func (p parcel) encode() (data []byte, err error) {
	wire := wireParcel{Signals: make(map[series.Signal]wireColumn, len(p.samples))}
	if p.manifest != nil {
		if wire.Manifest, err = p.manifest.Encode(); err != nil {
			return nil, err
		}
	}
	for signal, samples := range p.samples {
		column := wireColumn{make([]int64, len(samples)), make([]float64, len(samples))}
		for i, sample := range samples {
			column.Times[i], column.Values[i] = sample.UnixMilli, sample.Value
		}
		wire.Signals[signal] = column
	}
	return codec.MarshalVersion(formatVersion, wire)
}

func decodeParcel(data []byte) (parcel, error) {
	var wire wireParcel
	if err := codec.UnmarshalVersion(data, formatVersion, &wire); err != nil {
		return parcel{}, err
	}
	p := parcel{samples: make(history.Samples, len(wire.Signals))}
	if wire.Manifest != nil {
		manifest, err := workload.DecodeManifest(wire.Manifest)
		if err != nil {
			return parcel{}, fmt.Errorf("its manifest: %w", err)
		}
		p.manifest = &manifest
	}
	for signal, column := range wire.Signals {
		if len(column.Times) != len(column.Values) {
			return parcel{}, errors.New("its times and values differ in number")
		}
		samples := make([]series.Sample, len(column.Times))
		for i, t := range column.Times {
			samples[i] = series.Sample{UnixMilli: t, Value: column.Values[i]}
		}
		p.samples[signal] = samples
	}
	return p, p.samples.Validate()
}
