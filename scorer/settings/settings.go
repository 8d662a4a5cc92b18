// Package settings turns the name=value pairs that users give a model or a
// policy into that model's or policy's own typed fields.
package settings

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Text is settings as typed on a command line or in a resource.
type Text map[string]string

// Apply sets the variables that declare binds, and refuses any other name.
// owner names the model or policy in errors. declare may be nil.
func (t Text) Apply(owner string, declare func(*flag.FlagSet)) error {
	set := flag.NewFlagSet(owner, flag.ContinueOnError)
	if declare != nil {
		declare(set)
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		known := set.Lookup(name)
		if known == nil {
			return fmt.Errorf("%s has no setting %q; it has %s", owner, name, names(set))
		}
		if err := set.Set(name, t[name]); err != nil {
			return fmt.Errorf("%s: %s=%q is not valid (%s): %w", owner, name, t[name], known.Usage, err)
		}
	}
	return nil
}

func names(set *flag.FlagSet) string {
	var all []string
	set.VisitAll(func(f *flag.Flag) { all = append(all, f.Name) })
	if len(all) == 0 {
		return "none"
	}
	return strings.Join(all, ", ")
}
