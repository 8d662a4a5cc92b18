package sizing

import (
	"cmp"
	"math"
)

// Container is one container of one pod, and what is wanted for it.
type Container struct {
	Want Want
	// Original is what its owner gave it, and Current what it has now.
	Original, Current Size
	Heap              Heap
	// Min is the stated lowest limit. With none, the original limit is the lowest.
	Min float64
	// KeepRequest and KeepLimit forbid lowering the one or the other.
	KeepRequest, KeepLimit bool
}

// Bound is an amount that something outside the container sets.
type Bound struct {
	Reason Reason
	Size
}

// Room is what surrounds a container. The zero value bounds nothing.
type Room struct {
	// Ceilings bound the container's size.
	Ceilings []Bound
	// Spares bound its growth. They are shared with other containers, so Fit takes from them.
	Spares []*Bound
	// LeastRequest and Ratio, the highest limit over request, are a LimitRange's.
	LeastRequest, Ratio float64
}

// Fitted is the size that a container is to have.
type Fitted struct {
	Size
	Reason Reason
	// Short means that the Bound named by Reason keeps it from what is wanted.
	Short bool
}

// Fit returns the size nearest to what is wanted that is safe and allowed. It
// gives no limit to a container that has none, and no Bound makes it lower a
// limit into danger.
func Fit(c Container, room Room) Fitted {
	unchanged := Fitted{Size: c.Current, Reason: c.Want.Reason}
	if c.Want.Size == (Size{}) {
		return unchanged
	}
	least := c.leastLimit()
	fitted, ratio := c.wish(least, room), room.Ratio
	if c.Current.Tied() {
		ratio = 1
	}
	for _, ceiling := range room.Ceilings {
		fitted.holdTo(Bound{ceiling.Reason, c.safely(ceiling.Size, least.bytes, ratio)}, c.Current, ratio)
	}
	for _, spare := range room.Spares {
		fitted.holdTo(Bound{spare.Reason, grown(c.Current, spare.Size)}, c.Current, ratio)
	}
	if !room.admits(fitted.Size, c.Current) {
		return Fitted{c.Current, fitted.Reason, fitted.Short}
	}
	growth := fitted.Plus(c.Current, -1).Max(Size{})
	for _, spare := range room.Spares {
		spare.Size = spare.Plus(growth, -1)
	}
	return fitted
}

// leastLimit returns the floor that does not move with use.
func (c Container) leastLimit() floor {
	least := floor{ReasonMinimum, c.Min}
	if c.Min == 0 {
		least = floor{ReasonTemplate, c.Original.Limit}
	}
	heap := c.Heap.floor()
	if c.Heap.Unknown {
		heap = max(heap, c.Original.Limit, c.Current.Limit)
	}
	if heap > least.bytes {
		return floor{ReasonRuntimeHeap, heap}
	}
	return least
}

func (c Container) keeps() (request, limit bool) {
	return c.KeepRequest || c.Want.Unsure, c.KeepLimit || c.Want.Unsure || c.KeepRequest && c.Current.Tied()
}

func (c Container) wish(least floor, room Room) Fitted {
	wish := Fitted{Size: c.Want.Size, Reason: c.Want.Reason}
	keepRequest, keepLimit := c.keeps()
	wish.Request = max(wish.Request, room.LeastRequest)
	if keepRequest {
		wish.Request = max(wish.Request, c.Current.Request)
	}
	if c.Current.Limit == 0 {
		wish.Limit = 0
		return wish
	}
	if least.bytes > wish.Limit {
		wish.Limit, wish.Reason = least.bytes, least.reason
	}
	if keepLimit {
		wish.Limit = max(wish.Limit, c.Current.Limit)
	}
	wish.Limit = max(wish.Limit, room.LeastRequest)
	if room.Ratio > 0 {
		wish.Request = max(wish.Request, min(RoundUp(wish.Limit/room.Ratio), wish.Limit))
	}
	wish.Size = shapedLike(c.Current, wish.Size)
	return wish
}

// safely lifts a ceiling that could only be met by a lowering that is not safe.
func (c Container) safely(ceiling Size, leastLimit, ratio float64) Size {
	keepRequest, keepLimit := c.keeps()
	ceiling.Limit = max(ceiling.Limit, min(c.Current.Limit, leastLimit))
	if keepLimit || c.Want.Least > ceiling.Limit {
		ceiling.Limit = max(ceiling.Limit, c.Current.Limit)
	}
	if keepRequest {
		ceiling.Request = max(ceiling.Request, c.Current.Request)
	}
	if ratio > 0 {
		ceiling.Request = max(ceiling.Request, min(RoundUp(ceiling.Limit/ratio), c.Current.Request))
	}
	return ceiling
}

// grown returns the most that a spare amount lets current become. One too small
// to be worth a resize counts as none, or room that trickles in would be chased.
func grown(current, spare Size) Size {
	by := func(size, spare float64) float64 {
		if spare < leastMove(size) {
			return size
		}
		return roundDown(size + spare)
	}
	return Size{by(current.Request, spare.Request), by(current.Limit, spare.Limit)}
}

func (f *Fitted) holdTo(most Bound, current Size, ratio float64) {
	if ratio > 0 {
		most.Limit = min(most.Limit, math.Floor(most.Request*ratio))
	}
	if f.Exceeds(most.Size) {
		*f = Fitted{shapedLike(current, Size{min(f.Request, most.Request), min(f.Limit, most.Limit)}), most.Reason, true}
	}
}

// shapedLike ties size if current is tied, and otherwise keeps its request below its limit.
func shapedLike(current, size Size) Size {
	switch {
	case current.Tied():
		size.Request = size.Limit
	case size.Limit > 0 && size.Request >= size.Limit:
		size.Request = size.Limit - mebibyte
		if current.Request < size.Limit {
			size.Request = max(size.Request, current.Request)
		}
	}
	return size
}

// admits reports whether the API server would take size. Rules can leave no size that meets them all.
func (r Room) admits(size, current Size) bool {
	ratio := cmp.Or(r.Ratio, math.Inf(1))
	return size.Request > 0 && size.Request >= r.LeastRequest && size.Limit <= ratio*size.Request && size.Tied() == current.Tied()
}

// Restored returns current with the original request and limit put back where they are higher.
func Restored(current, original Size) Size {
	restored := current.Max(original)
	if current.Limit == 0 {
		restored.Limit = 0
	}
	return shapedLike(current, restored)
}

// WithRequest returns current with a lower request. The limit stays, unless it is tied to the request.
func WithRequest(current Size, request float64) Size {
	if current.Tied() {
		return Size{request, request}
	}
	return Size{request, current.Limit}
}
