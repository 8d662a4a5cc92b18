package files

import (
	"math"
	"regexp"
	"strings"
)

// Unit is the base unit that values were converted to. It is empty if the file names none.
type Unit string

// The units that values are converted to. Any other stays as it was typed.
const (
	Bytes          Unit = "bytes"
	BytesPerSecond Unit = "bytes/s"
	Seconds        Unit = "seconds"
	Percent        Unit = "%"
)

// scale turns a value as typed into its base unit.
type scale struct {
	unit   Unit
	factor float64
}

var unscaled = scale{"", 1}

// scales holds the suffixes that Grafana, kubectl and Bitbrains write.
var scales = func() map[string]scale {
	all := map[string]scale{
		"": unscaled, "%": {Percent, 1},
		"ns": {Seconds, 1e-9}, "us": {Seconds, 1e-6}, "µs": {Seconds, 1e-6}, "μs": {Seconds, 1e-6}, "ms": {Seconds, 1e-3},
		"s": {Seconds, 1}, "min": {Seconds, 60}, "mins": {Seconds, 60}, "hour": {Seconds, 3600}, "hours": {Seconds, 3600},
		"m": {"", 1e-3}, "millicores": {"", 1e-3}, "k": {"", 1e3}, "K": {"", 1e3}, "M": {"", 1e6}, "Mil": {"", 1e6},
		"G": {"", 1e9}, "Bil": {"", 1e9}, "Tri": {"", 1e12},
	}
	sizes := map[string]float64{"B": 1, "bytes": 1, "kB": 1e3, "b": 1.0 / 8, "kb": 1e3 / 8}
	for i, prefix := range []string{"K", "M", "G", "T", "P"} {
		decimal, binary := math.Pow(1000, float64(i+1)), math.Pow(1024, float64(i+1))
		sizes[prefix+"B"], sizes[prefix+"iB"], sizes[prefix+"i"] = decimal, binary, binary
		sizes[prefix+"b"], sizes[prefix+"ib"] = decimal/8, binary/8
	}
	sizes["KB"] = 1024 // as in Bitbrains; a thousand bytes is kB
	for suffix, factor := range sizes {
		all[suffix], all[suffix+"/s"] = scale{Bytes, factor}, scale{BytesPerSecond, factor}
		if strings.HasSuffix(suffix, "b") {
			all[suffix+"ps"], all[suffix+"it/s"] = all[suffix+"/s"], all[suffix+"/s"]
		}
	}
	return all
}()

var (
	countedThing  = regexp.MustCompile(`^(?:(k|K|M|G|Mil|Bil) +)?([\pL°][\pL/. ]*)$`)
	bracketed     = regexp.MustCompile(`[\[(]\s*(?:in )?([^\[\]()]+?)\s*[\])]$`)
	sizeInAnyCase = regexp.MustCompile(`(?i)^([kmgt])(i?)b(/s)?$`)
	exactSize     = regexp.MustCompile(`^(kB(/s)?|[KMGT]i?b/s)$`) // where the case is surely meant
	trailingUnit  = regexp.MustCompile(`(?i)[ _](?:([kmgt])(i?)b|(ms|bytes|millicores))$`)
)

// cellScale reads what follows a number. A unit such as req/s stays as it is, without its multiplier.
func cellScale(suffix string) (scale, bool) {
	if s, known := scales[suffix]; known {
		return s, true
	}
	if match := countedThing.FindStringSubmatch(suffix); match != nil {
		return scale{Unit(match[2]), scales[match[1]].factor}, true
	}
	return scale{}, false
}

// headerScale reads the unit in a header such as "Memory [KB]" or "memory_mib".
func headerScale(header string) scale {
	suffix := ""
	if match := bracketed.FindStringSubmatch(header); match != nil {
		suffix = match[1]
		if size := sizeInAnyCase.FindStringSubmatch(suffix); size != nil && !exactSize.MatchString(suffix) {
			suffix = strings.ToUpper(size[1]) + strings.ToLower(size[2]) + "B" + strings.ToLower(size[3])
		} else if _, known := scales[suffix]; !known {
			suffix = strings.ToLower(suffix)
		}
	} else if match := trailingUnit.FindStringSubmatch(header); match != nil {
		if suffix = strings.ToLower(match[3]); suffix == "" {
			suffix = strings.ToUpper(match[1]) + strings.ToLower(match[2]) + "B"
		}
	}
	// One letter in brackets, as in "rate (m)" or "zone (b)", is seldom a unit.
	if s, known := scales[suffix]; known && (len(suffix) > 1 || suffix == "%" || suffix == "B" || suffix == "s") {
		return s
	}
	return unscaled
}
