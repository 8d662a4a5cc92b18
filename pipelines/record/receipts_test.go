package record

import (
	"cmp"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

func TestAWipedQueueLosesNothing(t *testing.T) {
	ctx, server, b := t.Context(), harness.StartNATS(t), fixture.NewBucket(t)
	nats := fixture.Must(bus.Dial(bus.Config{Site: web.Site, URL: server.URL}))
	defer nats.Close()
	r := open(t, Options{Bus: nats})
	send := func(samples []series.Sample) {
		play(r, web, samples)
		harness.Eventually(t, "a delivery", func() error { return r.Flush(ctx) })
	}
	send(minutes(0, 10))
	send(nil)
	if got := fixture.Must(nats.HistoryProgress(ctx)); got.Sent != 1 || r.Status().SpoolBytes == 0 {
		t.Fatalf("%+v with %+v: want the samples sent once, and kept", got, r.Status())
	}

	server.Wipe(t)
	send(minutes(10, 20))
	harness.Eventually(t, "the spool to empty once the queue is drained", func() error {
		_, err := Drain(ctx, nats, b, quiet)
		return cmp.Or(err, r.Flush(ctx), harness.Equal(r.Status().SpoolBytes, 0))
	})
	expect(t, b, minutes(0, 20))
}
