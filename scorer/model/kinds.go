package model

import (
	"errors"
	"fmt"

	"github.com/foresail-dev/foresail/scorer/codec"
)

// kinds makes an empty model of each stored kind. A new model adds one line.
var kinds = map[string]func() Model{
	"arima":    func() Model { return new(ARIMA) },
	"bilstm":   func() Model { return new(Network) },
	"boost":    func() Model { return new(Boost) },
	"dglm":     func() Model { return new(DGLM) },
	"ensemble": func() Model { return new(Ensemble) },
	"forest":   func() Model { return new(Forest) },
	"linear":   func() Model { return new(Linear) },
	"lstm":     func() Model { return new(Network) },
	"naive":    func() Model { return new(Naive) },
	"seasonal": func() Model { return new(Seasonal) },
	"svr":      func() Model { return new(SVR) },
}

// Any stores a model of any kind together with that kind's name.
type Any struct{ Model }

type tagged[T any] struct {
	Kind   string
	Fields T
}

// MarshalCBOR implements cbor.Marshaler.
func (a Any) MarshalCBOR() ([]byte, error) {
	return codec.Marshal(tagged[Model]{a.Name(), a.Model})
}

// UnmarshalCBOR implements cbor.Unmarshaler.
func (a *Any) UnmarshalCBOR(data []byte) error {
	var stored tagged[codec.Raw]
	if err := codec.Unmarshal(data, &stored); err != nil {
		return err
	}
	empty, known := kinds[stored.Kind]
	if !known {
		return fmt.Errorf("unknown kind of model %q: a newer Foresail may have written it", stored.Kind)
	}
	a.Model = empty()
	return codec.Unmarshal(stored.Fields, a.Model)
}

// Validate also refuses a model that is absent.
func (a Any) Validate(shape Shape) error {
	if a.Model == nil {
		return errors.New("the model is absent")
	}
	if err := a.Model.Validate(shape); err != nil {
		return fmt.Errorf("%s: %w", a.Name(), err)
	}
	return nil
}
