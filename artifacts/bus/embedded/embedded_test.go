package embedded

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/foresail-dev/foresail/artifacts/workload"
	"github.com/foresail-dev/foresail/test/harness"
)

// Only the options are made: nothing listens.
func TestCredentialsAreNeededBeyondLoopback(t *testing.T) {
	for config, allowed := range map[Config]bool{
		{Listen: "127.0.0.1:4222"}: true, {Listen: "localhost:4222"}: true, {Listen: "[::1]:4222"}: true,
		{Listen: ":4222", Token: "t"}: true, {Listen: ":4222", User: "u", Password: "p"}: true,
		{Listen: ":4222"}: false, {Listen: ":4222", User: "u"}: false, {Listen: ":4222", Password: "p"}: false, {Listen: "4222"}: false,
	} {
		if err := config.listenOn(new(server.Options)); (err == nil) != allowed {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func TestStoppedStorageComesBack(t *testing.T) {
	s, err := Start(Config{Dir: t.TempDir(), Listen: "127.0.0.1:0"})
	harness.Check(t, err)
	defer s.Close()
	b, err := s.Dial("default")
	harness.Check(t, err)
	defer b.Close()
	url := s.URL()
	harness.Check(t, s.current.Load().ShutdownJetStream()) // as the server does when the disk is full
	harness.Eventually(t, "storage", func() error { return b.SendHistory(t.Context(), workload.Key{Namespace: "shop", Name: "web"}, nil) })
	harness.Check(t, harness.Equal(s.URL(), url))
}
