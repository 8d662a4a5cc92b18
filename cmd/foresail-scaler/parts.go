package main

import (
	"github.com/spf13/pflag"

	"github.com/foresail-dev/foresail/scheduler-plugin/resize"
	"github.com/foresail-dev/foresail/scheduler-plugin/scaler/hook"
)

// part binds its flags, and returns what adds it to a scaler that is about to start.
type part func(flags *pflag.FlagSet) func(hook.Env, *hook.Set) error

// parts are added in this order. A new one adds one line.
var parts = []part{
	kedaPart,
	placementPart,
	memoryPart,
}

// releaseMemory is memory's share of letting go of a workload.
var releaseMemory hook.ReleaseMemory = resize.Release
