package bus_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/foresail-dev/foresail/artifacts/bus"
	"github.com/foresail-dev/foresail/artifacts/bus/embedded"
	"github.com/foresail-dev/foresail/artifacts/registry"
	"github.com/foresail-dev/foresail/scorer/series"
	"github.com/foresail-dev/foresail/test/fixture"
	"github.com/foresail-dev/foresail/test/harness"
)

// Its dot and colon are what subjects and keys cannot hold.
var ref = registry.Forecast(fixture.Key("web.v2"), series.Memory.Of("app"))

func dial(t *testing.T, server *harness.NATS, site string) *bus.Bus {
	b := fixture.Must(bus.Dial(bus.Config{Site: site, URL: server.URL}))
	t.Cleanup(b.Close)
	return b
}

// seen keeps the latest value that a watch gave for each name.
type seen struct{ sync.Map }

func (s *seen) await(t *testing.T, name, want string) {
	t.Helper()
	harness.Eventually(t, name, func() error {
		got, _ := s.Load(name)
		return harness.Equal(fmt.Sprint(got), want)
	})
}

func TestModelsOutlastAWipedServer(t *testing.T) {
	t.Parallel()
	ctx, server, models := t.Context(), harness.StartNATS(t), registry.New(fixture.NewBucket(t))
	trainer, scaler := dial(t, server, "default"), dial(t, server, "default")
	var announced seen
	fixture.Background(t, func(ctx context.Context) {
		scaler.WatchModels(ctx, func(a bus.Announcement) { announced.Store(a.String(), a.ID()) })
	})
	large := bytes.Repeat([]byte("beyond one message"), 100_000)
	first := fixture.Publish(models, ref, large)
	if !fixture.Must(trainer.Announce(ctx, models, ref)) || fixture.Must(trainer.Announce(ctx, models, ref)) {
		t.Error("only the first announcement should change anything")
	}
	announced.await(t, ref.String(), first.ID())
	if !bytes.Equal(fixture.Must(scaler.Fetch(ctx, first)), large) {
		t.Error("fetched another payload")
	}

	server.Wipe(t)
	second := fixture.Publish(models, ref, []byte("second"))
	harness.Eventually(t, "an announcement", func() error {
		_, err := trainer.Announce(ctx, models, ref)
		return err
	})
	announced.await(t, ref.String(), second.ID())

	fixture.Must(models.Rollback(ctx, ref))
	fixture.Must(trainer.Announce(ctx, models, ref))
	announced.await(t, ref.String(), first.ID())
	if _, err := scaler.Fetch(ctx, second); err == nil {
		t.Error("the replaced payload still takes space")
	}
}

func TestConcurrentAnnouncementsEndAtTheNewest(t *testing.T) {
	t.Parallel()
	b, files := fixture.Bus(t), fixture.NewBucket(t)
	models := registry.New(files.Dir)
	fixture.Publish(models, ref, []byte("older"))
	var newer registry.Pointer
	files.Once(fixture.Get, ".model", func() {
		newer = fixture.Publish(models, ref, []byte("newer"))
		fixture.Must(b.Announce(t.Context(), models, ref))
	})
	fixture.Must(b.Announce(t.Context(), registry.New(files), ref))
	ctx, stop := context.WithCancel(t.Context())
	b.WatchModels(ctx, func(a bus.Announcement) {
		if _, err := b.Fetch(ctx, a.Pointer); a.ID() != newer.ID() || err != nil {
			t.Errorf("the bus carries %s (%v), want %s", a.ID(), err, newer.ID())
		}
		stop()
	})
}

func TestBoardCarriesTheLatestOfItsOwnSite(t *testing.T) {
	t.Parallel()
	server := harness.StartNATS(t)
	board, elsewhere := bus.NewBoard[string](dial(t, server, "default"), "loads"), bus.NewBoard[string](dial(t, server, "edge"), "loads")
	var got seen
	fixture.Background(t, board.Run)
	fixture.Background(t, func(ctx context.Context) {
		board.Watch(ctx, func(name string, value *string) { got.Store(name, *cmp.Or(value, new("removed"))) })
	})
	elsewhere.Post("shop/other", "x")
	fixture.OK(elsewhere.Flush(t.Context()))
	board.Post("shop/huge", strings.Repeat("x", 2<<20))
	board.Post("shop/web.v2", "one")
	got.await(t, "shop/web.v2", "one")

	server.Stop()
	board.Post("shop/web.v2", "two")
	server.Restart(t)
	got.await(t, "shop/web.v2", "two")
	got.Clear()
	server.Restart(t)
	got.await(t, "shop/web.v2", "two") // though it was not posted again
	board.Remove("shop/web.v2")
	got.await(t, "shop/web.v2", "removed")
	if _, leaked := got.Load("shop/other"); leaked {
		t.Error("saw a value of another site")
	}
}

func TestHistoryStaysQueuedUntilItIsStored(t *testing.T) {
	t.Parallel()
	ctx, b := t.Context(), fixture.Bus(t)
	const messages = 300
	for i := range messages {
		fixture.OK(b.SendHistory(ctx, ref.Key, fmt.Append(nil, i)))
	}
	if err := b.DrainHistory(ctx, func([]bus.Queued) error { return fixture.ErrAway }); !errors.Is(err, fixture.ErrAway) {
		t.Errorf("got %v", err)
	}
	stored := map[string]int{}
	harness.Eventually(t, "every message", func() error {
		err := b.DrainHistory(ctx, func(batch []bus.Queued) error {
			for _, queued := range batch {
				stored[queued.Key.String()+string(queued.Message)]++
			}
			return nil
		})
		return errors.Join(err, harness.Equal(len(stored), messages))
	})
	if err := b.DrainHistory(ctx, func([]bus.Queued) error { return errors.New("delivered again") }); err != nil || stored["shop/web.v20"] != 1 {
		t.Errorf("%v; the first message came %d times", err, stored["shop/web.v20"])
	}
}

func TestEmbeddedServerAsksForItsToken(t *testing.T) {
	t.Parallel()
	server := fixture.Must(embedded.Start(embedded.Config{Dir: t.TempDir(), Listen: "127.0.0.1:0", Token: "right"}))
	defer server.Close()
	withPassword := strings.Replace(server.URL(), "//", "//user:hunter2@", 1)
	for _, config := range []bus.Config{{URL: server.URL()}, {URL: server.URL(), Token: "hunter2"}, {URL: withPassword}, {URL: "hunter2"}} {
		config.Site = "default"
		if _, err := bus.Dial(config); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v, want a refusal without the secret", config, err)
		}
	}
	fixture.Must(bus.Dial(bus.Config{Site: "default", URL: server.URL(), Token: "right"})).Close()
	if _, err := embedded.Start(embedded.Config{Dir: t.TempDir(), Listen: strings.TrimPrefix(server.URL(), "nats://")}); err == nil {
		t.Error("two servers listen on one port")
	}
}
