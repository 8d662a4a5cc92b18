package sizing

import (
	"regexp"
	"strconv"
	"strings"
)

// A runtime needs this much beside its heap: stacks, code, buffers, its collector's own tables.
const (
	overheadShare = 0.25
	leastOverhead = 64 * mebibyte
)

// Heap is what a container's runtime has been told that it may fill.
type Heap struct {
	Bytes float64
	// Unknown means that the heap was set from the limit at start, or out of
	// sight. No lower limit is then known to be safe.
	Unknown bool
}

// Variable is an environment variable. Hidden means that its value is set elsewhere.
type Variable struct {
	Name, Value string
	Hidden      bool
}

var (
	javaHeap     = regexp.MustCompile(`(?:-Xmx|-XX:MaxHeapSize=)([0-9]+)([kKmMgGtT]?)\b`)
	nodeHeap     = regexp.MustCompile(`--max[-_]old[-_]space[-_]size[= ]([0-9]+)\b`)
	goHeap       = regexp.MustCompile(`\bGOMEMLIMIT=([0-9]+)(?:([KMGT])iB|B)?\b`)
	dotnetHeap   = regexp.MustCompile(`\b(?:DOTNET|COMPlus)_GCHeapHardLimit=(?:0[xX])?([0-9a-fA-F]+)\b`)
	derivedHeap  = regexp.MustCompile(`MaxRAMPercentage|MaxRAMFraction|GCHeapHardLimitPercent|space[-_]size[-_]percentage|AUTOMEMLIMIT=|(?:-Xmx|MaxHeapSize=|space[-_]size=|GOMEMLIMIT=)\$`)
	heapVariable = regexp.MustCompile(`^(?:GOMEMLIMIT|NODE_OPTIONS|CATALINA_OPTS|\w*(?:JAVA|JVM|HEAP)_(?:TOOL_)?OPT(?:S|IONS)|\w+_GCHeapHardLimit)$`)
)

// ReadHeap finds the heap that Java, Go, Node.js or .NET is given in a
// container's command, arguments and environment. Of several it takes the largest.
func ReadHeap(words []string, environment []Variable) Heap {
	var heap Heap
	text := strings.Join(words, " ")
	for _, v := range environment {
		heap.Unknown = heap.Unknown || v.Hidden && heapVariable.MatchString(v.Name)
		text += " " + v.Name + "=" + v.Value
	}
	heap.Unknown = heap.Unknown || derivedHeap.MatchString(text)
	found := func(digits string, base int, unit string) {
		if amount, err := strconv.ParseUint(digits, base, 50); err == nil {
			heap.Bytes = max(heap.Bytes, float64(amount)*units[strings.ToLower(unit)])
		}
	}
	for _, match := range append(javaHeap.FindAllStringSubmatch(text, -1), goHeap.FindAllStringSubmatch(text, -1)...) {
		found(match[1], 10, match[2])
	}
	for _, match := range nodeHeap.FindAllStringSubmatch(text, -1) {
		found(match[1], 10, "m")
	}
	for _, match := range dotnetHeap.FindAllStringSubmatch(text, -1) {
		found(match[1], 16, "")
	}
	return heap
}

var units = map[string]float64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}

// floor returns the least limit under which the heap can fill.
func (h Heap) floor() float64 {
	if h.Bytes == 0 {
		return 0
	}
	return RoundUp(h.Bytes + max(overheadShare*h.Bytes, leastOverhead))
}
