package forecast

import (
	"errors"
	"fmt"
	"time"

	"github.com/foresail-dev/foresail/scorer/codec"
	"github.com/foresail-dev/foresail/scorer/model"
	"github.com/foresail-dev/foresail/scorer/series"
)

const (
	formatVersion = 1
	// MaxHorizon is the most steps that a model can look ahead.
	MaxHorizon = 1440
	// MinStep is the shortest step that a model can have.
	MinStep = time.Second
)

// Trained is what training publishes: all that is needed to go on forecasting
// from the last training sample. It is immutable.
type Trained struct {
	Model       model.Any
	Horizon     int
	Zone        Zone
	Tail        series.Frame // the end of the history, from which all other state is rebuilt
	Calibration []Errors     // for each step ahead, on held-out data
	Validation  Validation
}

// Zone is a time zone that is stored by name.
type Zone struct{ *time.Location }

// MarshalCBOR implements cbor.Marshaler.
func (z Zone) MarshalCBOR() ([]byte, error) { return codec.Marshal(z.String()) }

// UnmarshalCBOR implements cbor.Unmarshaler.
func (z *Zone) UnmarshalCBOR(data []byte) (err error) {
	var name string
	if err := codec.Unmarshal(data, &name); err != nil {
		return err
	}
	z.Location, err = time.LoadLocation(name)
	return err
}

// Through returns the time of the last step that training saw.
func (t *Trained) Through() time.Time { return t.Tail.Target().End() }

// Shape returns what the model was fitted for.
func (t *Trained) Shape() model.Shape {
	return model.Shape{Step: t.Tail.Step, Horizon: t.Horizon, Columns: len(t.Tail.Columns), Zone: t.Zone.Location}
}

// Encode returns the stored form.
func (t *Trained) Encode() ([]byte, error) { return codec.MarshalVersion(formatVersion, t) }

// Decode reads what Encode wrote, and refuses anything unsafe to forecast with.
func Decode(data []byte) (*Trained, error) {
	t := new(Trained)
	err := codec.UnmarshalVersion(data, formatVersion, t)
	if err == nil {
		err = t.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the model: %w", err)
	}
	return t, nil
}

func (t *Trained) validate() error {
	if t.Horizon < 1 || t.Horizon > MaxHorizon || len(t.Calibration) != t.Horizon {
		return fmt.Errorf("a horizon of %d steps is out of range or uncalibrated", t.Horizon)
	}
	if t.Zone.Location == nil || t.Tail.Step < MinStep || t.Tail.Len() == 0 || len(t.Tail.Signals) != len(t.Tail.Columns) {
		return errors.New("it lacks a zone, a step or its recent history")
	}
	for _, column := range t.Tail.Columns {
		if len(column) != t.Tail.Len() {
			return errors.New("its recent history has columns of different lengths")
		}
	}
	for i := range t.Calibration {
		if err := t.Calibration[i].validate(); err != nil {
			return err
		}
	}
	return t.Model.Validate(t.Shape())
}
