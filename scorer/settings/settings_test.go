package settings

import (
	"flag"
	"strings"
	"testing"
)

func TestApply(t *testing.T) {
	var units int
	declare := func(set *flag.FlagSet) { set.IntVar(&units, "units", 30, "cells in a layer") }
	if err := (Text{"units": "64"}).Apply("lstm", declare); err != nil || units != 64 {
		t.Errorf("units = %d, %v", units, err)
	}
	for want, text := range map[string]Text{
		`lstm has no setting "unit"; it has units`:           {"unit": "64"},
		`lstm: units="many" is not valid (cells in a layer)`: {"units": "many"},
	} {
		if err := text.Apply("lstm", declare); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
