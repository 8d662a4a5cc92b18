package memory

import (
	"errors"
	"fmt"
	"time"

	"github.com/foresail-dev/foresail/scorer/codec"
)

const modelVersion = 1

// ErrTooShort means that there is too little history to train a model on.
var ErrTooShort = errors.New("too little memory history to train on")

// Model is what was learned from the containers of one namespace. It is not
// changed once made, so any number of policies may share it.
type Model struct {
	Through    time.Time // the last sample it was trained on
	Containers int
	Validation Validation
	Weights    Weights
	// Pasts lets a policy with no history of its own start warm, by History.Name.
	Pasts map[string]*Past
}

// Validation is the loss on recent history that was held out, and is later than
// the current model: the mean negative log-likelihood of the peaks. Lower is better.
type Validation struct {
	Samples int
	Loss    float64 // of this model, as fitted without that history
	BuiltIn float64 // of the weights used without a model
	Current float64 // of the model it would replace, or else BuiltIn
}

// Promote reports whether the model should replace the current one.
func (v Validation) Promote() bool { return v.Loss <= v.Current }

// Encode returns the model as bytes; the same model gives the same bytes.
func (m *Model) Encode() ([]byte, error) { return codec.MarshalVersion(modelVersion, m) }

// Decode reads what Encode wrote, and refuses what is damaged or of an unknown version.
func Decode(data []byte) (*Model, error) {
	var m Model
	if err := codec.UnmarshalVersion(data, modelVersion, &m); err != nil {
		return nil, fmt.Errorf("reading the memory model: %w", err)
	}
	if err := m.check(); err != nil {
		return nil, fmt.Errorf("memory model is damaged: %w", err)
	}
	return &m, nil
}

func (m *Model) check() error {
	if m.Weights == (Weights{}) {
		return errors.New("it has no weights")
	}
	for _, anchor := range &m.Weights {
		for _, weight := range anchor {
			if err := within("a weight", weight, -1000, 1000); err != nil {
				return err
			}
		}
	}
	for name, past := range m.Pasts {
		if past == nil || past.Latest > periodOf(m.Through, Slot) {
			return fmt.Errorf("the past of %q is missing or later than the model", name)
		}
		if err := past.check(); err != nil {
			return fmt.Errorf("%q: %w", name, err)
		}
	}
	return nil
}
