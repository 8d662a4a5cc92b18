package harness

import (
	"os"

	"github.com/nats-io/nats-server/v2/server"
)

// NATS is a NATS server with JetStream. It runs inside the test's process.
type NATS struct {
	URL     string
	options server.Options
	server  *server.Server
}

// StartNATS starts a NATS server with no authentication.
func StartNATS(t T) *NATS {
	t.Helper()
	port := Port(t)
	n := &NATS{
		URL:     "nats://" + loopback(port),
		options: server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: t.TempDir(), NoSigs: true},
	}
	n.Restart(t)
	t.Cleanup(n.Stop)
	return n
}

// Stop shuts the server down and keeps its streams.
func (n *NATS) Stop() {
	if n.server != nil {
		n.server.Shutdown()
		n.server.WaitForShutdown()
		n.server = nil
	}
}

// Restart stops the server if it runs, and starts it again on the same port and streams.
func (n *NATS) Restart(t T) {
	t.Helper()
	n.Stop()
	var err error
	n.server, err = server.NewServer(n.options.Clone())
	Check(t, err)
	n.server.Start()
	if !n.server.ReadyForConnections(patience) {
		t.Fatalf("NATS did not start at %s", n.URL)
	}
}

// Wipe restarts the server with all its streams lost.
func (n *NATS) Wipe(t T) {
	t.Helper()
	n.Stop()
	Check(t, os.RemoveAll(n.options.StoreDir))
	n.Restart(t)
}
