package sizing

import (
	"math"
	"math/rand/v2"
	"testing"
)

func size(request, limit float64) Size { return Size{request * mi, limit * mi} }

func container(current, wanted Size) Container {
	return Container{Original: current, Current: current, Want: Want{Size: wanted, Reason: "Forecast"}}
}

func ceiling(mebibytes float64) Room {
	return Room{Ceilings: []Bound{{"Ceiling", size(mebibytes, mebibytes)}}}
}

func spare(request, limit float64) Room {
	return Room{Spares: []*Bound{{"Spare", size(request, limit)}}}
}

func TestFit(t *testing.T) {
	with := func(c Container, change func(*Container)) Container {
		change(&c)
		return c
	}
	shrinking := container(size(1024, 2048), size(550, 600))
	shrinking.Min = 128 * mi
	for name, c := range map[string]struct {
		Container
		Room
		want Fitted
	}{
		"nothing wanted":       {container(size(1, 2), Size{}), ceiling(1), Fitted{size(1, 2), "Forecast", false}},
		"the template's limit": {container(size(1024, 2048), size(550, 600)), Room{}, Fitted{size(550, 2048), ReasonTemplate, false}},
		"a stated minimum":     {with(shrinking, func(c *Container) { c.Min = 800 * mi }), Room{}, Fitted{size(550, 800), ReasonMinimum, false}},
		"a heap":               {with(shrinking, func(c *Container) { c.Heap.Bytes = 1024 * mi }), Room{}, Fitted{size(550, 1280), ReasonRuntimeHeap, false}},
		"an unknown heap":      {with(shrinking, func(c *Container) { c.Heap.Unknown = true }), Room{}, Fitted{size(550, 2048), ReasonRuntimeHeap, false}},
		"unsure":               {with(shrinking, func(c *Container) { c.Want.Unsure = true }), Room{}, Fitted{size(1024, 2048), "Forecast", false}},
		"Guaranteed":           {container(size(512, 512), size(550, 660)), Room{}, Fitted{size(660, 660), "Forecast", false}},
		"Burstable stays so":   {container(size(100, 512), size(900, 1100)), ceiling(800), Fitted{size(799, 800), "Ceiling", true}},
		"no limit is added":    {container(Size{}, size(50, 90)), Room{}, Fitted{size(50, 0), "Forecast", false}},
		"a node of 7.7Gi":      {container(size(4096, 6144), size(9216, 11000)), ceiling(7884), Fitted{size(7883, 7884), "Ceiling", true}},
		"a maximum, ratio 10":  {container(size(100, 1000), size(1400, 1700)), ceiling(1536), Fitted{size(1400, 1536), "Ceiling", true}},
		"a LimitRange's ratio": {container(size(512, 1024), size(100, 2000)), Room{Ratio: 2}, Fitted{size(1000, 2000), "Forecast", false}},
		"a LimitRange's least": {shrinking, Room{LeastRequest: 580 * mi}, Fitted{size(580, 600), "Forecast", false}},
		"room for limits only": {container(size(256, 512), size(600, 720)), spare(0, math.Inf(1)), Fitted{size(256, 720), "Spare", true}},
		"a trickle of room":    {container(size(512, 512), size(600, 720)), spare(20, 20), Fitted{size(512, 512), "Spare", true}},
		"a maximum below the template": {
			container(size(512, 2048), size(550, 600)), ceiling(1024), Fitted{size(550, 2048), ReasonTemplate, false},
		},
		"a maximum below the use": {
			with(shrinking, func(c *Container) { c.Want = Want{Size: size(1500, 2200), Least: 1800 * mi} }), ceiling(1024), Fitted{size(1024, 2048), "Ceiling", true},
		},
	} {
		if got := Fit(c.Container, c.Room); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestContainersShareWhatIsSpare(t *testing.T) {
	room, growing := spare(1000, 300), container(size(100, 500), size(100, 700))
	if first, second := Fit(growing, room), Fit(growing, room); first.Limit != 700*mi || second.Limit != 600*mi {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestFitIsAlwaysSafeAndAdmissible(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	amount := func() float64 { return float64(16+random.IntN(2000)) * mi }
	sometimes := func(v float64) float64 { return v * float64(random.IntN(2)) }
	for range 50_000 {
		request, used, most := amount(), amount(), amount()
		c := container(Size{request, sometimes(request + sometimes(amount()))}, Size{used, 1.2*used + sometimes(amount())})
		c.Want.Least, c.Min, c.Heap.Bytes = 1.2*used, sometimes(amount()), sometimes(amount())
		c.KeepRequest, c.KeepLimit = random.IntN(4) == 0, random.IntN(4) == 0
		free := Size{amount() - 500*mi, amount() - 500*mi}
		room := Room{
			Ceilings: []Bound{{"Ceiling", Size{most, most}}}, Spares: []*Bound{{"Spare", free}},
			LeastRequest: sometimes(min(request, amount())), Ratio: sometimes(math.Ceil(max(1, c.Current.Limit/request))),
		}
		got := Fit(c, room)
		floor := max(c.Want.Least, c.leastLimit().bytes)
		for broken, happened := range map[string]bool{
			"QoS class":            got.Tied() != c.Current.Tied() || (got.Limit == 0) != (c.Current.Limit == 0),
			"request over limit":   got.Limit > 0 && got.Request > got.Limit,
			"lowered into danger":  got.Limit < min(c.Current.Limit, floor),
			"lowered what is kept": c.KeepLimit && got.Limit < c.Current.Limit || c.KeepRequest && got.Request < c.Current.Request && got.Limit >= c.Current.Limit,
			"grew past a ceiling":  got.Exceeds(c.Current.Max(Size{most, most})),
			"took too much":        got.Exceeds(c.Current.Plus(free.Max(Size{}), 1)),
			"LimitRange":           got.Request < room.LeastRequest || room.Ratio > 0 && got.Limit > room.Ratio*got.Request,
		} {
			if happened {
				t.Fatalf("%s: %+v in %+v with %+v free gave %+v", broken, c, room, free, got)
			}
		}
	}
}

func TestRestored(t *testing.T) {
	for _, c := range []struct{ current, original, want Size }{
		{size(300, 400), size(512, 1024), size(512, 1024)},
		{size(900, 2000), size(512, 1024), size(900, 2000)},
		{size(300, 300), size(512, 512), size(512, 512)},
		{size(300, 400), size(512, 512), size(511, 512)},
		{size(300, 0), size(512, 1024), size(512, 0)},
	} {
		if got := Restored(c.current, c.original); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestReadHeap(t *testing.T) {
	set := func(name, value string) []Variable { return []Variable{{Name: name, Value: value}} }
	for _, c := range []struct {
		words       []string
		environment []Variable
		want        Heap
	}{
		{[]string{"java", "-Xms4g", "-Xmx1g", "-jar", "shop.jar"}, nil, Heap{Bytes: 1024 * mi}},
		{[]string{"sh", "-c", `exec java "-XX:MaxHeapSize=536870912"`}, set("JAVA_OPTS", "-Xmx256M"), Heap{Bytes: 512 * mi}},
		{nil, set("GOMEMLIMIT", "900MiB"), Heap{Bytes: 900 * mi}},
		{nil, set("GOMEMLIMIT", "1048576"), Heap{Bytes: mi}},
		{nil, set("GOMEMLIMIT", "off"), Heap{}},
		{nil, set("NODE_OPTIONS", "--max-old-space-size=1536"), Heap{Bytes: 1536 * mi}},
		{nil, set("DOTNET_GCHeapHardLimit", "0x20000000"), Heap{Bytes: 512 * mi}},
		{nil, set("JAVA_TOOL_OPTIONS", "-XX:MaxRAMPercentage=75"), Heap{Unknown: true}},
		{[]string{"java", "-Xmx$(HEAP)"}, nil, Heap{Unknown: true}},
		{nil, []Variable{{Name: "GOMEMLIMIT", Hidden: true}}, Heap{Unknown: true}},
		{nil, []Variable{{Name: "ES_JAVA_OPTS", Hidden: true}}, Heap{Unknown: true}},
		{[]string{"nginx"}, []Variable{{Name: "PASSWORD", Hidden: true}}, Heap{}},
	} {
		if got := ReadHeap(c.words, c.environment); got != c.want {
			t.Errorf("%v %v: got %+v, want %+v", c.words, c.environment, got, c.want)
		}
	}
}
