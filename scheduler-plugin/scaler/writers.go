package scaler

import (
	"context"

	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
	"github.com/foresail-dev/foresail/scheduler-plugin/managed"
)

// rememberedSteps is how long a change by another writer is reported, and counts towards the next.
const rememberedSteps = 30

// writers notices when someone else sets a count that Foresail is in charge of.
type writers struct {
	watching bool
	expected int // the count as Foresail left it

	name      string
	count     int // that they set
	times     int // in a row
	stepsLeft int
}

func (t *turn) noticeWriters(ctx context.Context) {
	w := &t.writers
	if !t.writesCount() {
		*w = writers{}
		return
	}
	if t.newStep && w.stepsLeft > 0 && !t.planner.Yielding() {
		w.stepsLeft--
	}
	if w.watching && t.target.replicas != w.expected {
		// The cache may not yet have Foresail's own write.
		live, err := readScale(ctx, t.client, t.ps)
		if err != nil {
			t.target.replicas = w.expected
			return
		}
		t.target.replicas = live.replicas()
	}
	if count := t.target.replicas; w.watching && count != w.expected && count > 0 {
		if w.stepsLeft == 0 {
			w.times = 0
		}
		w.name, w.count, w.times, w.stepsLeft = lastWriter(ctx, t.live, t.ps), count, w.times+1, rememberedSteps
		t.planner.Overridden(w.times)
	}
	w.watching, w.expected = true, t.target.replicas
}

func (w *writers) problem() *managed.Problem {
	if w.stepsLeft == 0 {
		return nil
	}
	return managed.Problemf(v1alpha1.ReasonOtherWriter,
		"%s set the count to %d; if it syncs a manifest, remove spec.replicas from that or have it ignore the field.", w.name, w.count)
}
