package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/foresail-dev/foresail/artifacts/registry"
)

// shownVersion is a version and where it stands.
type shownVersion struct {
	ID    string `json:"id"`
	State string `json:"state"`
	registry.Version
}

func standing(v registry.Version, live registry.Pointer) shownVersion {
	state := "not promoted"
	switch {
	case v.ID() == live.ID() && live.Pinned:
		state = "pinned"
	case v.ID() == live.ID():
		state = "live"
	case v.Promoted:
		state = "replaced"
	}
	return shownVersion{v.ID(), state, v}
}

func (v shownVersion) print(w io.Writer) {
	fmt.Fprintf(w, "Slot\t%s\nVersion\t%s\nState\t%s\nReason\t%s\nModel\t%s\n", v.Ref, v.ID, v.State, v.Reason, v.Model)
	fmt.Fprintf(w, "Trained\t%s\nHistory\t%d samples through %s\n", v.Created.Format(time.RFC3339), v.Samples, v.Through.Format(time.RFC3339))
	fmt.Fprintf(w, "Size\t%d bytes\nSHA-256\t%s, verified\n", v.Size, v.SHA256)
	for _, measure := range slices.Sorted(maps.Keys(v.Scores)) {
		fmt.Fprintf(w, "Held-out %s\t%.4g\n", measure, v.Scores[measure])
	}
}

func printLive(w io.Writer, live []registry.Pointer) {
	fmt.Fprintln(w, "SLOT\tVERSION\tSTATE\tMODEL\tTHROUGH\tSAMPLES")
	for _, p := range live {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%d\n", p.Ref, p.ID(), standing(p.Version, p).State, p.Model, p.Through.Format(time.RFC3339), p.Samples)
	}
}

func printVersions(w io.Writer, versions []shownVersion) {
	fmt.Fprintln(w, "VERSION\tSTATE\tMODEL\tTHROUGH\tSAMPLES\tREASON")
	for _, v := range versions {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%d\t%s\n", v.ID, v.State, v.Model, v.Through.Format(time.RFC3339), v.Samples, v.Reason)
	}
}
