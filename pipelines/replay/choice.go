package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foresail-dev/foresail/scorer/settings"
)

// Choice says which policies to replay.
type Choice struct {
	Policies []string
	Baseline string                   // what the user has today; it is run even if not in Policies
	Settings map[string]settings.Text // by policy
}

// names returns each policy once, and the baseline among them.
func (c Choice) names() []string {
	var names []string
	for _, name := range append(slices.Clip(c.Policies), c.Baseline) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c Choice) check(known []string) error {
	for _, name := range c.names() {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown policy %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// Subject returns the policy that is judged against the baseline: the first other one.
func (c Choice) Subject() string {
	for _, name := range c.Policies {
		if name != c.Baseline {
			return name
		}
	}
	return c.Baseline
}
