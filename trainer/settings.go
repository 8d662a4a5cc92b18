package trainer

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// intSetting declares a whole number from low to high.
func intSetting(set *flag.FlagSet, v *int, name string, low, high int, usage string) {
	boundedSetting(set, v, name, low, high, usage, strconv.Atoi)
}

// floatSetting declares a number from low to high.
func floatSetting(set *flag.FlagSet, v *float64, name string, low, high float64, usage string) {
	boundedSetting(set, v, name, low, high, usage, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
}

func boundedSetting[T int | float64](set *flag.FlagSet, v *T, name string, low, high T, usage string, parse func(string) (T, error)) {
	set.Func(name, usage, func(text string) (err error) {
		if *v, err = parse(text); err != nil || !(*v >= low && *v <= high) { //nolint:staticcheck // as written, it refuses NaN
			return fmt.Errorf("want a number from %v to %v", low, high)
		}
		return nil
	})
}

// choiceSetting declares one of a few words.
func choiceSetting(set *flag.FlagSet, v *string, name, usage string, choices ...string) {
	set.Func(name, usage, func(text string) error {
		if *v = text; !slices.Contains(choices, text) {
			return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
		}
		return nil
	})
}

// listSetting declares some of a few words. Plus signs or commas separate them.
func listSetting[T ~string](set *flag.FlagSet, v *[]T, name, usage string, choices ...T) {
	set.Func(name, usage, func(text string) error {
		*v = nil
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '+' || r == ',' }) {
			if !slices.Contains(choices, T(word)) || slices.Contains(*v, T(word)) {
				return fmt.Errorf("want some of %v, each once", choices)
			}
			*v = append(*v, T(word))
		}
		return nil
	})
}
